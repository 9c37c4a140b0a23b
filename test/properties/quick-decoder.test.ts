import * as Arbitrary from 'effect/Arbitrary';
import * as Either from 'effect/Either';
import * as Schema from 'effect/Schema';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Line, parseLine } from '../../src/core/ledger/chain.ts';
import { millisecondsOf } from '../../src/core/ledger/time.ts';
import { Count, Hash, TreeId } from '../../src/core/primitives.ts';
import { quickDecoder } from '../../src/core/quick-decoder.ts';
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

it.each([
  ['Hash', Hash],
  ['TreeId', TreeId],
  ['Count', Count],
])('the quick test of %s accepts what Schema does', (_, schema) => {
  const [quick, slow] = [quickDecoder(schema), Schema.decodeUnknownEither(schema)];
  const hex = fc.constantFrom(0, 39, 40, 41, 63, 64, 65).chain((n) => fc.hexaString({ minLength: n, maxLength: n }));
  const spoilt = fc
    .tuple(hex, fc.nat(64), fc.constantFrom('/', ':', '`', 'g', 'A', '\n', 'š'))
    .map(([text, at, letter]) => text.slice(0, at) + letter + text.slice(at + 1));
  const holds = (input) => {
    // Twice, since the last ID that passed is remembered.
    for (const _time of [1, 2]) expect(Either.isRight(quick(input))).toBe(Either.isRight(slow(input)));
  };
  const inputs = fc.oneof(hex, spoilt, fc.integer(), fc.double(), fc.constantFrom(...STRANGERS, 2 ** 53));
  fc.assert(fc.property(inputs, holds), { seed: 1, numRuns: 500 });
});

it('a line is read if Schema would read it', () => {
  const sound = { seq: 1, type: 'a', v: 1, at: '2030-01-01T09:00:00.000Z', prev: null, data: {} };
  const others = Object.keys(sound).flatMap((key) => STRANGERS.map((stranger) => ({ ...sound, [key]: stranger })));
  for (const text of [sound, ...others, ...STRANGERS].map((line) => JSON.stringify(line) ?? '')) {
    expect(parseLine(text)).toEqual(Either.getOrNull(Schema.decodeUnknownEither(Schema.parseJson(Line))(text)));
  }
});

it('a time is read as Date.parse reads it, sound or not', () => {
  const number = (most, digits) => fc.nat(most).map((n) => String(n).padStart(digits, '0'));
  const date = fc.constantFrom('2030-01-01', '2028-02-29', '2030-02-31', '2030-13-01', '1969-12-31', '0000-00-00');
  const holds = (day, hour, minute, second, ms) => {
    const at = `${day}T${hour}:${minute}:${second}.${ms}Z`;
    expect(millisecondsOf(at)).toBe(Date.parse(at));
  };
  const property = fc.property(date, number(25, 2), number(61, 2), number(61, 2), number(999, 3), holds);
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
