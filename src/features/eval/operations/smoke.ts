import * as fs from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as Effect from 'effect/Effect';
import { onDisk, removeAll } from '../../../adapters/filesystem/disk.ts';
import { gitCli } from '../../../adapters/git/cli.ts';
import type { Environment } from '../../../adapters/process/environment.ts';
import { type AssayError, failure } from '../../../core/errors.ts';
import { note } from '../../../engine/progress.ts';
import { defineAgent } from '../../../library/extensions.ts';
import type { AgentService } from '../../../services/agent.ts';
import type { Answer } from '../../../services/git.ts';
import { attemptTask, makeScratch, requireInterpreters, type TaskScore } from './attempt.ts';
import { inCorpus, readCorpus, type Scenario, type Task } from './corpus.ts';
import { initPlayground, type PlaygroundRequest, placeOf, remake, survey } from './playground.ts';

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

const play = (scenario: Scenario, task: Task, env: Environment): Answer<ScenarioResult> =>
  Effect.gen(function* () {
    const { id, passes, expected } = scenario;
    yield* note(`Scenario ${id}: ${task.id}, with a scripted agent`);
    const agents = { scripted: scriptedAgent(scenario, env) };
    const contestant = { env, agents, agent: 'scripted', maxIterations: passes.length };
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
    const plays = smoke_scenarios.flatMap((scenario) =>
      tasks.filter(({ id }) => id === scenario.task).map((task) => play(scenario, task, request.env)),
    );
    const scenarios = yield* Effect.all(plays);
    const report = { passed: scenarios.every(({ passed }) => passed), scenarios, file };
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
