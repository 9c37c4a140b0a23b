import * as Cause from 'effect/Cause';
import * as Effect from 'effect/Effect';
import * as Exit from 'effect/Exit';
import * as Logger from 'effect/Logger';
import type { AssayError } from '../../core/errors.ts';
import { exitStatusOf, type Issue, issue } from '../../core/issue.ts';
import { Observer, type Progress } from '../../engine/progress.ts';
import { commandNamed } from './catalogue.ts';
import type { Reply } from './command.ts';
import { completionsCommand } from './completions.ts';
import { dispatch, type Program } from './dispatch.ts';
import type { Io } from './io.ts';
import { openTerminal } from './open-terminal.ts';
import { wantsJson } from './parse.ts';
import { explain, reportJson, reportText } from './report.ts';
import { route } from './route.ts';
import { openScreen } from './screen.ts';
import { Terminal } from './terminal.ts';

const SIGNAL_STATUS = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 } as const;
type Signal = keyof typeof SIGNAL_STATUS;

interface Ending {
  readonly exit: Exit.Exit<Reply, AssayError>;
  readonly signal: Signal | null;
}

/** Runs until the effect ends, finalizers included. A signal or an exception outside any fiber interrupts it. */
async function supervise(io: Io, effect: Effect.Effect<Reply, AssayError>): Promise<Ending> {
  const stop = new AbortController();
  let signal: Signal | null = null;
  let crash: Cause.Cause<never> | null = null;
  const listeners = new Map<string, (detail: unknown) => void>();
  for (const name of Object.keys(SIGNAL_STATUS) as Signal[]) {
    listeners.set(name, () => {
      signal ??= name;
      stop.abort();
    });
  }
  listeners.set('uncaughtException', (defect) => {
    crash ??= Cause.die(defect);
    stop.abort();
  });

  for (const [event, listener] of listeners) io.on(event, listener);
  // With nothing else to wait for, Node would exit 0 in the middle of the command.
  const keepAlive = setInterval(() => {}, 2 ** 30);
  const exit = await Effect.runPromiseExit(effect, { signal: stop.signal });
  clearInterval(keepAlive);
  for (const [event, listener] of listeners) io.off(event, listener);
  return { exit: crash ? Exit.failCause(crash) : exit, signal };
}

/** Even a command that shows no progress must say, for one, where it has kept a file. */
const printNotes = Effect.map(
  Terminal,
  ({ err }) =>
    (progress: Progress) =>
      progress.kind === 'note' ? err(progress.text) : Effect.void,
);

const failed = (issues: ReadonlyArray<Issue>): Reply => ({ data: {}, text: '', issues });

/** Runs the command line of `io`, such as Node's `process`. Gives the exit status once all output has been taken. */
export async function runCli<R>({ io, ...given }: Program<R> & { readonly io: Io }): Promise<number> {
  const program: Program<R> = { ...given, commands: [...given.commands, completionsCommand(() => program)] };
  const argv = io.argv.slice(2);
  const json = wantsJson(argv);
  const debug = Boolean(io.env.ASSAY_DEBUG);
  const screen = openScreen(io);
  const routed = route(program, argv);
  // Effect's own logger writes to stdout.
  const logger = Logger.map(Logger.stringLogger, screen.stderr.print);

  const { exit, signal } = await supervise(
    io,
    dispatch(program, routed).pipe(
      Effect.provideServiceEffect(Observer, printNotes),
      Effect.provideServiceEffect(Terminal, openTerminal(io, screen, json)),
      Effect.provide(Logger.replace(Logger.defaultLogger, logger)),
    ),
  );

  const called = commandNamed(program, routed.name);
  if (signal && called?.serves) {
    await screen.flushed();
    return SIGNAL_STATUS[signal];
  }

  let reply = Exit.getOrElse(exit, (cause) => {
    const issues = explain(cause, debug);
    if (!signal && issues.length > 0) return failed(issues);
    const hint = called?.interruptedHint ?? 'Run the same command again to go on.';
    return failed([issue('interrupted', signal ? `Stopped by ${signal}.` : 'Stopped.', hint), ...issues]);
  });
  const report = json ? reportJson : reportText;
  screen.status(null);
  try {
    report(screen, reply);
  } catch (defect) {
    reply = failed(explain(Cause.die(defect), debug));
    report(screen, reply);
  }
  const cutShort = await screen.flushed();
  if (cutShort) {
    const lost = issue('io_failed', `The output is incomplete: ${cutShort.message}.`, 'Check where it was sent.');
    reply = failed([lost]);
    reportText(screen, reply);
    await screen.flushed();
  }
  return signal && Exit.isFailure(exit) ? SIGNAL_STATUS[signal] : exitStatusOf(reply.issues ?? []);
}
