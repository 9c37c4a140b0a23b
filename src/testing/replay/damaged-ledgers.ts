import fc from 'fast-check';
import { checkInvariants } from '../../core/audit/invariants.ts';
import { errorOf, failure } from '../../core/errors.ts';
import { readChain, withLineFeeds } from '../../core/ledger/chain.ts';
import { WORK_LEDGER } from '../../core/work/events.ts';
import { DAMAGES, type Harm, type Sound, sitesOf } from './damages.ts';
import { textOf } from './scripted-ledger.ts';
import { shownAs, validLedgers } from './valid-ledgers.ts';

export interface DamagedLedger extends Harm {
  readonly kind: keyof typeof DAMAGES;
  /** The text before it was damaged. */
  readonly original: string;
}

const KINDS = Object.keys(DAMAGES) as ReadonlyArray<DamagedLedger['kind']>;

const linesOf = (text: string): ReadonlyArray<string> => text.split('\n').slice(0, -1);

/** With two faults in a ledger, there would be no saying which one a reader must report. */
function readSound(given: string): Sound {
  const text = withLineFeeds(given).replace(/^\uFEFF/, '');
  const { events, damage } = readChain(WORK_LEDGER, 'The given ledger', text);
  const [violation] = checkInvariants(events);
  const hint = 'Pass the text of a sound events.jsonl.';
  if (damage) throw errorOf([{ ...damage, hint }]);
  if (!events.length) throw failure('invalid_input', 'The given ledger holds no event.', hint);
  if (violation) throw failure('invalid_input', `The given ledger: line ${violation.seq}: ${violation.message}.`, hint);
  return { lines: linesOf(text), events };
}

/** Ledgers with one fault each: made from the text of a sound one of yours, or else from `validLedgers`. */
export function damagedLedgers(text?: string): fc.Arbitrary<DamagedLedger> {
  const sources: fc.Arbitrary<Sound> =
    text === undefined
      ? validLedgers().map((ledger) => ({ lines: linesOf(ledger.text), events: ledger.events }))
      : fc.constant(readSound(text));
  return fc
    .tuple(sources, fc.constantFrom(...KINDS), fc.nat(), fc.nat())
    .map(([sound, kind, place, roll]): DamagedLedger | null => {
      const sites = sitesOf(sound).filter(DAMAGES[kind].fits);
      const site = sites[place % sites.length];
      if (!site) return null;
      const harm = DAMAGES[kind].apply(site, roll);
      const words = `${kind} in a ledger of ${sound.lines.length} lines: ${harm.description}`;
      return shownAs({ kind, original: textOf(sound.lines), ...harm }, () => words);
    })
    .filter((damaged) => damaged !== null);
}
