import { resolve } from 'node:path';
import * as Effect from 'effect/Effect';
import type { AssayError } from '../../core/errors.ts';
import { Files } from '../../services/files.ts';
import { flag, type Reply } from '../cli/command.ts';
import { plainJson } from '../cli/plain-json.ts';
import { Terminal } from '../cli/terminal.ts';

export const OUTPUT_FLAG = flag.parsed('FILE', 'Write to this file instead', (text) => text || null);

/** Prints the data as JSON, or writes it to `output` and says `what` went there. */
export const exported = (
  data: object,
  output: string | undefined,
  { what, total }: { readonly what: string; readonly total: number },
): Effect.Effect<Reply, AssayError, Terminal | Files> =>
  Effect.gen(function* () {
    const { json, cwd } = yield* Terminal;
    if (output === undefined) return { data, text: json ? '' : plainJson(data) };
    const file = resolve(cwd, output);
    yield* (yield* Files).write(file, `${plainJson(data)}\n`, { preserve: true, private: true });
    return { data: { file, total }, text: `Exported ${what} to ${file}` };
  });
