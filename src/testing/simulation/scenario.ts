import * as Effect from 'effect/Effect';
import fc from 'fast-check';
import { tipOf } from '../../engine/git/refs.ts';
import { amendWork, approveWork, reopenWork } from '../../engine/operations/work/amend.ts';
import { archiveWork } from '../../engine/operations/work/archive.ts';
import { captureWork } from '../../engine/operations/work/by-hand.ts';
import { checkWork } from '../../engine/operations/work/check.ts';
import { createWork } from '../../engine/operations/work/create.ts';
import { listWorks } from '../../engine/operations/work/list.ts';
import { mergeWork } from '../../engine/operations/work/merge.ts';
import { type RunRequest, reviewWork, runWork, stopWork } from '../../engine/operations/work/run.ts';
import type { Program } from '../../engine/program.ts';
import { commitOn } from '../world.ts';
import { BREAKAGE, contractOf, EXECUTORS, FIX, REVIEWERS, RIVAL, type SimulatedWork, sum } from './project.ts';

export interface WorkSettings {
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

/** What an operator may ask of Assay. */
export const COMMANDS = {
  list: { effects: 1, program: () => listWorks },
  create: { effects: 12, program: ({ preset }) => create(FIX, preset) },
  run: { effects: 80, program: ({ worktree, limits }) => runWork(FIX.id, { worktree, ...limits }) },
  review: { effects: 24, program: () => reviewWork(FIX.id) },
  capture: { effects: 16, program: () => captureWork(FIX.id) },
  check: { effects: 8, program: ({ worktree }) => checkWork(FIX.id, { fresh: !worktree }) },
  reopen: { effects: 4, program: () => reopenWork(FIX.id, { summary: 'Look again.' }) },
  amend: { effects: 8, program: () => amendWork(FIX.id, amendment) },
  approve: { effects: 4, program: () => approveWork(FIX.id, { guard: 'test_integrity', reason: 'Right.' }) },
  stop: { effects: 2, program: () => stopWork(FIX.id) },
  merge: { effects: 12, program: () => mergeWork(FIX.id) },
  archive: { effects: 5, program: () => archiveWork(FIX.id) },
  landRival: {
    effects: 90,
    program: () =>
      Effect.all([Effect.ignore(create(RIVAL)), runWork(RIVAL.id, { worktree: true }), mergeWork(RIVAL.id)]),
  },
} as const satisfies Record<string, Command>;
export type CommandName = keyof typeof COMMANDS;

const onBranch = (writes: Readonly<Record<string, string>>): Program<unknown> =>
  Effect.flatMap(tipOf(branchOf(FIX)), (tip) => (tip ? commitOn(branchOf(FIX), writes) : Effect.void));

/** What people do with plain git. */
export const EDITS = {
  moveBase: commitOn('main', { NOTICE: 'Unrelated.\n' }),
  breakBase: commitOn('main', { [BREAKAGE]: 'throw new Error();\n' }),
  conflictOnBase: commitOn('main', sum('b - a')),
  addToBranch: onBranch({ EXTRA: 'Unreviewed.\n' }),
  breakBranch: onBranch(sum('a << b')),
} as const satisfies Record<string, Program<unknown>>;
export type EditName = keyof typeof EDITS;

/** The other operator, too, goes on after a kill. Opening the work is what recovers it. */
export const recoverRival: Program<void> = Effect.ignore(stopWork(RIVAL.id));

export const isEdit = (name: CommandName | EditName): name is EditName => name in EDITS;

/** Strikes a command just before its effect number `at`, counted round the effects that it usually has. */
export type InjectedFault = { readonly at: number } & (
  | { readonly kind: 'crash' | 'tear' | 'interrupt' }
  /** Someone else acts at that moment, and may still be at it when the command goes on. */
  | { readonly kind: 'meanwhile'; readonly move: CommandName | EditName }
);

export interface ScenarioMove {
  readonly name: CommandName | EditName;
  readonly fault: InjectedFault | null;
}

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
}

const nameIn = <Name extends string>(table: Readonly<Record<Name, unknown>>): fc.Arbitrary<Name> =>
  fc.constantFrom(...(Object.keys(table) as Name[]));

/** Shrinks towards `usual`, and gives it `weight` times as often as the other. */
export const mostly = <A>(weight: number, usual: A, other: fc.Arbitrary<A>): fc.Arbitrary<A> =>
  fc.oneof({ withCrossShrink: true }, { weight, arbitrary: fc.constant(usual) }, { weight: 1, arbitrary: other });

const at = fc.nat(119);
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
});
