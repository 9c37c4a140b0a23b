import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import fc from 'fast-check';
import { tipOf } from '../../engine/git/refs.ts';
import { readHistory } from '../../engine/ledger/history.ts';
import { amendWork, approveWork, reopenWork } from '../../engine/operations/work/amend.ts';
import { archiveWork } from '../../engine/operations/work/archive.ts';
import { captureWork } from '../../engine/operations/work/by-hand.ts';
import { checkWork } from '../../engine/operations/work/check.ts';
import { createWork } from '../../engine/operations/work/create.ts';
import { listWorks } from '../../engine/operations/work/list.ts';
import { mergeWork } from '../../engine/operations/work/merge.ts';
import { type RunRequest, reviewWork, runWork, stopWork } from '../../engine/operations/work/run.ts';
import type { Program } from '../../engine/program.ts';
import { commitOn, createWorld } from '../world.ts';
import { checkEnd, checkIndex, checkLandings, checkLedger, checkWatchdogEnd, Recorder, unless } from './checkers.ts';
import { type CommandEnding, Operator, type Played } from './process.ts';
import {
  BREAKAGE,
  contractOf,
  EXECUTORS,
  FIRST_FILES,
  FIX,
  REVIEWERS,
  RIVAL,
  type SimulatedWork,
  sum,
} from './project.ts';

interface WorkSettings {
  readonly preset: 'work' | 'task' | 'watchdog';
  readonly worktree: boolean;
  readonly strategy: 'merge' | 'squash' | 'ff';
  readonly limits: Omit<RunRequest, 'worktree'>;
}

interface Command {
  /** About how many effects it has. */
  readonly effects: number;
  readonly program: (settings: WorkSettings) => Program<unknown>;
}

const branchOf = ({ id }: SimulatedWork): string => `codex/${id}`;

const create = (job: SimulatedWork, preset: WorkSettings['preset'] = 'work'): Program<unknown> =>
  createWork({
    id: job.id,
    base: 'main',
    preset: preset === 'work' ? undefined : preset,
    brief: { file: 'Brief.md', text: `# ${job.id}\n` },
    contract: { file: 'Contract.md', text: contractOf(job) },
  });

const amendment = { contract: { file: 'Contract.md', text: `${contractOf(FIX)}  - retries: 1\n` } };

/** Enough for a run that needs a second pass. */
export const RUN_EFFECTS = 140;

/** What an operator may ask of Assay. */
const COMMANDS = {
  list: { effects: 1, program: () => listWorks },
  create: { effects: 14, program: ({ preset }) => create(FIX, preset) },
  run: { effects: RUN_EFFECTS, program: ({ worktree, limits }) => runWork(FIX.id, { worktree, ...limits }) },
  review: { effects: 24, program: () => reviewWork(FIX.id) },
  capture: { effects: 16, program: () => captureWork(FIX.id) },
  check: { effects: 12, program: ({ worktree }) => checkWork(FIX.id, { fresh: !worktree }) },
  reopen: { effects: 4, program: () => reopenWork(FIX.id, { summary: 'Look again.' }) },
  amend: { effects: 8, program: () => amendWork(FIX.id, amendment) },
  approve: { effects: 4, program: () => approveWork(FIX.id, { guard: 'test_integrity', reason: 'Right.' }) },
  stop: { effects: 2, program: () => stopWork(FIX.id) },
  merge: { effects: 12, program: () => mergeWork(FIX.id) },
  archive: { effects: 5, program: () => archiveWork(FIX.id) },
  landRival: {
    effects: 105,
    program: () =>
      Effect.all([Effect.ignore(create(RIVAL)), runWork(RIVAL.id, { worktree: true }), mergeWork(RIVAL.id)]),
  },
} as const satisfies Record<string, Command>;
type CommandName = keyof typeof COMMANDS;

const onBranch = (writes: Readonly<Record<string, string>>): Program<unknown> =>
  Effect.flatMap(tipOf(branchOf(FIX)), (tip) => (tip ? commitOn(branchOf(FIX), writes) : Effect.void));

/** What people do with plain git. */
const EDITS = {
  moveBase: commitOn('main', { NOTICE: 'Unrelated.\n' }),
  breakBase: commitOn('main', { [BREAKAGE]: 'throw new Error();\n' }),
  conflictOnBase: commitOn('main', sum('b - a')),
  addToBranch: onBranch({ EXTRA: 'Unreviewed.\n' }),
  breakBranch: onBranch(sum('a << b')),
} as const satisfies Record<string, Program<unknown>>;
type EditName = keyof typeof EDITS;

/** The other operator, too, goes on after a kill. Opening the work is what recovers it. */
const recoverRival: Program<void> = Effect.ignore(stopWork(RIVAL.id));

const isEdit = (name: CommandName | EditName): name is EditName => name in EDITS;

/** Strikes a command just before its effect number `at`, counted round the effects that it usually has. */
type InjectedFault = { readonly at: number } & (
  | { readonly kind: 'crash' | 'tear' | 'interrupt' }
  /** Someone else acts at that moment, and may still be at it when the command goes on. */
  | { readonly kind: 'meanwhile'; readonly move: CommandName | EditName }
);

interface ScenarioMove {
  readonly name: CommandName | EditName;
  readonly fault: InjectedFault | null;
}

const SANDBOXES = {
  plain: '',
  /** Checks take turns under a lock for each. */
  ports: '## Sandbox\n- ports: 5432, 6379\n',
  off: '## Execution\n- validation_sandbox: off\n## Sandbox\n- agents: off\n',
};

/** All that is left to chance in one simulation. Agents whose turns have run out are honest. */
export interface WorkScenario extends WorkSettings {
  readonly executors: ReadonlyArray<keyof typeof EXECUTORS>;
  readonly reviewers: ReadonlyArray<keyof typeof REVIEWERS>;
  /** How each run of a check behaves, in order. */
  readonly checks: ReadonlyArray<'steady' | 'flakes' | 'hangs'>;
  /** The very first run fails before it reaches a test. */
  readonly falseStart: boolean;
  readonly moves: ReadonlyArray<ScenarioMove>;
  /** Strikes the first archiving, which follows the merge whenever that comes. */
  readonly lastFault: InjectedFault | null;
  readonly sandbox?: keyof typeof SANDBOXES;
}

const nameIn = <Name extends string>(table: Readonly<Record<Name, unknown>>): fc.Arbitrary<Name> =>
  fc.constantFrom(...(Object.keys(table) as Name[]));

/** Shrinks towards `usual`, and gives it `weight` times as often as the other. */
export const mostly = <A>(weight: number, usual: A, other: fc.Arbitrary<A>): fc.Arbitrary<A> =>
  fc.oneof({ withCrossShrink: true }, { weight, arbitrary: fc.constant(usual) }, { weight: 1, arbitrary: other });

const at = fc.nat(RUN_EFFECTS - 1);
const anyMove = fc.oneof(nameIn(EDITS), nameIn(COMMANDS));
const fault: fc.Arbitrary<InjectedFault | null> = mostly<InjectedFault | null>(
  1,
  null,
  fc.oneof(
    {
      weight: 2,
      arbitrary: fc.record({ at, kind: fc.constantFrom('crash' as const, 'tear' as const, 'interrupt' as const) }),
    },
    { weight: 1, arbitrary: fc.record({ at, kind: fc.constant('meanwhile' as const), move: anyMove }) },
  ),
);

const move = (name: fc.Arbitrary<ScenarioMove['name']>): fc.Arbitrary<ScenarioMove> => fc.record({ name, fault });
const detour = fc.array(move(anyMove), { minLength: 1, maxLength: 2 });

/** The usual way of a work, with detours, since moves in any order would seldom reach the gate. */
const moves: fc.Arbitrary<ReadonlyArray<ScenarioMove>> = fc
  .tuple(
    mostly<ScenarioMove[]>(4, [], fc.tuple(move(fc.constant('create')))),
    move(fc.constant('run')),
    mostly<ScenarioMove[]>(1, [], detour),
    move(fc.constant('merge')),
    mostly<ScenarioMove[]>(4, [], detour),
  )
  .map((parts) => parts.flat());

export const scenarios: fc.Arbitrary<WorkScenario> = fc.record({
  preset: mostly<WorkScenario['preset']>(2, 'work', fc.constantFrom('task', 'watchdog')),
  worktree: fc.boolean(),
  strategy: fc.constantFrom('merge', 'squash', 'ff'),
  limits: fc.record({
    max_iterations: mostly<number | undefined>(3, undefined, fc.integer({ min: 1, max: 2 })),
    max_tokens: mostly<number | undefined>(6, undefined, fc.integer({ min: 500, max: 3000 })),
    max_time_ms: mostly<number | undefined>(6, undefined, fc.integer({ min: 1000, max: 200_000 })),
    review_budget: mostly<number | undefined>(3, undefined, fc.nat(2)),
  }),
  executors: mostly<WorkScenario['executors']>(1, [], fc.array(nameIn(EXECUTORS), { minLength: 1, maxLength: 2 })),
  reviewers: mostly<WorkScenario['reviewers']>(2, [], fc.array(nameIn(REVIEWERS), { minLength: 1, maxLength: 2 })),
  checks: mostly<WorkScenario['checks']>(
    3,
    [],
    fc.array(fc.constantFrom('steady', 'flakes', 'hangs'), { maxLength: 5 }),
  ),
  falseStart: mostly(9, false, fc.constant(true)),
  moves,
  lastFault: mostly(1, null, fault),
  sandbox: mostly<keyof typeof SANDBOXES>(2, 'plain', nameIn(SANDBOXES)),
});

/** A conflict, a broken base and a refused review may each cost the operator one more round. */
const MOST_ROUNDS = 4;
export const AMPLE = { max_iterations: 99, max_tokens: 10 ** 9, max_time_ms: 10 ** 12, review_budget: 99 };

class Play extends Operator {
  constructor(
    readonly scenario: WorkScenario,
    readonly recorder: Recorder,
  ) {
    super();
  }

  move({ name, fault }: ScenarioMove): Program<unknown> {
    if (!isEdit(name)) return this.command(name, fault);
    return Effect.map(EDITS[name], () => this.steps.push({ name, struck: null, codes: [] }));
  }

  command(
    name: CommandName,
    fault: InjectedFault | null = null,
    settings: WorkSettings = this.scenario,
  ): Program<CommandEnding> {
    return Effect.gen(this, function* () {
      const { effects, program } = COMMANDS[name];
      const other = fault?.kind === 'meanwhile' ? fault.move : null;
      if (other === 'addToBranch' || other === 'breakBranch') this.recorder.checkoutDisturbed = true;
      if (name === 'approve') this.recorder.operatorApproved = true;
      const meanwhile = other ? this.move({ name: other, fault: null }) : Effect.void;
      const strike = fault && { kind: fault.kind, after: fault.at % effects, meanwhile };

      const startMs = yield* Clock.currentTimeMillis;
      const ending = yield* this.perform(name, program(settings), strike, (process) =>
        this.recorder.watching(name === 'landRival' ? RIVAL : FIX, process),
      );
      const tookMs = (yield* Clock.currentTimeMillis) - startMs;
      const limitMs = (name === 'run' && !ending.struck && settings.limits.max_time_ms) || Infinity;
      this.breaches.push(...unless('budget', { 'a run went on past its time limit': tookMs <= limitMs }));
      return ending;
    });
  }

  /** Says whether the run reached its goal. */
  #resume(): Program<boolean> {
    return Effect.gen(this, function* () {
      const { issues } = yield* this.command('run', null, { ...this.scenario, limits: AMPLE });
      if (issues.some(({ code }) => code === 'approval_needed')) yield* this.command('approve');
      return issues.length === 0;
    });
  }

  #complete(): Program<void> {
    return Effect.gen(this, function* () {
      for (let round = 1; round <= MOST_ROUNDS; round++) if (yield* this.#resume()) return;
    });
  }

  /** What an operator does in the morning: resume and merge, as often as Assay asks for it, and then archive. */
  settle(): Program<void> {
    return Effect.gen(this, function* () {
      yield* this.othersDone;
      this.recorder.calmDown();
      if (this.steps.some(({ name, struck }) => name === 'landRival' && struck)) yield* recoverRival;
      if (this.scenario.preset === 'watchdog') return yield* this.#complete();
      const isMerged = (): boolean =>
        this.steps.some(({ name, struck, codes }) => name === 'merge' && !struck && !codes.length);
      for (let round = 1; round <= MOST_ROUNDS && !isMerged(); round++) {
        yield* this.#resume();
        yield* this.command('merge');
      }
      const { struck } = yield* this.command('archive', this.scenario.lastFault);
      yield* this.othersDone;
      if (struck) yield* this.command('archive');
    });
  }

  whole(): Program<Played> {
    return Effect.gen(this, function* () {
      const [first, ...rest] = this.scenario.moves;
      if (first?.name === 'create') yield* this.move(first);
      yield* this.othersDone;
      yield* this.command('create');
      for (const move of first?.name === 'create' ? rest : this.scenario.moves) yield* this.move(move);
      yield* this.settle();

      const history = yield* readHistory(FIX.id);
      const breaches = [
        ...(yield* checkLandings(this.recorder)),
        ...checkLedger(this.recorder, history),
        ...this.breaches,
        ...(yield* (this.scenario.preset === 'watchdog' ? checkWatchdogEnd : checkEnd)(this.recorder, history)),
        ...(yield* checkIndex(history)),
      ];
      return { breaches, steps: this.steps, ledger: history.text };
    });
  }
}

/** Plays a scenario through the real engine, in a world of its own. */
export async function play(scenario: WorkScenario): Promise<Played> {
  const recorder = new Recorder(scenario);
  const handoff = scenario.strategy === 'merge' ? '' : `## Handoff\n- merge: ${scenario.strategy}\n`;
  const workflow = handoff + SANDBOXES[scenario.sandbox ?? 'plain'] || null;
  const world = await createWorld({
    files: { ...FIRST_FILES, 'WORKFLOW.md': workflow },
    programs: { [FIX.command]: recorder.check(FIX), [RIVAL.command]: recorder.check(RIVAL) },
    agent: (request, files) => recorder.turn(request, files),
  });
  const run = new Play(scenario, recorder);
  return world.run(run.whole()).catch((error: unknown) => ({
    breaches: [{ checker: 'convergence', message: `the ledger cannot be read: ${error}` }],
    steps: run.steps,
  }));
}
