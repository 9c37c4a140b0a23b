import { resolve } from 'node:path';
import * as Effect from 'effect/Effect';
import { arg, command, flag } from '../../../../commands/frame/command.ts';
import { Terminal } from '../../../../commands/frame/terminal.ts';
import { cell } from '../../../../commands/render/table.ts';
import { failure } from '../../../../core/errors.ts';
import { Files } from '../../../../services/files.ts';
import { admitSkillFolder } from '../../operations/skill/admit.ts';
import { admitSkillScripts } from '../../operations/skill/changes.ts';
import { showSkill } from '../../operations/skill/skills.ts';
import { standingOf } from './describe.ts';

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
  anywhere: true,
  run: ({ skill: wanted, allowScripts, version, here, dryRun }) =>
    Effect.gen(function* () {
      const path = resolve((yield* Terminal).cwd, wanted);
      if (wanted.includes('/') || (yield* (yield* Files).inspect([path]))[0]) {
        const data = yield* admitSkillFolder(path.replace(/\/SKILL\.md$/, ''), { allowScripts, here, dryRun });
        const { id, name, candidate } = data.skill;
        const done = data.changed
          ? `${dryRun ? 'Would take' : 'Took'} in ${cell(name)} as version ${candidate} of ${id}.`
          : `${id} has that text already, and is ${standingOf(data.skill)}.`;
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
