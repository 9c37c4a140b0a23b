import * as Arbitrary from 'effect/Arbitrary';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { NO_HEAD, readChain, seal } from '../../src/core/ledger/chain.ts';
import { checkInvariants } from '../../src/core/streams/audit.ts';
import { WORK_EVENTS, WORK_LEDGER } from '../../src/core/work/events.ts';
import { fold } from '../../src/core/work/evolve.ts';
import { damagedLedgers, scriptedLedger, validLedgers } from '../../src/testing/index.ts';
import { SCENARIOS } from '../golden/scenarios.ts';

const SEEDED = { seed: 1, numRuns: 60 };
const AT = '2030-01-01T09:00:00.000Z';

const textOf = (lines) => lines.map((line) => `${line}\n`).join('');
const read = (text, after = NO_HEAD) => readChain(WORK_LEDGER, 'events.jsonl', text, after);
const eventOf = (type) => Arbitrary.make(WORK_EVENTS[type].data).map((data) => ({ type, data }));

const histories = await Promise.all(Object.values(SCENARIOS).map(async (play) => (await play()).history()));
const lived = fc.constantFrom(...histories.map(({ text }) => text));
const invented = fc
  .tuple(eventOf('work_created'), fc.array(fc.oneof(...Object.keys(WORK_EVENTS).map(eventOf))))
  .map(([first, rest]) => textOf(seal(WORK_LEDGER, NO_HEAD, [first, ...rest], AT).lines));
const walked = validLedgers().map(({ text }) => text);
const ledgers = fc.oneof(walked, lived, invented);

const cuts = fc.array(fc.nat(), { maxLength: 6 });
function split(whole, places) {
  const ends = [...places.map((at) => at % (whole.length + 1)).sort((a, b) => a - b), whole.length];
  return ends.map((end, n) => whole.slice(ends[n - 1] ?? 0, end));
}

it('folds any split of a ledger to the same state, even if the state is stored between the parts', () => {
  const holds = (text, places) => {
    const { events } = read(text);
    const whole = fold(events);
    expect(whole).not.toBeNull();
    expect(split(events, places).reduce((work, part) => fold(part, structuredClone(work)), null)).toEqual(whole);
  };
  fc.assert(fc.property(ledgers, cuts, holds), SEEDED);
});

it('reads a ledger in any pieces as it reads the whole', () => {
  const holds = (text, places) => {
    let reading = read('');
    for (const piece of split(text, places)) {
      const more = read(reading.rest + piece, reading.head);
      reading = { ...more, events: [...reading.events, ...more.events] };
    }
    expect(reading).toEqual({ ...read(text), rest: '', damage: null });
  };
  fc.assert(fc.property(ledgers, cuts, holds), SEEDED);
});

it.each(Object.keys(WORK_EVENTS))('reads %s back as it was written', (type) => {
  const holds = (event) => {
    const { lines, head } = seal(WORK_LEDGER, NO_HEAD, [event], AT);
    expect(read(textOf(lines))).toEqual({ head, events: [{ ...event, seq: 1, at: AT }], rest: '', damage: null });
  };
  fc.assert(fc.property(eventOf(type), holds), { ...SEEDED, numRuns: 15 });
});

describe('a damaged ledger', () => {
  it.each([
    ['generated', damagedLedgers()],
    ['written by the engine', fc.oneof(...histories.map(({ text }) => damagedLedgers(text)))],
  ])('is blamed at the right line, for every kind of damage to one that was %s', (_, damaged) => {
    const kinds = new Set();
    const holds = ({ kind, text, original, code, invariant, line }) => {
      const { events, damage, rest } = read(text);
      const [violation] = checkInvariants(events);
      kinds.add(kind);
      expect([damage?.code ?? null, violation?.invariant ?? null]).toEqual([code, invariant]);
      expect(violation?.seq ?? events.length + 1).toBe(line);
      expect(rest !== '').toBe(kind === 'torn_tail');
      if (damage) expect(damage.message).toMatch(new RegExp(`: line ${line}\\b`));
      if (!violation) expect(events).toEqual(read(original).events.slice(0, line - 1));
    };
    fc.assert(fc.property(damaged, holds), { ...SEEDED, numRuns: 200 });
    expect(kinds.size).toBe(13);
  });

  it('is refused wherever in a line a bit is flipped, and the line before is blamed for a broken link', () => {
    const flipped = damagedLedgers(scriptedLedger({ until: 3 }).text).filter(({ kind }) => kind === 'flipped_bit');
    const holds = ({ text, line }) => read(text).damage.message.includes(`line ${line} is damaged`);
    fc.assert(fc.property(flipped, holds), { ...SEEDED, numRuns: 200 });
  });

  const lines = histories[0].text.trimEnd().split('\n');
  const withThird = (pattern, text) => lines.with(2, lines[2].replace(pattern, text));

  it('gives no event from the line that it calls damaged', () => {
    expect(read(textOf(withThird('"at":"2030', '"at":"2031'))).events).toHaveLength(2);
  });

  it('is not put down to a newer Assay when the next line shows that a type was changed', () => {
    expect(read(textOf(withThird('"type":"', '"type":"x'))).damage.code).toBe('ledger_corrupt');
  });
});
