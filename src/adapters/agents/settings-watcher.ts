// Puts an agent's settings back as soon as they change, from a process of its own, which outlives a killed Assay.
import { spawn } from 'node:child_process';
import type * as Fs from 'node:fs';
import * as Effect from 'effect/Effect';
import type * as Scope from 'effect/Scope';
import type { KeptSetting } from '../../core/sandbox/policy.ts';

/** What took its place is set aside, and named in the result. It names nothing outside itself: the watcher runs its text. */
export function putBack(fs: typeof Fs, { path, target }: KeptSetting): ReadonlyArray<string> {
  const lines: string[] = [];
  for (let count = 1; ; count++) {
    const found = fs.lstatSync(path, { throwIfNoEntry: false });
    const aside = `${path}.set-aside${count > 1 ? `-${count}` : ''}`;
    try {
      if (found ? found.isSymbolicLink() && fs.readlinkSync(path) === target : target === null) return lines;
      if (found) {
        // The name is taken first, since the watcher of another turn may be doing the same.
        if (found.isDirectory()) fs.mkdirSync(aside);
        else fs.writeFileSync(aside, '', { flag: 'wx' });
        fs.renameSync(path, aside);
        lines.push(`a new ${path.split('/').at(-1)} was moved to ${aside}`);
      }
      if (target !== null) fs.symlinkSync(target, path);
      return lines;
    } catch (cause) {
      const { code } = cause as NodeJS.ErrnoException;
      // The user may have removed the whole folder since.
      if (code === 'ENOENT' && !found) return lines;
      if (code !== 'EEXIST' && code !== 'ENOENT') throw cause;
    }
  }
}

/** For a file system that tells of no changes, or a machine that is out of watches. */
const POLL_MS = 200;
/** The sandbox ends with Assay, but not in the same instant. */
const LINGER_MS = 1000;

/** Its input has a byte when the turn is over, and ends with none when Assay was killed. */
const WATCHER = `
const fs = require('node:fs');
const [record, settings] = JSON.parse(process.argv[1]);
const attempt = (act) => { try { act(); return true; } catch { return false; } };
const tell = (line) => process.stdout.write(line + '\\0');
const repair = () => settings.map((each) => attempt(() => (${putBack})(fs, each).forEach(tell))).every(Boolean);
for (const folder of new Set(settings.map(({ path }) => require('node:path').dirname(path))))
  attempt(() => fs.watch(folder, repair).on('error', () => {}));
setInterval(repair, ${POLL_MS});
process.stdout.on('error', () => {});
process.stdin.on('data', () => process.stdout.write('', () => process.exit()));
process.stdin.on('close', () => setTimeout(() => {
  if (repair()) attempt(() => fs.unlinkSync(record));
  process.exit();
}, ${LINGER_MS}));
tell('');`;

/** Watches until the scope closes, and then tells what it did. After a kill it removes `record`, which is then spent. */
export const watchSettings = (
  record: string,
  settings: ReadonlyArray<KeptSetting>,
  tell: (lines: ReadonlyArray<string>) => Effect.Effect<unknown>,
): Effect.Effect<void, never, Scope.Scope> =>
  Effect.gen(function* () {
    const { isReady } = yield* Effect.acquireRelease(
      Effect.sync(() => {
        const child = spawn(process.execPath, ['-e', WATCHER, JSON.stringify([record, settings])], {
          cwd: '/',
          env: {},
          detached: true,
          stdio: ['pipe', 'pipe', 'ignore'],
        });
        const said: string[] = [];
        const ended = new Promise((resolve) => child.on('close', resolve).on('error', resolve));
        const first = new Promise((resolve) => child.stdout.once('data', resolve));
        child.stdout.setEncoding('utf8').on('data', (text: string) => said.push(text));
        child.stdin.on('error', () => {});
        return { child, said, ended, isReady: Promise.race([first, ended]) };
      }),
      ({ child, said, ended }) =>
        Effect.gen(function* () {
          child.stdin.end('.');
          yield* Effect.promise(() => ended);
          yield* tell(said.join('').split('\0').filter(Boolean));
        }),
    );
    yield* Effect.promise(() => isReady);
  });
