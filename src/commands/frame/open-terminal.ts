import * as Effect from 'effect/Effect';
import { type AssayError, failure } from '../../core/errors.ts';
import type { Io } from './io.ts';
import type { Screen } from './screen.ts';
import type { TerminalService } from './terminal.ts';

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
