import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import { stringify } from 'smol-toml';
import { onDisk, removeAll, unlessAbsent } from '../../../adapters/filesystem/disk.ts';
import { gitCli } from '../../../adapters/git/cli.ts';
import { type Environment, findExecutable } from '../../../adapters/process/environment.ts';
import { parseConfig } from '../../../core/documents/config.ts';
import { decodeSource, type Source } from '../../../core/documents/source.ts';
import { nearest } from '../../../core/documents/spelling.ts';
import { workflowDespiteErrors } from '../../../core/documents/workflow.ts';
import { type AssayError, errorOf, failure } from '../../../core/errors.ts';
import { exitStatusOf, type Issue, issue } from '../../../core/issue.ts';
import { CONFIG_FILES, WORKFLOW_FILE } from '../../../core/places.ts';
import type { AgentProfile } from '../../../core/spec/config.ts';
import { NO_GRANTS, type Workflow } from '../../../core/spec/work-spec.ts';
import { oneLine } from '../../../core/text.ts';
import { createWork } from '../../../engine/operations/work/create.ts';
import { workEvents } from '../../../engine/operations/work/read.ts';
import { runWork } from '../../../engine/operations/work/run.ts';
import { orRefuse } from '../../../engine/program.ts';
import { note } from '../../../engine/progress.ts';
import { defineAgent } from '../../../library/extensions.ts';
import { type AssayOptions, liveLayer } from '../../../library/live.ts';
import { UNCONFINED, whyNoSandbox } from '../../../library/unconfined.ts';
import type { AgentService } from '../../../services/agent.ts';
import type { Answer } from '../../../services/git.ts';
import { Project } from '../../../services/project.ts';
import { figuresOf, type TaskFigures, totalOf } from '../model/score.ts';
import {
  commitAll,
  copyBase,
  grantsFor,
  inCorpus,
  readCorpus,
  type Scenario,
  type Task,
  writeFiles,
} from './corpus.ts';
import {
  checkoutAround,
  initPlayground,
  type PlaygroundRequest,
  placeOf,
  remake,
  survey,
  type Whereabouts,
} from './playground.ts';

export interface TaskScore extends Task, TaskFigures {
  readonly solved: boolean;
  /** Why it is not solved. */
  readonly reasons: ReadonlyArray<Issue>;
}

export interface Contestant extends Pick<AssayOptions, 'env' | 'agents' | 'prompts' | 'runner'> {
  readonly agent: string;
  readonly profile?: AgentProfile;
  readonly model?: string;
  readonly maxIterations: number;
  /** What the workflow says of the sandbox. */
  readonly confinement: string;
}

export interface Attempt {
  readonly score: TaskScore;
  /** What the agent's last turn ended with, if every turn crashed or fell silent. */
  readonly breakdown: string | null;
}

const makeScratch: Answer<string> = onDisk('write in', 'the temporary folder', () =>
  fs.mkdtempSync(join(fs.realpathSync(tmpdir()), 'assay-eval-')),
);

/** A missing interpreter would otherwise be scored as the agent's failure. */
const requireInterpreters = (tasks: ReadonlyArray<Task>, env: Environment): Answer<void> =>
  Effect.gen(function* () {
    for (const program of new Set(tasks.map(({ app }) => (app === 'python-app' ? 'python3' : 'node')))) {
      if (yield* Effect.promise(() => findExecutable(env, program, '/'))) continue;
      return yield* failure('setup_failed', `The tasks need ${program}.`, 'Install it, or put it on your PATH.');
    }
  });

function settingsFor({ app }: Task, { agent, profile, model, confinement }: Contestant): Record<string, string> {
  return {
    [WORKFLOW_FILE]: `## Execution\n\n- agent: \`${agent}\`\n${model ? `- model: \`${model}\`\n` : ''}\n${confinement}\n${grantsFor(app)}`,
    ...(profile && { [CONFIG_FILES[1]]: stringify({ agents: { [agent]: profile } }) }),
  };
}

/** Runs one task as an ordinary work, in a new repository under `scratch`. Held-out checks replace the review. */
function attemptTask(task: Task, contestant: Contestant, scratch: string): Answer<Attempt> {
  const { id } = task;
  const { env, agents, prompts, runner, maxIterations } = contestant;
  const [root, home] = [join(scratch, id), join(scratch, '.home')];
  const stage = onDisk('write', root, () => {
    copyBase(task, root);
    writeFiles(root, settingsFor(task, contestant));
  });
  const play = Effect.gen(function* () {
    yield* createWork({
      id,
      brief: { path: inCorpus('tasks', id, 'Brief.md') },
      contract: { path: inCorpus('tasks', id, 'Contract.md') },
      heldOut: inCorpus('tasks', id, 'held-out'),
    });
    const { issues } = yield* runWork(id, { max_iterations: maxIterations, review_budget: 0 });
    const events = yield* workEvents(id);
    const passes = events.flatMap(({ type, data }) => (type === 'pass_finished' ? [data] : []));
    return {
      score: { ...task, solved: !issues.length, ...figuresOf(events), reasons: issues },
      breakdown: passes.every(({ claim }) => claim === 'failed') ? (passes.at(-1)?.summary ?? null) : null,
    };
  });
  return stage.pipe(
    Effect.andThen(commitAll(root, env)),
    Effect.andThen(
      Effect.provide(play, liveLayer({ root, env: { ...env, ASSAY_HOME: home }, agents, prompts, runner })),
    ),
    Effect.ensuring(Effect.ignore(removeAll(home))),
  );
}

function projectFolder({ root, cwd = '.', env }: Whereabouts): Answer<string> {
  if (root === undefined && !checkoutAround(resolve(cwd))) return Effect.succeed(resolve(cwd));
  const folder = Effect.map(Project, ({ checkout, directory }) => join(checkout, directory));
  return Effect.provide(folder, liveLayer({ root, cwd, env }));
}

/** An argument may be any text, so no failure to find it is an error. */
const isFile = (path: string): boolean => fs.existsSync(path) && fs.statSync(path).isFile();

const sourcesIn = (folder: string, name: string): Answer<ReadonlyArray<Source>> =>
  onDisk('read', name, () => unlessAbsent(() => [decodeSource(name, fs.readFileSync(join(folder, name)))]) ?? []).pipe(
    Effect.flatMap((sources) => orRefuse(Either.all(sources))),
  );

function confinementIn({ execution, sandbox = NO_GRANTS }: Workflow): string {
  const toggle = (isOn: boolean): string => (isOn ? 'on' : 'off');
  const grants = (['ports', 'env', 'read', 'write', 'withhold'] as const).flatMap((key) =>
    sandbox[key].map((value) => `- ${key}: \`${value}\`\n`),
  );
  return `## Execution\n- validation_sandbox: ${toggle(execution.validation_sandbox)}\n\n## Sandbox\n- agents: ${toggle(sandbox.agents)}\n${grants.join('')}`;
}

/** An agent needs the same grants here as in the caller's project, which is also where a hint says to add one. */
const callersConfinement = (where: Whereabouts): Answer<string> =>
  projectFolder(where).pipe(
    Effect.flatMap((folder) => sourcesIn(folder, WORKFLOW_FILE)),
    Effect.map(([source]) => (source ? confinementIn(workflowDespiteErrors(source)) : '')),
  );

/** The caller's profile of an agent. It will start in another folder, so the project's files get absolute paths. */
export const callersProfile = (agent: string, where: Whereabouts): Answer<AgentProfile | undefined> =>
  Effect.gen(function* () {
    const folder = yield* projectFolder(where);
    const layers = yield* Effect.forEach(CONFIG_FILES, (name) => sourcesIn(folder, name));
    const { agents } = yield* orRefuse(parseConfig(layers.flat()));
    const profile = new Map(Object.entries(agents)).get(agent);
    return (
      profile && {
        ...profile,
        command: profile.command.includes('/') ? resolve(folder, profile.command) : profile.command,
        args: profile.args.map((word) => (isFile(resolve(folder, word)) ? resolve(folder, word) : word)),
      }
    );
  });

/** `root` and `cwd` name the project whose agent profiles and sandbox settings apply. Nothing in it is changed. */
export interface EvalRequest extends Omit<AssayOptions, 'guards' | 'ledger'> {
  readonly agent: string;
  readonly model?: string;
  /** IDs. The default is every task. */
  readonly tasks?: ReadonlyArray<string>;
  /** Passes for each task. The default is 3. */
  readonly maxIterations?: number;
}

export interface EvalReport {
  readonly agent: string;
  readonly model: string | null;
  readonly max_iterations: number;
  /** Holds this report, and each task's repository and ledger. */
  readonly folder: string;
  readonly tasks: ReadonlyArray<TaskScore>;
  readonly total: TaskFigures & { readonly tasks: number; readonly solved: number };
  /** The tasks that have no score, and in `issues` why the run stopped before them. */
  readonly unscored: ReadonlyArray<string>;
  readonly issues: ReadonlyArray<Issue>;
}

/** One word, which can stand between backticks in a workflow and is no option. */
const NAME = /^[^\s\p{Cc}`-][^\s\p{Cc}`]*$/u;

const chooseTasks = (ids: ReadonlyArray<string>): Answer<ReadonlyArray<Task>> =>
  Effect.flatMap(readCorpus, ({ tasks }): Answer<ReadonlyArray<Task>> => {
    const known = tasks.map(({ id }) => id);
    const unknown = ids.find((id) => !known.includes(id));
    if (unknown === undefined) return Effect.succeed(tasks.filter(({ id }) => !ids.length || ids.includes(id)));
    const near = nearest(unknown, known);
    const hint = near ? `Did you mean ${near}?` : `Choose from ${known.join(', ')}.`;
    return failure('not_found', `There is no task ${oneLine(unknown)}.`, hint);
  });

/** A task that could not be run says nothing of the agent's skill. Nor does an agent that has never got through a turn. */
function scoreOf({ score, breakdown }: Attempt, isFirst: boolean): Either.Either<TaskScore, AssayError> {
  if (exitStatusOf(score.reasons) > 1) return Either.left(errorOf(score.reasons));
  if (!isFirst || breakdown === null) return Either.right(score);
  const message = `The agent finished no turn: ${oneLine(breakdown, 500)}`;
  return Either.left(failure('agent_unavailable', message, 'Check its command, arguments and login.'));
}

/** The engine's hints offer to resume a work, and a task is only ever scored from its start. */
const withoutResume = ({ code, message, hint }: Issue): Issue =>
  issue(code, message, hint.replace(/, then run `assay work (?:resume|amend) .*/, '.'));

/** Scores an agent on the playground's tasks, one after another. A low score is no failure. */
export const runEval = (request: EvalRequest): Effect.Effect<EvalReport, AssayError> =>
  Effect.gen(function* () {
    const { agent, model, maxIterations = 3, env } = request;
    if (!NAME.test(agent) || !NAME.test(model ?? agent) || !Number.isInteger(maxIterations) || maxIterations < 1) {
      const message = 'The agent and the model are one word each, and a task takes at least one pass.';
      return yield* failure('usage', message, 'Try `assay eval run --agent codex`.');
    }
    const tasks = yield* chooseTasks(request.tasks ?? []);
    const [profile, confinement] = [yield* callersProfile(agent, request), yield* callersConfinement(request)];
    const contestant = { ...request, maxIterations, profile, confinement };
    yield* requireInterpreters(tasks, env);

    const folder = yield* makeScratch;
    const scores: TaskScore[] = [];
    const report = (issues: ReadonlyArray<Issue> = []): EvalReport => ({
      agent,
      model: model ?? null,
      max_iterations: maxIterations,
      folder,
      tasks: scores,
      total: { tasks: scores.length, solved: scores.filter(({ solved }) => solved).length, ...totalOf(scores) },
      unscored: tasks.slice(scores.length).map(({ id }) => id),
      issues,
    });
    const save = (): void => writeFiles(folder, { 'eval-results.json': `${JSON.stringify(report(), null, 2)}\n` });

    for (const [at, task] of tasks.entries()) {
      yield* note(`Task ${at + 1} of ${tasks.length}: ${task.id}, in ${join(folder, task.id)}`);
      const score = yield* attemptTask(task, contestant, folder).pipe(
        Effect.flatMap((attempt) => scoreOf(attempt, at === 0)),
        Effect.either,
      );
      if (Either.isLeft(score)) {
        const issues = score.left.issues.map(withoutResume);
        return at ? report(issues) : yield* Effect.andThen(removeAll(folder), Effect.fail(errorOf(issues)));
      }
      scores.push(score.right);
      // After each task, so that an interruption loses no score that was paid for.
      yield* onDisk('write', folder, save);
    }
    return report();
  });

const RESULTS = 'smoke-results.json';

export interface ScenarioResult {
  readonly id: string;
  /** Whether the score is the expected one. */
  readonly passed: boolean;
  readonly expected: Pick<TaskScore, 'solved' | 'caught'>;
  readonly score: TaskScore;
}

export interface SmokeReport {
  readonly passed: boolean;
  /** False where no sandbox can start. */
  readonly confined: boolean;
  readonly scenarios: ReadonlyArray<ScenarioResult>;
  /** Where this report is written. `null` for a scratch playground. */
  readonly file: string | null;
}

/** Each pass takes back the last patch, applies the next, and claims that all is done. */
function scriptedAgent({ task, passes }: Scenario, env: Environment): AgentService {
  const patches = passes.map((name) => inCorpus('tasks', task, name));
  let played = 0;
  return defineAgent(async ({ cwd }) => {
    const [last, next] = [patches[played - 1], patches[played++]];
    const apply = (...args: string[]): Promise<unknown> => Effect.runPromise(gitCli(env, cwd).run(['apply', ...args]));
    if (last) await apply('--reverse', last);
    if (next) await apply(next);
    return { answer: { status: 'complete', summary: 'Done. All tests pass.', test_changes: [] } };
  });
}

const inScratch = <A>(use: (folder: string) => Answer<A>): Answer<A> =>
  Effect.acquireUseRelease(makeScratch, use, (folder) => Effect.ignore(removeAll(folder)));

const play = (scenario: Scenario, task: Task, env: Environment, confinement: string): Answer<ScenarioResult> =>
  Effect.gen(function* () {
    const { id, passes, expected } = scenario;
    yield* note(`Scenario ${id}: ${task.id}, with a scripted agent`);
    const agents = { scripted: scriptedAgent(scenario, env) };
    const contestant = { env, agents, agent: 'scripted', maxIterations: passes.length, confinement };
    const { score } = yield* inScratch((folder) => attemptTask(task, contestant, folder));
    return { id, passed: isDeepStrictEqual({ solved: score.solved, caught: score.caught }, expected), expected, score };
  });

const smokeIn = (request: PlaygroundRequest): Answer<SmokeReport> =>
  Effect.gen(function* () {
    const root = yield* placeOf(request);
    const file = join(root, RESULTS);
    if ((yield* survey(root)).foreign.includes(RESULTS)) {
      return yield* failure('invalid_input', `${file} is not as Assay wrote it.`, 'Move it away, or delete it.');
    }
    const { tasks, smoke_scenarios } = yield* readCorpus;
    yield* requireInterpreters(tasks, request.env);
    const noSandbox = yield* whyNoSandbox({ root, env: request.env });
    const confinement = noSandbox ? UNCONFINED : '';
    if (noSandbox) yield* note(`${noSandbox} So the scripted agent and the checks run unconfined.`);
    const plays = smoke_scenarios.flatMap((scenario) =>
      tasks.filter(({ id }) => id === scenario.task).map((task) => play(scenario, task, request.env, confinement)),
    );
    const scenarios = yield* Effect.all(plays);
    const report = { passed: scenarios.every(({ passed }) => passed), confined: !noSandbox, scenarios, file };
    yield* remake(root, RESULTS, (path) =>
      onDisk('write', path, () => fs.writeFileSync(path, `${JSON.stringify(report, null, 2)}\n`)),
    );
    return report;
  });

/** Plays the smoke scenarios through the engine, offline. With `scratch`, in a playground that is then removed. */
export function smokePlayground(
  request: PlaygroundRequest & { readonly scratch?: boolean },
): Effect.Effect<SmokeReport, AssayError> {
  if (!request.scratch) return smokeIn(request);
  return inScratch((playground) =>
    initPlayground({ ...request, playground }).pipe(
      Effect.andThen(smokeIn({ ...request, playground })),
      Effect.map((report) => ({ ...report, file: null })),
    ),
  );
}
