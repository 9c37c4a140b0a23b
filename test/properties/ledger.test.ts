import * as Arbitrary from 'effect/Arbitrary';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { NO_HEAD, readChain, seal } from '../../src/core/ledger/chain.ts';
import { WORK_EVENTS, WORK_LEDGER } from '../../src/core/work/events.ts';
import { fold } from '../../src/core/work/evolve.ts';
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
const ledgers = fc.oneof({ arbitrary: lived, weight: 3 }, invented);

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
  const linesOf = (text) => text.trimEnd().split('\n');
  const blamed = (lines) => Number(/line (\d+)/.exec(read(textOf(lines)).damage?.message)?.[1]);

  /** No later line vouches for the last one, so the chain alone cannot guard it. */
  const places = fc.tuple(lived.map(linesOf), fc.nat()).map(([lines, at]) => ({ lines, at: at % (lines.length - 1) }));

  it('is refused at a removed line', () => {
    const holds = ({ lines, at }) => blamed(lines.toSpliced(at, 1)) === at + 1;
    fc.assert(fc.property(places, holds), SEEDED);
  });

  it('is refused at a repeated line', () => {
    const holds = ({ lines, at }) => blamed(lines.toSpliced(at, 0, lines[at])) === at + 2;
    fc.assert(fc.property(places, holds), SEEDED);
  });

  it('is refused at the first of two swapped lines', () => {
    const holds = ({ lines, at }, distance) => {
      const other = at + 1 + (distance % (lines.length - at - 1));
      return blamed(lines.with(at, lines[other]).with(other, lines[at])) === at + 1;
    };
    fc.assert(fc.property(places, fc.nat(), holds), SEEDED);
  });

  it('is refused at a line with one character changed, or at the line before if the link to it broke', () => {
    const holds = ({ lines, at }, place, character) => {
      const line = lines[at];
      const column = place % line.length;
      fc.pre(line[column] !== character);
      const link = /"prev":"([0-9a-f]+)"/d.exec(line)?.indices[1];
      const inLink = link && column >= link[0] && column < link[1];
      const changed = line.slice(0, column) + character + line.slice(column + 1);
      expect(inLink ? [at, at + 1] : [at + 1]).toContain(blamed(lines.with(at, changed)));
    };
    fc.assert(fc.property(places, fc.nat(), fc.constantFrom(...'07ax" }\n'), holds), { ...SEEDED, numRuns: 200 });
  });

  it('loses only its last line when cut short', () => {
    const holds = (text, place) => {
      const kept = text.slice(0, place % text.length);
      const { events, damage, rest } = read(kept);
      expect([damage, events.length, rest]).toEqual([null, kept.split('\n').length - 1, kept.split('\n').at(-1)]);
    };
    fc.assert(fc.property(lived, fc.nat(), holds), SEEDED);
  });

  const lines = linesOf(histories[0].text);
  const withThird = (pattern, text) => lines.with(2, lines[2].replace(pattern, text));

  it('gives no event from the line that it calls damaged', () => {
    expect(read(textOf(withThird('"at":"2030', '"at":"2031'))).events).toHaveLength(2);
  });

  it('is not put down to a newer Assay when the next line shows that a type was changed', () => {
    expect(read(textOf(withThird('"type":"', '"type":"x'))).damage.code).toBe('ledger_corrupt');
  });
});
