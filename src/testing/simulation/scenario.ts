import fc from 'fast-check';
import { EXECUTORS, REVIEWERS } from './cast.ts';
import { COMMANDS, type CommandName, EDITS, type EditName, type Settings } from './moves.ts';

/** Strikes a command just before its effect number `at`, counted round the effects that it usually has. */
export type Fault = { readonly at: number } & (
  | { readonly kind: 'crash' | 'tear' | 'interrupt' }
  /** Someone else acts at that moment, and may still be at it when the command goes on. */
  | { readonly kind: 'meanwhile'; readonly move: CommandName | EditName }
);

export interface Move {
  readonly name: CommandName | EditName;
  readonly fault: Fault | null;
}

/** All that is left to chance in one simulation. Agents whose turns have run out are honest. */
export interface Scenario extends Settings {
  readonly executors: ReadonlyArray<keyof typeof EXECUTORS>;
  readonly reviewers: ReadonlyArray<keyof typeof REVIEWERS>;
  /** How each run of a check behaves, in order. */
  readonly checks: ReadonlyArray<'steady' | 'flakes' | 'hangs'>;
  /** The very first run fails before it reaches a test. */
  readonly falseStart: boolean;
  readonly moves: ReadonlyArray<Move>;
  /** Strikes the first archiving, which follows the merge whenever that comes. */
  readonly lastFault: Fault | null;
}

const nameIn = <Name extends string>(table: Readonly<Record<Name, unknown>>): fc.Arbitrary<Name> =>
  fc.constantFrom(...(Object.keys(table) as Name[]));

/** Shrinks towards `usual`, and gives it `weight` times as often as the other. */
export const mostly = <A>(weight: number, usual: A, other: fc.Arbitrary<A>): fc.Arbitrary<A> =>
  fc.oneof({ withCrossShrink: true }, { weight, arbitrary: fc.constant(usual) }, { weight: 1, arbitrary: other });

const at = fc.nat(119);
const anyMove = fc.oneof(nameIn(EDITS), nameIn(COMMANDS));
const fault: fc.Arbitrary<Fault | null> = mostly<Fault | null>(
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

const move = (name: fc.Arbitrary<Move['name']>): fc.Arbitrary<Move> => fc.record({ name, fault });
const detour = fc.array(move(anyMove), { minLength: 1, maxLength: 2 });

/** The usual way of a work, with detours, since moves in any order would seldom reach the gate. */
const moves: fc.Arbitrary<ReadonlyArray<Move>> = fc
  .tuple(
    mostly<Move[]>(4, [], fc.tuple(move(fc.constant('create')))),
    move(fc.constant('run')),
    mostly<Move[]>(1, [], detour),
    move(fc.constant('merge')),
    mostly<Move[]>(4, [], detour),
  )
  .map((parts) => parts.flat());

export const scenarios: fc.Arbitrary<Scenario> = fc.record({
  preset: mostly<Scenario['preset']>(2, 'work', fc.constantFrom('task', 'watchdog')),
  worktree: fc.boolean(),
  strategy: fc.constantFrom('merge', 'squash', 'ff'),
  limits: fc.record({
    max_iterations: mostly<number | undefined>(3, undefined, fc.integer({ min: 1, max: 2 })),
    max_tokens: mostly<number | undefined>(6, undefined, fc.integer({ min: 500, max: 3000 })),
    max_time_ms: mostly<number | undefined>(6, undefined, fc.integer({ min: 1000, max: 200_000 })),
    review_budget: mostly<number | undefined>(3, undefined, fc.nat(2)),
  }),
  executors: mostly<Scenario['executors']>(1, [], fc.array(nameIn(EXECUTORS), { minLength: 1, maxLength: 2 })),
  reviewers: mostly<Scenario['reviewers']>(2, [], fc.array(nameIn(REVIEWERS), { minLength: 1, maxLength: 2 })),
  checks: mostly<Scenario['checks']>(3, [], fc.array(fc.constantFrom('steady', 'flakes', 'hangs'), { maxLength: 5 })),
  falseStart: mostly(9, false, fc.constant(true)),
  moves,
  lastFault: mostly(1, null, fault),
});
