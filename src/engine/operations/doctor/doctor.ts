import * as Arr from 'effect/Array';
import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import * as Schema from 'effect/Schema';
import release from '../../../../package.json';
import { parseNotify } from '../../../core/documents/config.ts';
import { PROOF_GUARDS } from '../../../core/guards/proof.ts';
import { isNewer } from '../../../core/install/manifest.ts';
import { issue } from '../../../core/issue.ts';
import { ALWAYS_PROTECTED, CONFIG_FILES } from '../../../core/places.ts';
import { answerSchemaOf } from '../../../core/prompts/render.ts';
import { redact } from '../../../core/redact.ts';
import { describeSandbox } from '../../../core/sandbox/describe.ts';
import { commandWords } from '../../../core/shell/command-words.ts';
import {
  AgentRole,
  type AgentSelection,
  type Config,
  examinerOf,
  isBuiltIn,
  launchIssues,
  profileIn,
  roleIssues,
} from '../../../core/spec/config.ts';
import type { Workflow } from '../../../core/spec/work-spec.ts';
import { oneLine, plural } from '../../../core/text.ts';
import { joinPath } from '../../../core/tree.ts';
import { totalTokens } from '../../../core/work/records.ts';
import { Agent, type AgentChoice } from '../../../services/agent.ts';
import { Files } from '../../../services/files.ts';
import { Git } from '../../../services/git.ts';
import { Host, type HostService } from '../../../services/host.ts';
import { Project } from '../../../services/project.ts';
import { Runner } from '../../../services/runner.ts';
import { accessOf } from '../../checks/confine.ts';
import {
  asFatal,
  asWarning,
  type DoctorCheck,
  type DoctorRequest,
  type DoctorTopic,
  info,
  neverFatal,
  orInfo,
  type Remark,
  warn,
} from '../../diagnosis.ts';
import { fromFeatures } from '../../feature.ts';
import { projectRoot, readProjectSource } from '../../files.ts';
import { DETACHED, identityIssues, NO_COMMITS, operationIssues } from '../../git/refs.ts';
import { collect, type Program, refuseIf, type Services } from '../../program.ts';
import { masked } from '../../secrets.ts';
import { type ProjectSettings, readConfig, readSettings, readWorkflow } from '../../settings.ts';
import { verifyLedgers } from '../ledger/verify.ts';
import { ownedIssues, RELEASE, readInstallManifest, surveyOwned } from '../project/owned-files.ts';
import { checkConfig, checkWorkflow, type SchemaCheck } from '../project/schemas.ts';
import { sandboxReach, sandboxStarts, sandboxWarnings } from './sandbox.ts';

type Look = Program<ReadonlyArray<Remark>>;

const OLDEST_NODE = release.engines.node.replace('>=', '');

const ofHost = (
  name: string,
  topics: ReadonlyArray<DoctorTopic>,
  look: (host: HostService) => Program<Remark>,
): DoctorCheck => ({
  name,
  topics,
  needs: 'host',
  run: () => Effect.flatMap(Host, (host) => Effect.forEach([host], look)),
});

const unfit = (message: string, hint: string): Remark => asFatal(issue('setup_failed', message, hint));

const HOST_CHECKS: ReadonlyArray<DoctorCheck> = [
  ofHost('system', ['general', 'platform'], ({ platform, arch }) =>
    Effect.succeed(
      release.os.includes(platform)
        ? info(`Assay ${release.version} on ${platform} ${arch}`)
        : unfit(`Assay does not run on ${platform}.`, 'Use Linux or macOS. On Windows, use WSL.'),
    ),
  ),
  ofHost('node', ['general', 'platform'], ({ node }) =>
    Effect.succeed(
      isNewer(OLDEST_NODE, node)
        ? unfit(`Node ${node} is too old.`, `Install Node ${OLDEST_NODE} or newer.`)
        : info(node),
    ),
  ),
  ofHost('git', ['general', 'platform'], ({ git }) => Effect.map(git, info)),
  ofHost('sqlite', ['general', 'platform'], ({ sqlite }) => Effect.map(sqlite, info)),
  ofHost('bash', ['general', 'platform', 'commands'], () =>
    Runner.which('bash', '/').pipe(
      Effect.map((path) =>
        path ? info(path) : unfit('bash was not found on the PATH.', 'Install bash. Setup and validations run in it.'),
      ),
    ),
  ),
  ofHost('home', ['platform', 'security', 'privacy'], ({ home, homeIsShared }) =>
    Effect.map(homeIsShared, (shared) =>
      shared
        ? warn(`Other users can reach ${home}, where clean rooms hold carried files.`, 'Give it mode 700 with chmod.')
        : info(home),
    ),
  ),
];

const checkoutState: Look = Effect.gen(function* () {
  const { checkout } = yield* Project;
  const head = yield* Git.head(checkout);
  if (!head.commit) return [asFatal(NO_COMMITS)];
  const concerns = head.branch || head.operation ? operationIssues(checkout, head) : [DETACHED];
  return orInfo(concerns.map(asWarning), `${yield* projectRoot}, on ${head.branch}`);
});

const identity: Look = Effect.map(identityIssues, (issues) =>
  orInfo(issues.map(asFatal), 'git has a name and an address to commit with.'),
);

const ledgers: Look = Effect.map(verifyLedgers(), (checks) =>
  orInfo(
    checks.flatMap(({ issues, warnings }) => [
      ...issues.map((each) => (each.code.startsWith('ledger_') ? asFatal(each) : asWarning(each))),
      ...warnings.map(asWarning),
    ]),
    checks.length ? `${plural(checks.length, 'ledger')} verified.` : 'There are none yet.',
  ),
);

/** Never fatal, since Assay runs without any of these files. */
const installState: Look = Effect.gen(function* () {
  const manifest = yield* readInstallManifest;
  if (!manifest) return [info('`assay init` has not run here. Assay works without it.')];
  if (isNewer(manifest.version, RELEASE)) {
    return [warn(`Assay ${manifest.version} set this project up, and this is ${RELEASE}.`, 'Install the newer one.')];
  }
  const { owned, warnings } = yield* surveyOwned(manifest);
  return orInfo([...warnings, ...owned.flatMap(ownedIssues)].map(asWarning), 'All that Assay owns is up to date.');
}).pipe(neverFatal);

const UNCHECKED = warn('Not checked, since the settings cannot be read.', 'Fix them, and run this again.');

/** For a check that depends on the settings. What is wrong with them is told once, by their own rows. */
const given = <A>(settings: Program<A>, look: (settings: A) => Look): Look =>
  Effect.matchEffect(settings, { onSuccess: look, onFailure: () => Effect.succeed([UNCHECKED]) });

const readable = (checks: Program<ReadonlyArray<SchemaCheck>>): Look =>
  Effect.map(checks, (files) =>
    orInfo(
      files.flatMap(({ name, issues }) => (issues.length ? issues.map(asFatal) : [info(`${name} is valid.`)])),
      'There is none, so the defaults apply.',
    ),
  );

const NO_VALIDATION = warn(
  'The workflow has no validation, so each contract must bring its own.',
  'Add one under "## Validation IDs" in WORKFLOW.md. `assay init` suggests it.',
);

/** Looks for the program of a simple command, and runs none of it. One that is named by path may come from Setup. */
const lookUp = (label: string, command: string): Program<Remark> =>
  Effect.gen(function* () {
    const shown = `${label}: ${oneLine(command)}`;
    const [program] = Either.getOrElse(commandWords(command), () => []);
    if (!program || program.includes('/')) return info(shown);
    const argv = ['bash', '-c', 'command -v -- "$1"', 'bash', program];
    const { exitCode } = yield* Runner.run({ argv, cwd: yield* projectRoot, owner: 'doctor' });
    return exitCode === 1
      ? warn(`${shown} needs ${program}, which is not on the PATH.`, 'Install it, or fix WORKFLOW.md.', 'not_found')
      : info(shown);
  });

const listCommands = ({ setup, validations }: Workflow): Look =>
  Effect.all([
    ...setup.map(({ command }) => lookUp('Setup', command)),
    ...validations.map(({ id, command, shell }) => lookUp(shell ? id : `${id} (no shell)`, command)),
    ...(validations.length ? [] : [Effect.succeed(NO_VALIDATION)]),
  ]);

const describeLaunch = ({ execution }: Workflow): ReadonlyArray<Remark> => [
  info(`Validations run in ${execution.clean_room ? 'a clean room' : 'the checkout'}, with CI=true.`),
  info('Each is a line for `bash -o pipefail -c`, unless it says `shell: false`. Agents start with no shell.'),
];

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
    ...PROOF_GUARDS.flatMap((name) => (named(name) ? [] : off(name, 'new code may land untested'))),
  ];
}

function isolation(workflow: Workflow): ReadonlyArray<Remark> {
  const { execution, carry } = workflow;
  return [
    execution.clean_room
      ? info('Validations run in a clean room.')
      : warn('clean_room is off, so ignored files can sway a check.', 'Remove `clean_room: off` from WORKFLOW.md.'),
    info(`The sandbox is ${describeSandbox(workflow)}. \`assay doctor sandbox\` shows what a check can reach.`),
    ...sandboxWarnings(workflow),
    ...(carry.length ? [info(`Agents and checks can read the carried files: ${carry.join(', ')}`)] : []),
  ];
}

const profiles = ({ agents }: Config): ReadonlyArray<Remark> =>
  orInfo(
    Object.entries(agents).map(([name, profile]) => {
      const { command, args, permission_mode } = profile;
      const lifting = args.find((word) => LIFTS_LIMITS.test(word));
      if (lifting) {
        const hint = `Remove it from args under [agents.${name}], unless the machine is itself a sandbox.`;
        return warn(`${name} starts with ${lifting}, which lifts its limits.`, hint);
      }
      return info(`${name} starts ${command} as ${permission_mode}.`);
    }),
    'There are none, so only built-in agents can start.',
  );

const exposure: Look = Effect.gen(function* () {
  const [shared, local] = CONFIG_FILES;
  const remarks: Remark[] = [];
  const source = yield* readProjectSource(shared);
  if (source && (redact(source.text) !== source.text || Either.getOrNull(parseNotify([source]))?.webhook)) {
    remarks.push(warn(`${shared} is meant to be committed, and holds a webhook or a key.`, `Move that to ${local}.`));
  }
  if (yield* readProjectSource(local)) {
    const argv = ['git', 'check-ignore', '--quiet', local];
    const { exitCode } = yield* Runner.run({ argv, cwd: yield* projectRoot, owner: 'doctor' });
    const hint = `Name it in .assay/.gitignore and, if it is tracked, run \`git rm --cached ${local}\`.`;
    if (exitCode !== 0) remarks.push(warn(`git does not ignore ${local}.`, hint));
  }
  return orInfo(remarks, 'No key or webhook was seen in settings that git would commit.');
});

const OWNER = 'doctor';
const VERSION_TIMEOUT_MS = 10_000;
const TURN_TIMEOUT_MS = 120_000;

const PROMPT = 'This only tests the connection. Use no tool and change nothing. Answer with the JSON {"ok": true}.';
const ANSWER = answerSchemaOf(Schema.Struct({ ok: Schema.Boolean }));

const versionOf = (choice: AgentChoice): Program<string> =>
  Effect.gen(function* () {
    const { name, profile, cwd } = choice;
    const program = (yield* Runner.which(profile?.command ?? name, cwd)) ?? name;
    // An unknown program may ignore the flag and set to work, so it is asked away from the project.
    const request = { argv: [program, '--version'], cwd: isBuiltIn(choice) ? cwd : '/', owner: OWNER };
    const { exitCode, output } = yield* Runner.run({ ...request, timeoutMs: VERSION_TIMEOUT_MS });
    const line = exitCode === 0 && /^(?!warn).*\d+\.\d+.*$/im.exec(output)?.[0];
    return line ? oneLine(line, 60) : 'no version given';
  });

/** Only an agent that a run would call is fatal. */
const examine = (settings: ProjectSettings, name: string): Look =>
  Effect.gen(function* () {
    const { execution, review } = settings.workflow;
    const [executes, reviews] = [execution.agent === name, review.agent === name && review.budget > 0];
    const examines = review.examine === true && examinerOf(settings.workflow).agent === name;
    const agent = { name, profile: profileIn(settings.config.agents, name) };
    const fit = AgentRole.literals.find((role) => !launchIssues(agent, role).length);
    const role = executes ? 'executor' : reviews ? 'reviewer' : examines ? 'examiner' : fit;
    if (!role) return [info(`${name} has no role in which Assay would start it.`)];
    const choice: AgentChoice = { ...agent, role, cwd: yield* projectRoot, access: accessOf(settings.workflow) };
    const barred = [
      ...(executes && reviews ? roleIssues(agent, 'reviewer') : []),
      ...(examines ? roleIssues(agent, 'examiner') : []),
    ];
    const verdict = yield* Effect.either(Effect.andThen(refuseIf(barred), (yield* Agent).check(choice)));
    if (Either.isLeft(verdict)) return verdict.left.issues.map(executes || reviews || examines ? asFatal : asWarning);
    const parts = [executes && 'execute', reviews && 'review', examines && 'examine'].filter(Boolean).join(' and ');
    const state = parts ? `is ready to ${parts}` : 'can start; a run does not call it';
    return [info(`${name} (${yield* versionOf(choice)}) ${state}.`)];
  });

function everyAgent(settings: ProjectSettings): Look {
  const { workflow, config } = settings;
  const selections = [workflow.execution, workflow.review, ...Object.values(config.execution_policy)];
  const names = new Set([...selections.flatMap((each) => each?.agent ?? []), ...Object.keys(config.agents)]);
  return collect(names, (name) => examine(settings, name));
}

/** Even an executor is asked as a reviewer, which may not write. */
const tryModel = (settings: ProjectSettings, { agent, model, reasoning_effort }: AgentSelection): Program<Remark> =>
  Effect.gen(function* () {
    const exchange = joinPath((yield* Project).workspace, OWNER);
    const profile = profileIn(settings.config.agents, agent);
    const turn = yield* (yield* Agent)
      .run({
        name: agent,
        profile: profile && { ...profile, allowed_roles: undefined },
        role: 'reviewer',
        cwd: yield* projectRoot,
        access: accessOf(settings.workflow),
        workId: OWNER,
        prompt: PROMPT,
        answerSchema: ANSWER,
        obligations: [],
        exchange,
        model,
        reasoningEffort: reasoning_effort,
        network: false,
        idleMs: TURN_TIMEOUT_MS,
        timeoutMs: TURN_TIMEOUT_MS,
        onActivity: () => Effect.void,
      })
      .pipe(Effect.ensuring(Effect.ignore(Files.remove([exchange]))));
    const who = model ? `${agent} with ${model}` : agent;
    if (turn.answer !== null && !turn.failure)
      return info(`${who} answered, for ${plural(totalTokens(turn.usage), 'token')}.`);
    const reason = turn.failure ? ` (${turn.failure.kind}): ${oneLine(turn.failure.message, 400)}` : '.';
    const hint = `Start ${agent} by hand to see that it answers, and check the model's name in WORKFLOW.md.`;
    return asFatal(issue('agent_unavailable', `${who} gave no answer${reason}`, hint));
  });

function everyModel(settings: ProjectSettings): Look {
  const { execution, review } = settings.workflow;
  const uses = Arr.dedupeWith(
    [execution, review, ...(review.examine ? [examinerOf(settings.workflow)] : [])],
    (a, b) => a.agent === b.agent && a.model === b.model,
  );
  return Effect.forEach(uses, (use) => tryModel(settings, use));
}

export type DoctorFinding = { readonly check: string } & Remark;

const row = (
  name: string,
  topics: ReadonlyArray<DoctorTopic>,
  needs: DoctorCheck['needs'],
  look: Look,
): DoctorCheck => ({ name, topics, needs, run: () => look });

const described = <A>(settings: Program<A>, describe: (settings: A) => ReadonlyArray<Remark>): Look =>
  given(settings, (read) => Effect.succeed(describe(read)));

/** In the order of the report. The features' checks follow. */
const CHECKS: ReadonlyArray<DoctorCheck> = [
  ...HOST_CHECKS,
  row('repository', ['general'], 'repository', checkoutState),
  row('identity', ['general'], 'repository', identity),
  row('ledgers', ['general'], 'repository', ledgers),
  row('install', ['general'], 'repository', installState),
  row('workflow', ['general', 'commands', 'security'], 'folder', readable(checkWorkflow)),
  row('config', ['general', 'security'], 'folder', readable(checkConfig)),
  row('agent', ['general'], 'folder', given(readSettings, everyAgent)),
  row('sandbox', ['general'], 'folder', given(readWorkflow, sandboxStarts)),
  row('sandbox', ['sandbox'], 'folder', Effect.flatMap(readWorkflow, sandboxReach)),
  {
    name: 'model',
    topics: ['general'],
    needs: 'repository',
    run: ({ modelCheck }) => (modelCheck ? given(readSettings, everyModel) : Effect.succeed([])),
  },
  row('launch', ['commands'], 'folder', described(readWorkflow, describeLaunch)),
  row('command', ['commands'], 'folder', given(readWorkflow, listCommands)),
  row('guards', ['security'], 'folder', described(readWorkflow, guards)),
  row('isolation', ['security'], 'folder', described(readWorkflow, isolation)),
  row('profiles', ['security'], 'folder', described(readConfig, profiles)),
  row(
    'secrets',
    ['security'],
    'repository',
    given(readConfig, () => exposure),
  ),
];

export type Diagnosis = Effect.Effect<ReadonlyArray<DoctorFinding>, never, Services>;

const perform = ({ name, run }: DoctorCheck, request: DoctorRequest): Diagnosis =>
  run(request).pipe(
    Effect.catchAll(({ issues }) => Effect.succeed(issues.map(asFatal))),
    Effect.flatMap((remarks) =>
      Effect.forEach(remarks, (remark) =>
        Effect.map(masked(remark.message), (message) => ({ check: name, ...remark, message })),
      ),
    ),
  );

/** Runs the topic's checks that have one of these needs. One that fails does not stop the others. */
export const diagnose = (request: DoctorRequest, needs: ReadonlyArray<DoctorCheck['needs']>): Diagnosis =>
  Effect.gen(function* () {
    const due = [...CHECKS, ...(yield* fromFeatures('doctor')).flat()].filter(
      (check) => check.topics.includes(request.topic ?? 'general') && needs.includes(check.needs),
    );
    return yield* collect(due, (check) => perform(check, request));
  });

/** Looks at the machine and the project, and changes neither. Calls no model, unless `modelCheck` asks. */
export const diagnoseProject = (request: DoctorRequest = {}): Diagnosis =>
  diagnose(request, ['host', 'folder', 'repository']);
