import type { Io, Output } from './io.ts';
import { makePainter } from './paint.ts';
import type { Status, Style } from './terminal.ts';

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
  readonly status: (lines: Status) => void;
  readonly statusRows: () => number;
  /** Leaves a blank line, on stderr, if anything has been printed. */
  readonly separate: () => void;
  /** Removes the status and leaves the cursor after the question. */
  readonly ask: (question: string) => void;
  /** Resolves when all that was written has left the process, or never can: then with the error that cut stdout short. */
  readonly flushed: () => Promise<Error | null>;
}

export function openScreen(io: Io): Screen {
  const painter = makePainter();
  const isTerminal = (output: Output): boolean => output.isTTY === true && io.env.TERM !== 'dumb';
  const hasColour = (output: Output): boolean => isTerminal(output) && !io.env.NO_COLOR;
  const live = isTerminal(io.stderr);
  const lastWrites = new Map<Output, Promise<unknown>>();
  const closed = new Set<Output>();
  let statusLines: ReadonlyArray<string> = [];
  let hasPrinted = false;
  let stdoutError: Error | null = null;

  // A reader that has gone away is no reason to stop the work.
  for (const output of [io.stdout, io.stderr]) output.on('error', () => closed.add(output));

  function write(output: Output, text: string): void {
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

  function status(wanted: Status): void {
    const lines = [wanted ?? []].flat().slice(0, statusRows());
    if (!live || lines.join('\n') === statusLines.join('\n')) return;
    const erased = ERASE_LINE + (LINE_UP + ERASE_LINE).repeat(Math.max(0, statusLines.length - 1));
    const shown = lines.map((line) => unwrapped(painter.render(line, hasColour(io.stderr)).replace(/[\n\t]/g, ' ')));
    statusLines = lines;
    write(io.stderr, erased + shown.join('\n'));
  }

  const channel = (output: Output): Channel => ({
    paint: (style, text) => (hasColour(output) ? painter.paint(style, text) : text),
    print: (text) => {
      const kept = statusLines;
      const shown = painter.render(text, hasColour(output));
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
      write(io.stderr, painter.render(question, hasColour(io.stderr)));
    },
    flushed: async () => {
      await Promise.all(lastWrites.values());
      return stdoutError && !isReaderGone(stdoutError) ? stdoutError : null;
    },
  };
}
