import * as Effect from 'effect/Effect';
import { arg, command, flag } from '../../../../commands/frame/command.ts';
import { Terminal } from '../../../../commands/frame/terminal.ts';
import { cell, listed, paragraphs, projectCell, table } from '../../../../commands/render/table.ts';
import { forgetRecipe, listRecipes } from '../../operations/recipe/recipes.ts';
import { previewSkill, type SkillPreview } from '../../operations/runtime-skill/injections.ts';

const REASONS: Readonly<Record<NonNullable<SkillPreview['reason']>, string>> = {
  small_talk: 'the prompt asks for nothing new',
  command: 'the prompt is a slash command',
  declined: 'the prompt asks to go without memory',
  nothing_relevant: 'nothing that is stored bears on the prompt',
  withheld: 'what bears on the prompt did not pass the review',
  memory_off: 'memory is switched off',
};

export const preview = command({
  name: 'skills preview',
  summary: 'Show what a prompt would have injected, and why, without recording it',
  example: 'assay skills preview "Add a database migration"',
  args: { text: arg.required('The prompt') },
  anywhere: true,
  run: ({ text }) =>
    Effect.map(previewSkill({ text }), (data) => ({
      data,
      text: paragraphs(
        data.reason ? `Nothing would be injected: ${REASONS[data.reason]}.` : data.skill?.text,
        listed('Basis:', data.skill?.links.map(({ kind, id }) => `${kind} ${id}`) ?? []),
        listed(
          'Withheld:',
          data.withheld.map(({ kind, id, flaw }) => `${kind} ${id} (${flaw.replace('_', ' ')})`),
        ),
      ),
    })),
});

const HEADER = ['RECIPE', 'PROJECT', 'STATUS', 'STRENGTH', 'PASSED', 'FAILED', 'COMMAND'];

export const recipes = command({
  name: 'skills recipes',
  summary: 'List the checks that passed in earlier work, the strongest first',
  example: 'assay skills recipes --here',
  flags: { here: flag.switch("Only this repository's") },
  anywhere: true,
  run: ({ here }) =>
    Effect.zipWith(listRecipes({ everywhere: !here }), Terminal, (data, { paint }) => {
      const rows = data.recipes.map(({ id, project, status, strength, passed, failed, command }) => [
        id,
        projectCell(project),
        status,
        strength.toFixed(2),
        String(passed),
        String(failed),
        cell(command ?? '(damaged)', 200),
      ]);
      const none = 'There are no recipes. One is learned when a check passes after a change, or a work is merged.';
      return { data, text: rows.length ? table(paint, HEADER, rows) : none };
    }),
});

export const forget = command({
  name: 'skills forget',
  summary: 'Erase a verification recipe',
  example: 'assay skills forget r-3f9a1c',
  args: { id: arg.required("The recipe's ID, or its start") },
  flags: { dryRun: flag.switch('Show the recipe, and erase nothing') },
  anywhere: true,
  run: ({ id, dryRun }) =>
    Effect.map(forgetRecipe({ id, dryRun, everywhere: true }), ({ recipe }) => ({
      data: { dry_run: dryRun, recipe },
      text: `${dryRun ? 'Would forget' : 'Forgot'} ${recipe.id}: ${cell(recipe.command ?? '(damaged)', 200)}`,
    })),
});
