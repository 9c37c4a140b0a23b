import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import type { AssayError } from '../../core/errors.ts';
import { writeOutput } from '../../engine/files.ts';
import type { Files } from '../../services/files.ts';
import { flag, type Reply } from '../frame/command.ts';
import { plainJson, Terminal } from '../frame/terminal.ts';

export const OUTPUT_FLAG = flag.parsed('FILE', 'Write to this file instead', (text) => text || null);

export const keptAs = (backup: string | null): string => (backup ? `\nWhat it held is kept as ${backup}` : '');

const keysIn = (json: string): ReadonlyArray<string> | null =>
  Either.getOrNull(Either.try(() => Object.keys(JSON.parse(json))));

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
    const isOurs = (old: string): boolean => isDeepStrictEqual(keysIn(old), Object.keys(data));
    const backup = yield* writeOutput(file, `${plainJson(data)}\n`, { isOurs, private: true });
    return { data: { file, total, ...(backup && { backup }) }, text: `Exported ${what} to ${file}${keptAs(backup)}` };
  });
