import * as Arbitrary from 'effect/Arbitrary';
import * as Either from 'effect/Either';
import * as Schema from 'effect/Schema';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { quickDecoder } from '../../src/core/ledger/quick-decoder.ts';
import { STREAM_KINDS } from '../../src/library/features.ts';

const STRANGERS = [null, undefined, -1, 1.5, '', 'text', true, [], [null], {}];

/** Changes one place in a value, which the numbers pick. */
function disturbed(value, [pick, ...deeper]) {
  const stranger = STRANGERS[pick % STRANGERS.length];
  const entries = value && typeof value === 'object' ? Object.entries(value) : [];
  if (!entries.length) return stranger;
  const at = pick % entries.length;
  const [key, inner] = entries[at];
  if (Array.isArray(value)) return value.with(at, deeper.length ? disturbed(inner, deeper) : stranger);
  if (deeper.length) return { ...value, [key]: disturbed(inner, deeper) };
  const changes = [entries.toReversed(), entries.toSpliced(at, 1), [...entries, ['unknown', 1]]];
  return Object.fromEntries(changes[pick % changes.length]);
}

/** As text, so that the order of the fields counts. */
const outcome = Either.match({ onLeft: ({ message }) => message, onRight: (value) => JSON.stringify(value) });

it.each(STREAM_KINDS)('answers as Schema does for each event of a $name, sound or not', ({ catalogue }) => {
  for (const { data } of Object.values(catalogue)) {
    const [quick, slow] = [quickDecoder(data), Schema.decodeUnknownEither(data)];
    const places = fc.array(fc.array(fc.nat(), { minLength: 1, maxLength: 4 }), { minLength: 8, maxLength: 8 });
    const holds = (sound, paths) => {
      for (const input of [sound, ...paths.map((path) => disturbed(sound, path))]) {
        expect(outcome(quick(input))).toBe(outcome(slow(input)));
      }
    };
    fc.assert(fc.property(Arbitrary.make(data), places, holds), { seed: 1, numRuns: 4 });
  }
});
