import * as Cause from 'effect/Cause';
import * as Context from 'effect/Context';
import * as Deferred from 'effect/Deferred';
import * as Effect from 'effect/Effect';
import * as Exit from 'effect/Exit';
import type { AssayError } from '../../core/errors.ts';
import type { Issue } from '../../core/issue.ts';
import { streamText } from '../../engine/ledger/history.ts';
import type { Program, Services } from '../../engine/program.ts';
import { Agent } from '../../services/agent.ts';
import { Artifacts } from '../../services/artifacts.ts';
import { Files } from '../../services/files.ts';
import { Git } from '../../services/git.ts';
import { Index } from '../../services/index.ts';
import { Ledger } from '../../services/ledger.ts';
import { Runner } from '../../services/runner.ts';
import type { Breach } from './checkers.ts';

/** Runs before each effect. `half` does the part of that effect which a kill in its middle would leave done. */
type BeforeEffect = (half: Effect.Effect<unknown, AssayError>) => Effect.Effect<void>;

const firstHalf = <A extends string | ReadonlyArray<string>>(whole: A): A => whole.slice(0, whole.length >> 1) as A;

function interposed(context: Context.Context<Services>, before: BeforeEffect): Context.Context<Services> {
  const effect =
    <Args extends unknown[], A, E>(
      act: (...args: Args) => Effect.Effect<A, E>,
      half: (...args: Args) => Effect.Effect<unknown, AssayError> = () => Effect.void,
    ) =>
    (...args: Args): Effect.Effect<A, E> =>
      Effect.flatMap(before(Effect.suspend(() => half(...args))), () => act(...args));

  const [agent, artifacts] = [Context.get(context, Agent), Context.get(context, Artifacts)];
  const [files, git] = [Context.get(context, Files), Context.get(context, Git)];
  const [index, ledger, runner] = [
    Context.get(context, Index),
    Context.get(context, Ledger),
    Context.get(context, Runner),
  ];
  return context.pipe(
    Context.add(Agent, { ...agent, run: effect(agent.run, agent.run) }),
    Context.add(Runner, { ...runner, run: effect(runner.run, runner.run) }),
    Context.add(Artifacts, { ...artifacts, put: effect(artifacts.put) }),
    Context.add(Index, { ...index, put: effect(index.put) }),
    Context.add(Files, {
      ...files,
      write: effect(files.write),
      move: effect(files.move),
      remove: effect(files.remove),
    }),
    Context.add(Ledger, {
      ...ledger,
      replace: effect(ledger.replace),
      append: effect(ledger.append, (stream, _after, lines) =>
        Effect.flatMap(Effect.provideService(streamText(stream), Ledger, ledger), (text) =>
          ledger.replace(stream, text.slice(0, text.lastIndexOf('\n') + 1) + firstHalf(lines.join('\n'))),
        ),
      ),
    }),
    Context.add(Git, {
      ...git,
      setRef: effect(git.setRef),
      moveRef: effect(git.moveRef),
      setHead: effect(git.setHead),
      resetIndex: effect(git.resetIndex),
      restore: effect(git.restore, (checkout, tree, paths) => git.restore(checkout, tree, firstHalf(paths))),
      materialize: effect(git.materialize),
      addCheckout: effect(git.addCheckout),
      removeCheckout: effect(git.removeCheckout),
    }),
  );
}

/** Runs a program with a say before each thing that it does to the world. */
const interpose = <A>(program: Program<A>, before: BeforeEffect): Program<A> =>
  Effect.mapInputContext(program, (context: Context.Context<Services>) => interposed(context, before));

export type StrikeKind = 'crash' | 'tear' | 'interrupt' | 'meanwhile';

interface Strike {
  readonly kind: StrikeKind;
  /** How many effects happen before it. */
  readonly after: number;
  /** What goes on at that moment. */
  readonly meanwhile: Effect.Effect<void>;
}

export interface CommandEnding {
  /** The strike came before the program's end. */
  readonly struck: boolean;
  readonly issues: ReadonlyArray<Issue>;
  readonly defects: ReadonlyArray<unknown>;
}

const KILLED = Symbol('killed');

const issuesIn = (result: unknown): ReadonlyArray<Issue> =>
  (result as { readonly issues?: ReadonlyArray<Issue> } | undefined)?.issues ?? [];

/** Runs a program as a process of its own. Once it is killed it has no further effect, not even from a finalizer. */
export const asProcess = (program: Program<unknown>, strike: Strike | null): Program<CommandEnding> =>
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
export const breakdowns = (name: string, { defects, issues }: CommandEnding): ReadonlyArray<Breach> =>
  [...defects, ...issues.flatMap(({ code, message }) => (NEVER_EXPECTED.test(code) ? message : []))].map((trouble) => ({
    checker: 'convergence',
    message: `${name} broke down: ${trouble}`,
  }));
