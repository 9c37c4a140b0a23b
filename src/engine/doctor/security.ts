import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import { parseNotify } from '../../core/documents/config.ts';
import { ALWAYS_PROTECTED, CONFIG_FILES } from '../../core/places.ts';
import { redact } from '../../core/redact.ts';
import type { Config } from '../../core/spec/config.ts';
import { isBuiltIn } from '../../core/spec/profile-rules.ts';
import type { Workflow } from '../../core/spec/workflow.ts';
import { Runner } from '../../services/runner.ts';
import { readProjectSource } from '../inputs/read.ts';
import { readConfig } from '../inputs/settings.ts';
import { projectRoot } from '../install/survey.ts';
import type { Program } from '../program.ts';
import { type Check, info, orWell, type Remark, warn } from './check.ts';
import { given, readWorkflow } from './settings.ts';

const LIFTS_LIMITS = /dangerously|danger-full-access|bypassPermissions|^--yolo$/;

function guards({ guards: on, protected_paths, review }: Workflow): ReadonlyArray<Remark> {
  const named = (name: string) => on.find((guard) => guard.name === name);
  const off = (name: string, effect: string): Remark =>
    warn(`${name} is off, so ${effect}.`, 'Remove the line that says so under "## Guard Modules" in WORKFLOW.md.');
  const paths = named('protected_paths')?.paths;
  return [
    paths
      ? info(`Protected: ${[...ALWAYS_PROTECTED, ...protected_paths, ...paths].join(', ')}`)
      : off('protected_paths', 'an agent may change the paths that you protect'),
    named('test_integrity')
      ? info(`Changes to old tests are approved by the ${review.test_changes}.`)
      : off('test_integrity', 'an agent may weaken the tests'),
  ];
}

const isolation = ({ execution, carry }: Workflow): ReadonlyArray<Remark> => [
  execution.clean_room
    ? info('Validations run in a clean room.')
    : warn('clean_room is off, so ignored files can sway a check.', 'Remove `clean_room: off` from WORKFLOW.md.'),
  info(
    execution.validation_sandbox
      ? "Validations run in Codex's sandbox. Setup runs with your rights."
      : "Setup and validations run the agent's code with your rights; `validation_sandbox: on` confines validations.",
  ),
  info(`The workflow has the network ${execution.network ? 'on' : 'off'} for sandboxed agents.`),
  ...(carry.length ? [info(`Agents and checks can read the carried files: ${carry.join(', ')}`)] : []),
];

const profiles = ({ agents }: Config): ReadonlyArray<Remark> =>
  orWell(
    Object.entries(agents).map(([name, profile]) => {
      const { command, args, permission_mode } = profile;
      const lifting = args.find((word) => LIFTS_LIMITS.test(word));
      if (lifting) {
        const hint = `Remove it from args under [agents.${name}], unless the machine is itself a sandbox.`;
        return warn(`${name} starts with ${lifting}, which lifts its limits.`, hint);
      }
      const confinement =
        name === 'codex' && isBuiltIn({ name, profile }) ? "in Codex's sandbox" : 'with no sandbox from Assay';
      return info(`${name} starts ${command} as ${permission_mode}, ${confinement}.`);
    }),
    'There are none, so only built-in agents can start.',
  );

const exposure: Program<ReadonlyArray<Remark>> = Effect.gen(function* () {
  const [shared, local] = CONFIG_FILES;
  const remarks: Remark[] = [];
  const source = yield* readProjectSource(shared);
  if (source && (redact(source.text) !== source.text || Either.getOrNull(parseNotify([source]))?.webhook)) {
    remarks.push(warn(`${shared} is meant to be committed, and holds a webhook or a key.`, `Move that to ${local}.`));
  }
  if (yield* readProjectSource(local)) {
    const argv = ['git', 'check-ignore', '--quiet', local];
    const { exitCode } = yield* (yield* Runner).run({ argv, cwd: yield* projectRoot, owner: 'doctor' });
    const hint = `Name it in .assay/.gitignore and, if it is tracked, run \`git rm --cached ${local}\`.`;
    if (exitCode !== 0) remarks.push(warn(`git does not ignore ${local}.`, hint));
  }
  return orWell(remarks, 'No key or webhook was seen in settings that git would commit.');
});

const posture = <A>(name: string, settings: Program<A>, describe: (settings: A) => ReadonlyArray<Remark>): Check => ({
  name,
  topics: ['security'],
  needs: 'folder',
  run: () => given(settings, (read) => Effect.succeed(describe(read))),
});

export const SECURITY_CHECKS: ReadonlyArray<Check> = [
  posture('guards', readWorkflow, guards),
  posture('isolation', readWorkflow, isolation),
  posture('profiles', readConfig, profiles),
  { name: 'secrets', topics: ['security'], needs: 'repository', run: () => given(readConfig, () => exposure) },
];
