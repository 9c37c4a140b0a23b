import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import * as Queue from 'effect/Queue';
import { type AssayError, failure } from '../../core/errors.ts';
import { Project } from '../../services/project.ts';
import { type ProcessRequest, Runner, type RunResult } from '../../services/runner.ts';
import { type LineConsumer, startChild } from './child.ts';
import { type Environment, findExecutable } from './environment.ts';
import { linesOf } from './output.ts';
import { type ProcessTable, systemTable } from './process-table.ts';
import { Supervisor } from './supervisor.ts';

const cannotSupervise = (cause: unknown): AssayError =>
  failure(
    'io_failed',
    `Cannot supervise processes: ${cause instanceof Error ? cause.message : cause}.`,
    'Check that the temporary folder is writable, and the limits on processes, open files and memory.',
  );

const attempt = <A>(action: () => Promise<A>): Effect.Effect<A, AssayError> =>
  Effect.tryPromise({ try: action, catch: cannotSupervise });

const run = (supervisor: Supervisor, env: Environment, request: ProcessRequest): Effect.Effect<RunResult, AssayError> =>
  Effect.gen(function* () {
    const { onLine } = request;
    // `null` follows the last delivery.
    const deliveries = yield* Queue.unbounded<Effect.Effect<void> | null>();
    const consume: LineConsumer | null = onLine
      ? (text, next) => {
          const delivery = Effect.forEach(linesOf(text), (line) => onLine(line), { discard: true });
          deliveries.unsafeOffer(Effect.map(delivery, next));
        }
      : null;
    const child = yield* Effect.acquireRelease(
      attempt(() => startChild(supervisor, env, request, consume)),
      ({ stop, result }) =>
        Effect.promise(() => {
          stop();
          return Promise.allSettled([result]);
        }),
    );
    Promise.allSettled([child.result]).then(() => deliveries.unsafeOffer(null));
    for (let delivery = yield* deliveries.take; delivery; delivery = yield* deliveries.take) yield* delivery;
    return yield* attempt(() => child.result);
  }).pipe(Effect.scoped);

/** Runs real programs, with `env` as their environment. */
export const runnerLayer = (
  env: Environment,
  openTable: () => ProcessTable = systemTable,
): Layer.Layer<Runner, never, Project> =>
  Layer.effect(
    Runner,
    Effect.map(Project, ({ store }) => {
      // Opened at first use, since most commands run nothing.
      let opened: Supervisor | undefined;
      const supervisor = attempt(async () => (opened ??= await Supervisor.open(openTable(), store)));
      return {
        run: (request) => Effect.flatMap(supervisor, (open) => run(open, env, request)),
        which: (program, cwd) => Effect.promise(() => findExecutable(env, program, cwd)),
        reap: (owner) => Effect.flatMap(supervisor, (open) => attempt(() => open.reap(owner))),
      };
    }),
  );
