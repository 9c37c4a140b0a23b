import * as Clock from 'effect/Clock';
import * as Duration from 'effect/Duration';
import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import * as Scheduler from 'effect/Scheduler';
import { inMemoryFiles } from '../adapters/in-memory/files.ts';
import { inMemoryGitWith } from '../adapters/in-memory/git.ts';
import { type InMemoryRemote, inMemoryRemote } from '../adapters/in-memory/git-remotes.ts';
import {
  type AgentScript,
  inMemoryAgent,
  inMemoryRunner,
  inMemorySandbox,
  inMemoryWebhook,
  type Programs,
} from '../adapters/in-memory/scripted.ts';
import {
  inMemoryArtifacts,
  inMemoryHome,
  inMemoryIndex,
  inMemoryLedger,
  inMemoryLock,
} from '../adapters/in-memory/store.ts';
import type { AgentRole } from '../core/spec/config.ts';
import { asTyped } from '../core/validation/every-line.ts';
import { type AgentFailure, NO_USAGE, type Usage } from '../core/work/records.ts';
import { Features } from '../engine/feature.ts';
import { branchRef, holderOf, tipOf } from '../engine/git/refs.ts';
import { Loading } from '../engine/guards/parse.ts';
import type { Program, Services } from '../engine/program.ts';
import { FORGE_ENV, inMemoryForge } from '../features/delivery/adapters/in-memory.ts';
import { Forge } from '../features/delivery/operations/services.ts';
import { inMemoryLearning } from '../features/learning/adapters/in-memory.ts';
import { settle } from '../library/call.ts';
import { FEATURES } from '../library/features.ts';
import type { AgentRequest } from '../services/agent.ts';
import type { Files } from '../services/files.ts';
import { Git } from '../services/git.ts';
import { Project, type ProjectLocation } from '../services/project.ts';
import type { ProcessRequest } from '../services/runner.ts';
import type { Delivery, Post } from '../services/webhook.ts';
import { editsOf, firstCommit, readAll, type Writes, writeAll } from './writes.ts';

interface Sleeper {
  readonly untilMs: number;
  readonly wake: () => void;
}

function jumpingClock(startMs: number, isHeld: () => boolean): Clock.Clock {
  const sleepers = new Set<Sleeper>();
  let nowMs = startMs;
  let armed = false;

  function jumpWhenIdle(): void {
    if (armed) return;
    armed = true;
    setImmediate(() => {
      armed = false;
      const [first] = [...sleepers].sort((a, b) => a.untilMs - b.untilMs);
      if (!first) return;
      if (isHeld()) return void setTimeout(jumpWhenIdle, 1);
      sleepers.delete(first);
      nowMs = Math.max(nowMs, first.untilMs);
      first.wake();
      jumpWhenIdle();
    });
  }

  const nowNanos = (): bigint => BigInt(nowMs) * 1_000_000n;
  return {
    [Clock.ClockTypeId]: Clock.ClockTypeId,
    unsafeCurrentTimeMillis: () => nowMs,
    unsafeCurrentTimeNanos: nowNanos,
    currentTimeMillis: Effect.sync(() => nowMs),
    currentTimeNanos: Effect.sync(nowNanos),
    sleep: (duration) =>
      Duration.isFinite(duration)
        ? Effect.async((resume) => {
            const untilMs = nowMs + Math.ceil(Duration.toMillis(duration));
            const sleeper = { untilMs, wake: () => resume(Effect.void) };
            sleepers.add(sleeper);
            jumpWhenIdle();
            return Effect.sync(() => void sleepers.delete(sleeper));
          })
        : Effect.never,
  };
}

/**
 * Time that stands still while any fiber has work, and then jumps to the next timer. Fibers run on microtasks alone
 * here, so a turn of the event loop means that all of them are waiting.
 */
function simulatedTime(startMs: number): Layer.Layer<never> {
  let loads = 0;
  const count = (change: number): Effect.Effect<void> =>
    Effect.sync(() => {
      loads += change;
    });
  return Layer.mergeAll(
    Layer.setClock(jumpingClock(startMs, () => loads > 0)),
    Layer.setScheduler(new Scheduler.MixedScheduler(Infinity)),
    Layer.succeed(Loading, (wait) =>
      Effect.acquireUseRelease(
        count(1),
        () => wait,
        () => count(-1),
      ),
    ),
  );
}

export interface ScriptedEffects {
  readonly writes?: Writes;
  readonly takesMs?: number;
  /** Whatever else happens in the world once the files are written. */
  readonly meanwhile?: () => Promise<unknown>;
}

export interface ScriptedTurn extends ScriptedEffects {
  /** An object is given as JSON. */
  readonly answer?: string | object;
  readonly failure?: AgentFailure;
  readonly usage?: Usage;
}

export interface ScriptedExit extends ScriptedEffects {
  readonly exitCode: number;
  readonly output?: string;
}

/** Plays a command, given every file under the folder in which it runs. */
export type ScriptedProgram = (files: Readonly<Record<string, string>>) => ScriptedExit;

/** Plays a turn, given every file under the folder in which the agent works, and the time. */
export type ScriptedAgent = (
  request: AgentRequest,
  files: Readonly<Record<string, string>>,
  nowMs: number,
) => ScriptedTurn;

const perform = (
  cwd: string,
  { writes = {}, takesMs, meanwhile }: ScriptedEffects,
): Effect.Effect<void, never, Files> =>
  Effect.gen(function* () {
    yield* Effect.orDie(writeAll(cwd, writes));
    if (meanwhile) yield* Effect.promise(meanwhile);
    if (takesMs) yield* Effect.sleep(takesMs);
  });

export const playTurns =
  (turnFor: ScriptedAgent): AgentScript =>
  (request) =>
    Effect.flatMap(Effect.zip(Effect.orDie(readAll(request.cwd)), Clock.currentTimeMillis), ([files, nowMs]) => {
      const { answer = null, failure = null, usage = NO_USAGE, ...act } = turnFor(request, files, nowMs);
      const text = answer && typeof answer === 'object' ? JSON.stringify(answer) : answer;
      return Effect.as(perform(request.cwd, act), { answer: text, failure, usage, log: text ?? '' });
    });

/** A command is looked up as it was typed, without the shell around it. One with no script is not installed. */
export const playPrograms =
  (programFor: (command: string, request: ProcessRequest) => ScriptedProgram | undefined): Programs =>
  (request) =>
    Effect.gen(function* () {
      const { argv, cwd } = request;
      const program = programFor(argv[0] === 'bash' ? asTyped(argv.at(-1) ?? '') : argv.join(' '), request);
      if (!program) return null;
      const exit = program(yield* Effect.orDie(readAll(cwd)));
      return yield* Effect.as(perform(cwd, exit), exit);
    });

export const WORLD_START_MS = Date.UTC(2030, 0, 1, 9);

export const WORLD_PROJECT: ProjectLocation = {
  checkout: '/repo',
  directory: '',
  store: '/repo/.git/assay',
  workspace: '/assay-home/repo',
};

export interface WorldSeed {
  /** Written to the checkout and, unless ignored, committed on `main`. */
  readonly files: Writes;
  /** By command line, such as `npm test`. */
  readonly programs?: Readonly<Record<string, ScriptedProgram>>;
  /** Plays each turn that `script` has not queued, given the files that it sees. Without it, such a turn is a defect. */
  readonly agent?: ScriptedAgent;
  /** Plays every webhook. Without it, each answers 200. */
  readonly webhook?: (post: Post) => Delivery;
}

/** The whole engine with no disk, process or real time. The same calls always give the same bytes. */
export interface World {
  /** Every use of it shares this world's state and clock. */
  readonly layer: Layer.Layer<Services>;
  /** Rejects with the operation's own error. The signal interrupts it, as Ctrl-C would. */
  readonly run: <A>(operation: Program<A>, signal?: AbortSignal) => Promise<A>;
  /** The simulated time, in epoch milliseconds. Advancing it wakes whatever falls due on the way. */
  readonly now: () => Promise<number>;
  readonly advance: (ms: number) => Promise<void>;
  /** Queues the next turns of a role. */
  readonly script: (role: AgentRole, ...turns: ReadonlyArray<ScriptedTurn>) => void;
  /** What agents were asked, and which commands were started, oldest first. */
  readonly requests: ReadonlyArray<AgentRequest>;
  readonly commands: ReadonlyArray<string>;
  /** The same commands in full, and what was posted to webhooks. */
  readonly launches: ReadonlyArray<ProcessRequest>;
  readonly posts: ReadonlyArray<Post>;
  /** These two act on the main checkout, unless given another folder. */
  readonly files: (folder?: string) => Promise<Record<string, string>>;
  readonly write: (writes: Writes, folder?: string) => Promise<void>;
  /** Commits on a branch as its owner would, and updates the checkout that holds it. */
  readonly commit: (branch: string, writes: Writes) => Promise<string>;
  /** Adds an empty remote, whose refs a test may read and move. */
  readonly addRemote: (name: string, url: string) => InMemoryRemote;
}

export const commitOn = (branch: string, writes: Writes): Program<string> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const tip = yield* tipOf(branch);
    if (!tip) return yield* Effect.dieMessage(`There is no branch ${branch}.`);
    const commit = yield* git.commit({ tree: yield* git.edit(tip, editsOf(writes)), parents: [tip], message: 'Edit' });
    yield* git.setRef(branchRef(branch), commit);
    const checkout = yield* holderOf(branch);
    if (checkout) yield* git.restore(checkout, commit, Object.keys(writes));
    return commit;
  });

export async function createWorld({ files, programs = {}, agent, webhook }: WorldSeed): Promise<World> {
  const queued: Partial<Record<AgentRole, ScriptedTurn[]>> = {};
  const requests: AgentRequest[] = [];
  const commands: string[] = [];
  const launches: ProcessRequest[] = [];
  const posts: Post[] = [];
  const remotes = new Map<string, InMemoryRemote>();

  const turns = playTurns((request, seen, nowMs) => {
    requests.push(request);
    const turn = queued[request.role]?.shift() ?? agent?.(request, seen, nowMs);
    if (!turn) throw new RangeError(`The script has no further turn for the ${request.role}.`);
    return turn;
  });
  const exits = playPrograms((command, request) => {
    commands.push(command);
    launches.push(request);
    return Object.hasOwn(programs, command) ? programs[command] : undefined;
  });
  const webhooks = inMemoryWebhook((post) => {
    posts.push(post);
    return webhook?.(post) ?? 200;
  });
  const services = await Layer.mergeAll(
    inMemoryAgent(turns),
    inMemoryRunner(exits),
    inMemorySandbox,
    inMemoryGitWith(remotes),
    webhooks,
    inMemoryHome({ folder: '/assay-home', project: 'repo', env: { HOME: '/home/user', ...FORGE_ENV } }),
    Layer.succeed(Forge, inMemoryForge(remotes)),
    inMemoryLearning,
  ).pipe(
    Layer.provideMerge(Layer.mergeAll(inMemoryFiles, inMemoryLedger, inMemoryArtifacts, inMemoryLock, inMemoryIndex)),
    Layer.provideMerge(Layer.succeed(Project, WORLD_PROJECT)),
    Layer.provideMerge(Layer.succeed(Features, Effect.succeed(FEATURES))),
    Layer.build,
    Effect.scoped,
    Effect.runPromise,
  );
  const layer = Layer.merge(Layer.succeedContext(services), simulatedTime(WORLD_START_MS));

  const run: World['run'] = async (operation, signal) =>
    settle(await Effect.runPromiseExit(Effect.provide(operation, layer), { signal }));

  await run(firstCommit(files));
  return {
    layer,
    run,
    requests,
    commands,
    launches,
    posts,
    now: () => run(Clock.currentTimeMillis),
    advance: (ms) => run(Effect.sleep(ms)),
    script: (role, ...more) => {
      queued[role] = [...(queued[role] ?? []), ...more];
    },
    files: (folder = WORLD_PROJECT.checkout) => run(readAll(folder)),
    write: (writes, folder = WORLD_PROJECT.checkout) => run(writeAll(folder, writes)),
    commit: (branch, writes) => run(commitOn(branch, writes)),
    addRemote: (name, url) => {
      const remote = inMemoryRemote(url);
      remotes.set(name, remote);
      return remote;
    },
  };
}
