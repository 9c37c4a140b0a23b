import { resolve } from 'node:path';
import * as Arr from 'effect/Array';
import * as Effect from 'effect/Effect';
import { arg, command, flag } from '../../../commands/frame/command.ts';
import { Terminal } from '../../../commands/frame/terminal.ts';
import { cell, listed, paragraphs, table } from '../../../commands/render/table.ts';
import { failure } from '../../../core/errors.ts';
import { issue } from '../../../core/issue.ts';
import { plural, some } from '../../../core/text.ts';
import { Files } from '../../../services/files.ts';
import { statusLine } from '../model/skill/ledger.ts';
import type { SkipReason } from '../model/skill/parse.ts';
import { type SeededSkill, seedSkills } from '../operations/seed.ts';
import { type ExportedSkill, exportSkills } from '../operations/skill-export.ts';
import { admitSkillFolder } from '../operations/skill-import.ts';
import { admitSkillScripts, showSkill } from '../operations/skills.ts';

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

const tally = (skills: ReadonlyArray<SeededSkill>): string =>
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
          reasons,
          ([reason, files]) => `${reason}: ${some(files.map(({ path }) => cell(path)))}`,
        ),
        `${plural(skills.length, 'seed')} in ${cell(source, 300)}: ${tally(skills)}.${input.dryRun ? ' Nothing was stored.' : ''}`,
        waiting > 0 && `${plural(waiting, 'version')} not in use: add --activate, or run \`assay skills promote ID\`.`,
      );
      return { data: { dry_run: input.dryRun, ...data }, text };
    }),
});

const toAdmit = (id: string, version: number): string =>
  `Read its scripts with \`assay skills show ${id} --version ${version}\`, then run \`assay skills admit ${id} --version ${version} --allow-scripts\`.`;

const toPromote = (id: string): string => `\`assay skills promote ${id}\` puts it in use.`;

export const admit = command({
  name: 'skills admit',
  summary: "Take in a SKILL.md folder as a candidate, or allow a candidate's scripts",
  example: 'assay skills admit skill-3f9a1c --allow-scripts',
  args: { skill: arg.required("A folder that holds a SKILL.md, or a skill's ID") },
  flags: {
    allowScripts: flag.switch('You have read its scripts; Assay never runs them'),
    version: flag.count('N', 'With an ID, the version that you read; without it, the latest', { min: 1 }),
    here: flag.switch('With a folder, use the skill in this repository alone'),
    dryRun: flag.switch('Check it, and store nothing'),
  },
  run: ({ skill: wanted, allowScripts, version, here, dryRun }) =>
    Effect.gen(function* () {
      const path = resolve((yield* Terminal).cwd, wanted);
      if (wanted.includes('/') || (yield* (yield* Files).inspect([path]))[0]) {
        const data = yield* admitSkillFolder(path.replace(/\/SKILL\.md$/, ''), { allowScripts, here, dryRun });
        const { id, name, candidate } = data.skill;
        const done = data.changed
          ? `${dryRun ? 'Would take' : 'Took'} in ${cell(name)} as version ${candidate} of ${id}.`
          : `${id} has that text already, and is ${statusLine(data.skill)}.`;
        const next = candidate && !dryRun ? ` ${data.scripts_held ? toAdmit(id, candidate) : toPromote(id)}` : '';
        return { data: { dry_run: dryRun, ...data }, text: done + next };
      }

      const { id, candidate, version: leading } = yield* showSkill(wanted);
      const read = yield* showSkill(id, { version: version ?? candidate ?? leading });
      const which = `version ${read.version} of ${id}`;
      if (read.scripts_held && !allowScripts)
        return yield* failure(
          'approval_needed',
          `There is a new or changed script in ${which}.`,
          toAdmit(id, read.version),
        );
      if (dryRun || !read.scripts_held) {
        const text = read.scripts_held
          ? `Would admit the scripts of ${which}.`
          : `No script of ${which} needs admission.`;
        return { data: { dry_run: dryRun, skill: read, changed: read.scripts_held }, text };
      }
      const data = yield* admitSkillScripts(id, { version: read.version });
      const next = candidate === read.version ? ` ${toPromote(id)}` : '';
      return { data: { dry_run: false, ...data }, text: `Admitted the scripts of ${which}.${next}` };
    }),
});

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
