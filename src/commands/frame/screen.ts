import * as Effect from 'effect/Effect';
import { type AssayError, failure } from '../../core/errors.ts';
import { plain } from '../../core/text.ts';
import type { StatusLines, Style, TerminalService } from './terminal.ts';

interface OutputStream {
  readonly isTTY?: boolean;
  readonly columns?: number;
  readonly rows?: number;
  write(text: string, written: (error?: Error | null) => void): unknown;
  on(event: 'error', listener: () => void): unknown;
}

/** The part of Node's `process` that the command line uses. */
export interface Io {
  /** Node, the script, and then the user's words. */
  readonly argv: ReadonlyArray<string>;
  readonly execArgv: ReadonlyArray<string>;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly stdin: NodeJS.ReadableStream & { readonly isTTY?: boolean };
  readonly stdout: OutputStream;
  readonly stderr: OutputStream;
  cwd(): string;
  on(event: string, listener: (detail: unknown) => void): unknown;
  off(event: string, listener: (detail: unknown) => void): unknown;
}

const CODES: Readonly<Record<Style, readonly [on: number, off: number]>> = {
  bold: [1, 22],
  dim: [2, 22],
  red: [31, 39],
  green: [32, 39],
  yellow: [33, 39],
  cyan: [36, 39],
};

/** Styles travel as escapes that carry a random key, which tells them from any that came with an agent's text. */
const KEY = Math.floor(Math.random() * Number.MAX_SAFE_INTEGER);
const MARKS = new RegExp(`\x1b\\[${KEY};(\\d+)m`);

const paint: Channel['paint'] = (style, text) => CODES[style].map((code) => `\x1b[${KEY};${code}m`).join(text);

/** What may be written: plain text, and with `colour` the styles that `paint` gave it. */
const render = (text: string, colour: boolean): string =>
  text
    .split(MARKS)
    .map((piece, at) => (at % 2 === 0 ? plain(piece) : colour ? `\x1b[${piece}m` : ''))
    .join('');

const ERASE_LINE = '\r\x1b[2K';
const LINE_UP = '\x1b[A';

/** The terminal itself cuts the line at its edge, as only it knows how wide each character is. */
const unwrapped = (line: string): string => `\x1b[?7l${line}\x1b[?7h`;

/** As when `head` has read enough, or the terminal was closed. */
const isReaderGone = (error: NodeJS.ErrnoException): boolean =>
  ['EPIPE', 'ECONNRESET', 'EIO'].includes(error.code ?? '');

export interface Channel {
  readonly paint: (style: Style, text: string) => string;
  /** Writes the text as whole lines. */
  readonly print: (text: string) => void;
}

/** Stdout and stderr, with status lines kept below what is printed to either. */
export interface Screen {
  readonly stdout: Channel;
  readonly stderr: Channel;
  /** Writes to stdout exactly what it is given. */
  readonly verbatim: (text: string) => void;
  readonly live: boolean;
  readonly status: (lines: StatusLines) => void;
  readonly statusRows: () => number;
  /** Leaves a blank line, on stderr, if anything has been printed. */
  readonly separate: () => void;
  /** Removes the status and leaves the cursor after the question. */
  readonly ask: (question: string) => void;
  /** Resolves when all that was written has left the process, or never can: then with the error that cut stdout short. */
  readonly flushed: () => Promise<Error | null>;
}

export function openScreen(io: Io): Screen {
  const isTerminal = (output: OutputStream): boolean => output.isTTY === true && io.env.TERM !== 'dumb';
  const hasColour = (output: OutputStream): boolean => isTerminal(output) && !io.env.NO_COLOR;
  const live = isTerminal(io.stderr);
  const lastWrites = new Map<OutputStream, Promise<unknown>>();
  const closed = new Set<OutputStream>();
  let statusLines: ReadonlyArray<string> = [];
  let hasPrinted = false;
  let stdoutError: Error | null = null;

  // A reader that has gone away is no reason to stop the work.
  for (const output of [io.stdout, io.stderr]) output.on('error', () => closed.add(output));

  function write(output: OutputStream, text: string): void {
    if (closed.has(output)) return;
    const written = new Promise<void>((resolve) =>
      output.write(text, (error) => {
        if (output === io.stdout) stdoutError ??= error ?? null;
        resolve();
      }),
    );
    lastWrites.set(output, written);
  }

  // A line that has scrolled off the top can no longer be erased.
  const statusRows = (): number => Math.max(1, (io.stderr.rows || 24) - 1);

  function status(wanted: StatusLines): void {
    const lines = [wanted ?? []].flat().slice(0, statusRows());
    if (!live || lines.join('\n') === statusLines.join('\n')) return;
    const erased = ERASE_LINE + (LINE_UP + ERASE_LINE).repeat(Math.max(0, statusLines.length - 1));
    const shown = lines.map((line) => unwrapped(render(line, hasColour(io.stderr)).replace(/[\n\t]/g, ' ')));
    statusLines = lines;
    write(io.stderr, erased + shown.join('\n'));
  }

  const channel = (output: OutputStream): Channel => ({
    paint: (style, text) => (hasColour(output) ? paint(style, text) : text),
    print: (text) => {
      const kept = statusLines;
      const shown = render(text, hasColour(output));
      status(null);
      write(output, shown.endsWith('\n') ? shown : `${shown}\n`);
      hasPrinted = true;
      status(kept);
    },
  });

  return {
    stdout: channel(io.stdout),
    stderr: channel(io.stderr),
    verbatim: (text) => write(io.stdout, text),
    live,
    status,
    statusRows,
    separate: () => {
      if (hasPrinted) channel(io.stderr).print('');
    },
    ask: (question) => {
      status(null);
      write(io.stderr, render(question, hasColour(io.stderr)));
    },
    flushed: async () => {
      await Promise.all(lastWrites.values());
      return stdoutError && !isReaderGone(stdoutError) ? stdoutError : null;
    },
  };
}

/** Empty at the end of input. The terminal stays in its own line mode, so Ctrl-C is still a signal. */
const readLine = (input: NodeJS.ReadableStream): Effect.Effect<string> =>
  Effect.acquireUseRelease(
    Effect.promise(() => import('node:readline')).pipe(
      Effect.map(({ createInterface }) => createInterface({ input, terminal: false })),
    ),
    (lines) =>
      Effect.async<string>((resume) => {
        lines.once('line', (line) => resume(Effect.succeed(line)));
        for (const ending of ['close', 'error']) lines.on(ending, () => resume(Effect.succeed('')));
      }),
    (lines) => Effect.sync(() => lines.close()),
  );

export const openTerminal = (io: Io, screen: Screen, json: boolean): Effect.Effect<TerminalService, AssayError> =>
  Effect.try({
    try: () => io.cwd(),
    catch: () => failure('not_found', 'The current folder no longer exists.', 'Change to another with `cd`.'),
  }).pipe(
    Effect.map((cwd) => ({
      out: (text) => Effect.sync(() => (json ? screen.stderr : screen.stdout).print(text)),
      err: (text) => Effect.sync(() => screen.stderr.print(text)),
      status: (lines) => Effect.sync(() => screen.status(lines)),
      paint: screen.stdout.paint,
      paintErr: screen.stderr.paint,
      confirm: (question) =>
        Effect.gen(function* () {
          if (json || !io.stderr.isTTY || !io.stdin.isTTY) return false;
          screen.ask(`${question} [y/N] `);
          return /^y(es)?$/i.test((yield* readLine(io.stdin)).trim());
        }),
      // Node opens stdin when it is first asked for, which most commands never need.
      get wire() {
        return { input: io.stdin, send: screen.verbatim };
      },
      json,
      live: screen.live,
      get columns() {
        return io.stdout.columns || io.stderr.columns || 80;
      },
      get statusRows() {
        return screen.statusRows();
      },
      cwd,
      env: io.env,
      self: [...io.argv.slice(0, 1), ...io.execArgv, ...io.argv.slice(1, 2)],
    })),
  );
