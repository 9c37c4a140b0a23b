import * as Cause from 'effect/Cause';
import * as Deferred from 'effect/Deferred';
import * as Effect from 'effect/Effect';
import * as Exit from 'effect/Exit';
import type { Issue } from '../../core/issue.ts';
import type { Program } from '../../engine/program.ts';
import type { Breach } from './checkers.ts';
import { interpose } from './interposition.ts';

interface Strike {
  readonly kind: 'crash' | 'tear' | 'interrupt' | 'meanwhile';
  /** How many effects happen before it. */
  readonly after: number;
  /** What goes on at that moment. */
  readonly meanwhile: Effect.Effect<void>;
}

export interface Ending {
  /** The strike came before the program's end. */
  readonly struck: boolean;
  readonly issues: ReadonlyArray<Issue>;
  readonly defects: ReadonlyArray<unknown>;
}

const KILLED = Symbol('killed');

const issuesIn = (result: unknown): ReadonlyArray<Issue> =>
  (result as { readonly issues?: ReadonlyArray<Issue> } | undefined)?.issues ?? [];

/** Runs a program as a process of its own. Once it is killed it has no further effect, not even from a finalizer. */
export const asProcess = (program: Program<unknown>, strike: Strike | null): Program<Ending> =>
  Effect.gen(function* () {
    const signal = yield* Deferred.make<void>();
    let effects = 0;
    let dead = false;
    const run = interpose(program, (half) =>
      Effect.suspend(() => {
        if (dead) return Effect.die(KILLED);
        if (effects++ !== strike?.after) return Effect.void;
        if (strike.kind === 'meanwhile') return strike.meanwhile;
        if (strike.kind === 'interrupt') return Effect.zipRight(Deferred.succeed(signal, undefined), Effect.sleep(1));
        dead = true;
        return Effect.zipRight(strike.kind === 'tear' ? Effect.ignore(half) : Effect.void, Effect.die(KILLED));
      }),
    );
    const exit = yield* Effect.exit(strike?.kind === 'interrupt' ? Effect.raceFirst(run, Deferred.await(signal)) : run);
    const cause = Exit.isFailure(exit) ? exit.cause : Cause.empty;
    return {
      struck: strike !== null && effects > strike.after,
      issues: Exit.isSuccess(exit) ? issuesIn(exit.value) : [...Cause.failures(cause)].flatMap(issuesIn),
      // Effect turns a refusal into a defect if the kill comes while it is being cleaned up after.
      defects: [...Cause.defects(cause)].filter((defect) => defect !== KILLED && !(dead && issuesIn(defect).length)),
    };
  });

const NEVER_EXPECTED = /^(git_|io_|internal_|ledger_)/;

/** A command may be refused, but no fault of the simulation's gives it cause to break down. */
export const breakdowns = (name: string, { defects, issues }: Ending): ReadonlyArray<Breach> =>
  [...defects, ...issues.flatMap(({ code, message }) => (NEVER_EXPECTED.test(code) ? message : []))].map((trouble) => ({
    checker: 'convergence',
    message: `${name} broke down: ${trouble}`,
  }));
