import * as Context from 'effect/Context';
import * as Effect from 'effect/Effect';
import type { AssayError } from '../../core/errors.ts';
import { streamText } from '../../engine/ledger/lines.ts';
import type { Program, Services } from '../../engine/program.ts';
import { Agent } from '../../services/agent.ts';
import { Artifacts } from '../../services/artifacts.ts';
import { Files } from '../../services/files.ts';
import { Git } from '../../services/git.ts';
import { Index } from '../../services/index.ts';
import { Ledger } from '../../services/ledger.ts';
import { Runner } from '../../services/runner.ts';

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
export const interpose = <A>(program: Program<A>, before: BeforeEffect): Program<A> =>
  Effect.mapInputContext(program, (context: Context.Context<Services>) => interposed(context, before));
