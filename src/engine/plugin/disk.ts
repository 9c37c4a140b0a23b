import * as Effect from 'effect/Effect';
import { LIMITS } from '../../core/documents/limits.ts';
import { decodeSource, type Source } from '../../core/documents/source.ts';
import { failure } from '../../core/errors.ts';
import { said } from '../../core/text.ts';
import { Files } from '../../services/files.ts';
import { Runner } from '../../services/runner.ts';
import { orRefuse, type Program } from '../program.ts';

const onFile = (action: string, path: string, argv: ReadonlyArray<string>, stdin?: string): Program<string> =>
  Effect.gen(function* () {
    const { exitCode, output } = yield* (yield* Runner).run({
      argv: [...argv, path],
      cwd: '/',
      owner: 'plugin',
      stdin,
    });
    if (exitCode === 0) return output;
    return yield* failure(
      'io_failed',
      `Could not ${action} ${path}${said(output)}`,
      'Check the path and its permissions.',
    );
  });

export const followLink = (path: string): Program<string> =>
  Effect.gen(function* () {
    const [found] = yield* (yield* Files).inspect([path]);
    if (found?.kind !== 'link') return path;
    return (yield* onFile('follow the link', path, ['readlink', '-f'])).replace(/\n$/, '');
  });

/** A user's file with its byte order mark, so that the text gives back the same bytes. `null` if there is none. */
export const readExactly = (file: string): Program<Source | null> =>
  Effect.gen(function* () {
    const bytes = yield* (yield* Files).read(file, LIMITS.documentBytes);
    if (!bytes) return null;
    yield* orRefuse(decodeSource(file, bytes));
    return { file, text: new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes) };
  });

const REPLACE =
  'draft="$1.assay-$$"; cp -p "$1" "$draft" && cat >"$draft" && mv -f "$draft" "$1" || { rm -f "$draft"; exit 1; }';

/** Replaces a file in one step. Settings hold keys, and `Files.write` would not keep a private file private. */
export const replaceKeepingMode = (path: string, text: string): Program<void> =>
  Effect.asVoid(onFile('write', path, ['sh', '-c', REPLACE, 'sh'], text));
