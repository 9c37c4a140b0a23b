import { resolve } from 'node:path';
import * as Cause from 'effect/Cause';
import * as Effect from 'effect/Effect';
import * as Exit from 'effect/Exit';
import * as Layer from 'effect/Layer';
import * as Logger from 'effect/Logger';
import { type AssayError, headlineOf, issuesOf } from '../../core/errors.ts';
import { exitStatusOf, type Issue, issue } from '../../core/issue.ts';
import { plain } from '../../core/text.ts';
import type { Features } from '../../engine/feature.ts';
import { Observer, type Progress } from '../../engine/progress.ts';
import type { Files } from '../../services/files.ts';
import {
  arg,
  type Command,
  type CommandList,
  command,
  commandNamed,
  type Frame,
  PROGRAM,
  phrase,
  type Reply,
  ROOT_FLAGS,
  wordsAfter,
} from './command.ts';
import { helpFor } from './help.ts';
import { hasFlag, missingCommand, parse, type Route, route, unknownCommand, wantsJson, wordsIn } from './parse.ts';
import { type Channel, type Io, openScreen, openTerminal, type Screen } from './screen.ts';
import { plainJson, Terminal } from './terminal.ts';

export const completionsCommand = (list: () => CommandList): Command<never> =>
  command({
    name: 'completions',
    summary: 'Print a completion script for your shell',
    example: `source <(${PROGRAM} completions bash)`,
    standalone: true,
    args: { shell: arg.choice(['bash', 'zsh', 'fish'], 'One of bash, zsh and fish') },
    run: ({ shell }) =>
      Effect.gen(function* () {
        const { completionScript } = yield* Effect.promise(() => import('./completion-script.ts'));
        const script = yield* completionScript(list(), shell);
        return { data: { shell, script }, text: script };
      }),
  });

export interface CommandLine<R> extends CommandList<Command<NoInfer<R> | Frame>> {
  readonly version: string;
  /** The services, for `--project-root` made absolute, or `null` without it. Built only for a command that runs. */
  readonly layer: (projectRoot: string | null) => Layer.Layer<R, AssayError, Terminal>;
  /** The same for a folder that is no repository, where a command may run `anywhere`. */
  readonly unlocated?: (projectRoot: string | null) => Layer.Layer<R, AssayError, Terminal>;
  /** The disk alone, for what a command can do `outside` a project. */
  readonly files?: Layer.Layer<Files | Features>;
}

/** Answers one command line: with help, the version, a usage error, or the command's own reply. */
const dispatch = <R>(cli: CommandLine<R>, route: Route): Effect.Effect<Reply, AssayError, Terminal> =>
  Effect.gen(function* () {
    const { name, next, rest } = route;
    const found = commandNamed(cli, name);
    const expectsVerb = !found || (!Object.keys(found.args).length && wordsAfter(cli, name).length > 0);
    if (expectsVerb && next !== undefined) return yield* unknownCommand(cli, name, next, wordsIn(rest).slice(1));

    const help = (): Reply => {
      const text = helpFor(cli, name);
      return { data: { help: text }, text };
    };
    if (route.afterHelp || hasFlag(found?.flags ?? {}, rest, '--help', '-h')) return help();
    if (!found) {
      if (hasFlag({}, rest, '--version')) return { data: { version: cli.version }, text: cli.version };
      if (name || wordsIn(rest).length > 0) return yield* missingCommand(cli, name);
      yield* parse({ name, args: {}, flags: ROOT_FLAGS }, rest);
      return help();
    }

    const { projectRoot, json: _json, help: _help, ...input } = yield* parse(found, rest);
    const inSpan = Effect.withSpan(phrase(PROGRAM, name), { captureStackTrace: false });
    if (found.standalone) return yield* inSpan(Effect.scoped(found.run(input, projectRoot)));
    const { cwd } = yield* Terminal;
    const root = projectRoot === undefined ? null : resolve(cwd, projectRoot);
    const { unlocated } = cli;
    const first = found.anywhere === 'unlocated' && unlocated ? unlocated : cli.layer;
    const layer = Layer.catchAll(first(root), (error) =>
      found.anywhere && unlocated && error.code !== 'not_found' ? unlocated(root) : Layer.fail(error),
    ) as Layer.Layer<R, AssayError, Terminal>;
    const outside = (error: AssayError): Effect.Effect<Reply, AssayError, Terminal> =>
      found.outside && cli.files
        ? Effect.filterOrFail(
            Effect.provide(found.outside(input), cli.files),
            (reply) => reply !== null,
            () => error,
          )
        : Effect.fail(error);
    const answer = Effect.matchEffect(Layer.build(layer), {
      onFailure: outside,
      onSuccess: (services) => Effect.provide(inSpan(Effect.scoped(found.run(input))), services),
    });
    // The compiler cannot see that the scope and the layer leave only the terminal of a generic `R | Frame`.
    return yield* Effect.scoped(answer) as Effect.Effect<Reply, AssayError, Terminal>;
  });

/** With `debug`, a defect shows its stack. */
const explain = (cause: Cause.Cause<AssayError>, debug: boolean): Issue[] =>
  debug
    ? issuesOf(cause, (defect) => Cause.pretty(Cause.die(defect)), 'Please report it, with this trace.')
    : issuesOf(cause, headlineOf, 'Run the command again with ASSAY_DEBUG=1, and report the trace.');

const cleaned = ({ code, message, hint }: Issue): Issue => issue(code, plain(message), plain(hint));

function reportJson({ stdout }: Screen, { data, issues = [], warnings = [] }: Reply): void {
  const verdict = { ok: issues.length === 0, issues: issues.map(cleaned), warnings: warnings.map(cleaned) };
  // Once to lead the object, and again so that no data can overrule it.
  stdout.print(plainJson({ ...verdict, ...data, ...verdict }));
}

const indented = (text: string): string => text.replaceAll('\n', '\n  ');

function printIssue({ print, paint }: Channel, label: string, { code, message, hint }: Issue): void {
  print(`${label}${paint('dim', `[${code}]`)}: ${indented(message)}`);
  if (hint) print(`  ${paint('cyan', 'hint')}: ${indented(hint)}`);
}

function reportText({ stdout, stderr, separate }: Screen, reply: Reply): void {
  const { text, issues = [], digest = issues, warnings = [] } = reply;
  if (text) {
    separate();
    stdout.print(text);
  }
  if (warnings.length || digest.length) separate();
  for (const warning of warnings) printIssue(stderr, stderr.paint('yellow', 'warning'), warning);
  for (const problem of digest) printIssue(stderr, stderr.paint('red', 'error'), problem);
}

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
export async function runCli<R>({ io, ...given }: CommandLine<R> & { readonly io: Io }): Promise<number> {
  const cli: CommandLine<R> = { ...given, commands: [...given.commands, completionsCommand(() => cli)] };
  const argv = io.argv.slice(2);
  const json = wantsJson(argv);
  const debug = Boolean(io.env.ASSAY_DEBUG);
  const screen = openScreen(io);
  const routed = route(cli, argv);
  // Effect's own logger writes to stdout.
  const logger = Logger.map(Logger.stringLogger, screen.stderr.print);

  const { exit, signal } = await supervise(
    io,
    dispatch(cli, routed).pipe(
      Effect.provideServiceEffect(Observer, printNotes),
      Effect.provideServiceEffect(Terminal, openTerminal(io, screen, json)),
      Effect.provide(Logger.replace(Logger.defaultLogger, logger)),
    ),
  );

  const called = commandNamed(cli, routed.name);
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
