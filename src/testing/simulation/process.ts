import * as Cause from 'effect/Cause';
import * as Deferred from 'effect/Deferred';
import * as Effect from 'effect/Effect';
import * as Exit from 'effect/Exit';
import * as Fiber from 'effect/Fiber';
import type { AssayError } from '../../core/errors.ts';
import type { Issue } from '../../core/issue.ts';
import { streamText } from '../../engine/ledger/history.ts';
import type { Program, Services } from '../../engine/program.ts';
import { DELIVERY_STREAMS } from '../../features/delivery/model/delivery.ts';
import { Forge } from '../../features/delivery/operations/services.ts';
import { Agent } from '../../services/agent.ts';
import { Artifacts } from '../../services/artifacts.ts';
import { Files } from '../../services/files.ts';
import { Git } from '../../services/git.ts';
import { Index } from '../../services/index.ts';
import { Ledger } from '../../services/ledger.ts';
import { Runner } from '../../services/runner.ts';
import type { Breach } from './checkers.ts';

/**
 * Runs before each effect. `half` does the part of that effect which a kill in its middle would leave done. An
 * outward one is a push, a write to the forge, or the record of either.
 */
type BeforeEffect = (half: Effect.Effect<unknown, AssayError>, isOutward: boolean) => Effect.Effect<void>;

const firstHalf = <A extends string | ReadonlyArray<string>>(whole: A): A => whole.slice(0, whole.length >> 1) as A;

/** Runs a program with a say before each thing that it does to the world. */
function interpose<A>(program: Program<A>, before: BeforeEffect): Program<A> {
  const effect =
    <Args extends unknown[], B, E>(
      act: (...args: Args) => Effect.Effect<B, E>,
      half: (...args: Args) => Effect.Effect<unknown, AssayError> = () => Effect.void,
      isOutward: (...args: Args) => boolean = () => false,
    ) =>
    (...args: Args): Effect.Effect<B, E> =>
      Effect.flatMap(
        before(
          Effect.suspend(() => half(...args)),
          isOutward(...args),
        ),
        () => act(...args),
      );
  // It arrives whole or not at all, and the kill takes the answer.
  const sent = <Args extends unknown[], B>(send: (...args: Args) => Effect.Effect<B, AssayError>): typeof send =>
    effect(send, send, () => true);

  return program.pipe(
    Effect.updateService(Agent, (agent) => ({ ...agent, run: effect(agent.run, agent.run) })),
    Effect.updateService(Runner, (runner) => ({ ...runner, run: effect(runner.run, runner.run) })),
    Effect.updateService(Artifacts, (artifacts) => ({ ...artifacts, put: effect(artifacts.put) })),
    Effect.updateService(Index, (index) => ({ ...index, put: effect(index.put) })),
    Effect.updateService(Files, (files) => ({
      ...files,
      write: effect(files.write),
      move: effect(files.move),
      remove: effect(files.remove),
    })),
    Effect.updateService(Ledger, (ledger) => ({
      ...ledger,
      replace: effect(ledger.replace),
      append: effect(
        ledger.append,
        (stream, _after, lines) =>
          Effect.flatMap(Effect.provideService(streamText(stream), Ledger, ledger), (text) =>
            ledger.replace(stream, text.slice(0, text.lastIndexOf('\n') + 1) + firstHalf(lines.join('\n'))),
          ),
        (stream) => stream.startsWith(`${DELIVERY_STREAMS.folder}/`),
      ),
    })),
    Effect.updateService(Git, (git) => ({
      ...git,
      setRef: effect(git.setRef),
      moveRef: effect(git.moveRef),
      setHead: effect(git.setHead),
      resetIndex: effect(git.resetIndex),
      restore: effect(git.restore, (checkout, tree, paths) => git.restore(checkout, tree, firstHalf(paths))),
      materialize: effect(git.materialize),
      addCheckout: effect(git.addCheckout),
      removeCheckout: effect(git.removeCheckout),
      push: sent(git.push),
    })),
    Effect.updateService(Forge, (forge) => ({
      ...forge,
      connect: (address) =>
        Effect.map(forge.connect(address), (client) => ({
          ...client,
          comment: sent(client.comment),
          openPull: sent(client.openPull),
          editPull: sent(client.editPull),
          reply: sent(client.reply),
          setStatus: sent(client.setStatus),
        })),
    })),
  );
}

export type StrikeKind = 'crash' | 'tear' | 'interrupt' | 'meanwhile';

interface Strike {
  readonly kind: StrikeKind;
  /** How many effects happen before it. */
  readonly after: number;
  /** Only outward effects count. They are too few among the rest for chance to find. */
  readonly outward?: boolean;
  /** What someone else does at that moment. */
  readonly meanwhile: Program<unknown>;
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
const asProcess = (
  program: Program<unknown>,
  strike: Strike | null,
  meanwhile: Effect.Effect<void>,
): Program<CommandEnding> =>
  Effect.gen(function* () {
    const signal = yield* Deferred.make<void>();
    let effects = 0;
    let dead = false;
    const run = interpose(program, (half, isOutward) =>
      Effect.suspend(() => {
        if (dead) return Effect.die(KILLED);
        if (strike?.outward && !isOutward) return Effect.void;
        if (effects++ !== strike?.after) return Effect.void;
        if (strike.kind === 'meanwhile') return meanwhile;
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
const breakdowns = (name: string, { defects, issues }: CommandEnding): ReadonlyArray<Breach> =>
  [...defects, ...issues.flatMap(({ code, message }) => (NEVER_EXPECTED.test(code) ? message : []))].map((trouble) => ({
    checker: 'convergence',
    message: `${name} broke down: ${trouble}`,
  }));

export interface Played {
  readonly breaches: ReadonlyArray<Breach>;
  /** What each command was, what struck it, and the codes that it ended with. */
  readonly steps: ReadonlyArray<{ name: string; struck: StrikeKind | null; codes: ReadonlyArray<string> }>;
  /** Of the work, where there is just one. */
  readonly ledger?: string;
}

/** Runs commands under strikes, and keeps the record of them. */
export class Operator {
  readonly breaches: Breach[] = [];
  readonly steps: Array<Played['steps'][number]> = [];
  readonly #others: Array<Fiber.RuntimeFiber<unknown, unknown>> = [];
  readonly othersDone: Effect.Effect<unknown> = Effect.suspend(() => Fiber.awaitAll(this.#others));

  /** `watched` goes around the command alone, and not around what others do meanwhile. */
  perform(
    name: string,
    program: Program<unknown>,
    strike: Strike | null,
    watched: <A>(program: Program<A>) => Program<A>,
  ): Program<CommandEnding> {
    return Effect.gen(this, function* () {
      // The other runs until it first has to wait, and from then on side by side with whoever it interrupted.
      const other = Effect.provide(strike?.meanwhile ?? Effect.void, yield* Effect.context<Services>());
      const meanwhile = Effect.forkDaemon(Effect.interruptible(other)).pipe(
        Effect.map((fiber) => this.#others.push(fiber)),
        Effect.zipRight(Effect.sleep(1)),
      );
      const ending = yield* watched(asProcess(program, strike, meanwhile));
      const codes = ending.issues.map(({ code }) => code);
      this.steps.push({ name, struck: ending.struck && strike ? strike.kind : null, codes });
      this.breaches.push(...breakdowns(name, ending));
      return ending;
    });
  }
}
