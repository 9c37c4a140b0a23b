import * as Effect from 'effect/Effect';
import { type AssayError, failure } from '../../core/errors.ts';

const isName = (part: string): boolean => !['', '.', '..'].includes(part) && !part.includes('\0');

/** A stream's name becomes a path, which must stay inside the store. */
export const checkStreamName = (stream: string): Effect.Effect<void, AssayError> =>
  stream.split('/').every(isName)
    ? Effect.void
    : Effect.fail(
        failure('invalid_input', `${JSON.stringify(stream)} cannot name a ledger.`, 'Use an ID such as fix-parser.'),
      );

export const textOfLines = (lines: ReadonlyArray<string>): Effect.Effect<string> =>
  lines.some((line) => line.includes('\n'))
    ? Effect.dieMessage('A ledger line cannot hold a line feed.')
    : Effect.succeed(lines.map((line) => `${line}\n`).join(''));

export const headMoved = (location: string): AssayError =>
  failure(
    'ledger_tampered',
    `The ledger ${location} changed after Assay read it.`,
    'Run `assay ledger verify`. If the ledger is sound, run the command again.',
  );
