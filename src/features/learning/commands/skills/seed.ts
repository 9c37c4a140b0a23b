import * as Arr from 'effect/Array';
import * as Effect from 'effect/Effect';
import { command, flag } from '../../../../commands/frame/command.ts';
import { Terminal } from '../../../../commands/frame/terminal.ts';
import { cell, listed, paragraphs, table } from '../../../../commands/render/table.ts';
import { plural, some } from '../../../../core/text.ts';
import type { SkipReason } from '../../model/skill/seed-files.ts';
import type { Sown } from '../../model/skill/seeding.ts';
import { seedSkills } from '../../operations/skill/seed.ts';

const SKIPS: Readonly<Record<SkipReason, string>> = {
  link: 'a link',
  documentation: 'documentation or a template',
  part_of_skill: 'beside a SKILL.md',
  too_large: 'too large',
  not_utf8: 'not UTF-8 text',
  no_front_matter: 'no front matter',
  no_name: 'no name',
  no_description: 'no description',
  dangerous: 'a dangerous name or description',
  duplicate: 'the same as an earlier file',
};

const tally = (skills: ReadonlyArray<Sown>): string =>
  Object.entries(Arr.groupBy(skills, ({ change }) => change))
    .map(([change, all]) => `${all.length} ${change}`)
    .join(', ');

export const seed = command({
  name: 'skills seed',
  summary: 'Import a collection of skills from a folder or a git URL',
  example: 'assay skills seed --source ../agency-agents --category testing --dry-run',
  flags: {
    source: flag.parsed('DIR|GIT_URL', 'Without it, github.com/msitarzewski/agency-agents', (text) => text || null),
    category: flag.text('NAME', 'Only the skills under a folder of this name'),
    limit: flag.count('N', 'Only the first so many', { min: 1 }),
    activate: flag.switch('Put changed seeds in use, and those that no commit holds'),
    dryRun: flag.switch('Show what would change, and store nothing'),
  },
  anywhere: true,
  run: (input) =>
    Effect.gen(function* () {
      const { cwd, paint } = yield* Terminal;
      const data = yield* seedSkills({ ...input, cwd });
      const { source, skills, skipped } = data;
      const rows = skills
        .filter(({ change }) => change !== 'unchanged')
        .map(({ id, change, status, name }) => [id, change, status, cell(name, 60)]);
      const reasons = Object.entries(Arr.groupBy(skipped, ({ reason }) => SKIPS[reason]));
      const waiting = skills.filter((each) => each.waiting).length;
      const text = paragraphs(
        rows.length > 0 && table(paint, ['ID', 'CHANGE', 'STATUS', 'NAME'], rows),
        listed(
          `Skipped ${plural(skipped.length, 'file')}:`,
          reasons.map(([reason, files]) => `${reason}: ${some(files.map(({ path }) => cell(path)))}`),
        ),
        `${plural(skills.length, 'seed')} in ${cell(source, 300)}: ${tally(skills)}.${input.dryRun ? ' Nothing was stored.' : ''}`,
        waiting > 0 && `${plural(waiting, 'version')} not in use: add --activate, or run \`assay skills promote ID\`.`,
      );
      return { data: { dry_run: input.dryRun, ...data }, text };
    }),
});
