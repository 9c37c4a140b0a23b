import { resolve } from 'node:path';
import * as Effect from 'effect/Effect';
import { arg, command, flag } from '../../../../commands/frame/command.ts';
import { Terminal } from '../../../../commands/frame/terminal.ts';
import { cell, paragraphs, table } from '../../../../commands/render/table.ts';
import { issue } from '../../../../core/issue.ts';
import { type ExportedSkill, exportSkills } from '../../operations/skill/export.ts';

const OBSTACLES: Readonly<Partial<Record<ExportedSkill['outcome'], string>>> = {
  link: 'is or holds a symbolic link',
  not_ours: 'was not written by Assay for this skill',
  edited: 'has been edited since Assay wrote it',
};

export const exportCommand = command({
  name: 'skills export',
  summary: 'Write the active skills as SKILL.md folders for Codex and Claude Code',
  example: 'assay skills export .claude/skills --kind learned',
  args: { folder: arg.required('Such as .agents/skills for Codex, or .claude/skills') },
  flags: {
    kind: flag.choice(['seed', 'learned'], 'Only this kind'),
    dryRun: flag.switch('Show what would change, and write nothing'),
  },
  anywhere: true,
  run: ({ folder: typed, kind, dryRun }) =>
    Effect.gen(function* () {
      const { cwd, paint } = yield* Terminal;
      const { folder, skills } = yield* exportSkills(resolve(cwd, typed), { kind, dryRun });
      const rows = skills.map(({ id, name, outcome }) => [id, OBSTACLES[outcome] ? 'left alone' : outcome, cell(name)]);
      const warnings = skills.flatMap(({ name, outcome }) =>
        OBSTACLES[outcome]
          ? issue('invalid_input', `${folder}/${cell(name)} ${OBSTACLES[outcome]}.`, 'Move it away, and export again.')
          : [],
      );
      const text = rows.length
        ? paragraphs(table(paint, ['ID', 'OUTCOME', 'FOLDER'], rows), dryRun ? 'Nothing was written.' : `In ${folder}.`)
        : 'No skill is active here. See `assay skills list`.';
      return { data: { dry_run: dryRun, folder, skills }, text, warnings };
    }),
});
