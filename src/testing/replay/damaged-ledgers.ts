import fc from 'fast-check';
import { digest } from '../../core/digest.ts';
import { errorOf, failure } from '../../core/errors.ts';
import { readChain, withLineFeeds } from '../../core/ledger/chain.ts';
import type { Violation } from '../../core/ledger/format.ts';
import { checkInvariants } from '../../core/streams/audit.ts';
import { type RecordedWorkEvent, WORK_LEDGER, type WorkEventType } from '../../core/work/events.ts';
import { shownAs, textOf, validLedgers } from './valid-ledgers.ts';

export type DamageKind =
  | 'flipped_bit'
  | 'removed_line'
  | 'repeated_line'
  | 'swapped_lines'
  | 'torn_tail'
  | `unknown_${'type' | 'version'}`
  | 'malformed_data'
  | `forged_${'merge' | 'checks' | 'review' | 'repeat' | 'budget'}`;

/** A ledger with one thing wrong, and what a reader must make of it. */
export interface LedgerFault {
  readonly text: string;
  /** What was done, in a sentence. */
  readonly description: string;
  /** What `readLedger` reports. `null` for a torn tail, which is no damage, and for a forgery, which it cannot see. */
  readonly code: 'ledger_corrupt' | 'ledger_too_new' | null;
  /** For a forgery, the first thing that `checkInvariants` reports. */
  readonly invariant: Violation['invariant'] | null;
  /** The line to blame, counted from 1. */
  readonly line: number;
}

interface SoundLedger {
  readonly lines: ReadonlyArray<string>;
  readonly events: ReadonlyArray<RecordedWorkEvent>;
}

/** One line of a sound ledger. `index` counts from 0, so it is one less than `event.seq`. */
interface Site extends SoundLedger {
  readonly index: number;
  readonly line: string;
  readonly event: RecordedWorkEvent;
}

interface Damage {
  readonly fits: (site: Site) => boolean;
  /** `roll` is any natural number, and settles whatever else there is to choose. */
  readonly apply: (site: Site, roll: number) => LedgerFault;
}

const anywhere = (): boolean => true;
/** No later line vouches for the last one, so the chain alone cannot guard it. */
const vouchedFor = ({ index, lines }: Site): boolean => index < lines.length - 1;
const isOneOf =
  (...types: ReadonlyArray<WorkEventType>) =>
  ({ event }: Site): boolean =>
    types.includes(event.type);

const corrupt = (lines: ReadonlyArray<string>, line: number, description: string): LedgerFault => ({
  text: textOf(lines),
  description,
  code: 'ledger_corrupt',
  invariant: null,
  line,
});

/** Numbers and links the lines anew, as a forger would. */
function resealed(lines: ReadonlyArray<string>): ReadonlyArray<string> {
  let prev: string | null = null;
  return lines.map((text, index) => {
    const line = JSON.stringify({ ...JSON.parse(text), seq: index + 1, prev });
    prev = digest(line);
    return line;
  });
}

const rewritten = (line: string, fields: object): string => JSON.stringify({ ...JSON.parse(line), ...fields });

const forged = (
  lines: ReadonlyArray<string>,
  invariant: LedgerFault['invariant'],
  line: number,
  what: string,
): LedgerFault => ({
  text: textOf(resealed(lines)),
  description: `${what}, and the chain is sealed again.`,
  code: null,
  invariant,
  line,
});

const unreadable = (code: LedgerFault['code'], what: string, fields: (type: WorkEventType) => object): Damage => ({
  fits: anywhere,
  apply: ({ lines, line, index, event }) => ({
    ...forged(lines.with(index, rewritten(line, fields(event.type))), null, event.seq, `Line ${event.seq} has ${what}`),
    code,
  }),
});

/** Rewrites each event of a type before the merge. */
const unproven = (type: WorkEventType, data: object, what: string): Damage => ({
  // People may merge a pull request without evidence.
  fits: ({ event }) => event.type === 'work_merged' && !event.data.pull,
  apply: ({ lines, events, event }) => {
    const edited = lines.map((line, index) => {
      const each = events[index];
      return each?.type === type ? rewritten(line, { data: { ...each.data, ...data } }) : line;
    });
    return forged(edited, 'evidence', event.seq, what);
  },
});

const DAMAGES: Readonly<Record<DamageKind, Damage>> = {
  flipped_bit: {
    fits: vouchedFor,
    apply: ({ lines, line, index, event: { seq } }, roll) => {
      const column = roll % line.length;
      const flipped = line.slice(0, column) + String.fromCharCode(line.charCodeAt(column) ^ 1) + line.slice(column + 1);
      // A changed link looks the same as a change to the line that it names.
      const [start = 0, end = 0] = /"prev":\s*"([0-9a-f]+)"/d.exec(line)?.indices?.[1] ?? [];
      const blamed = column >= start && column < end ? seq - 1 : seq;
      return corrupt(lines.with(index, flipped), blamed, `A bit is flipped in line ${seq}, column ${column + 1}.`);
    },
  },
  removed_line: {
    fits: vouchedFor,
    apply: ({ lines, index, event: { seq } }) => corrupt(lines.toSpliced(index, 1), seq, `Line ${seq} is removed.`),
  },
  repeated_line: {
    fits: anywhere,
    apply: ({ lines, line, index, event: { seq } }) =>
      corrupt(lines.toSpliced(index, 0, line), seq + 1, `Line ${seq} is repeated.`),
  },
  swapped_lines: {
    fits: vouchedFor,
    apply: ({ lines, line, index, event: { seq } }, roll) => {
      const other = seq + (roll % (lines.length - seq));
      const swapped = lines.with(index, lines[other] ?? '').with(other, line);
      return corrupt(swapped, seq, `Lines ${seq} and ${other + 1} are swapped.`);
    },
  },
  torn_tail: {
    fits: anywhere,
    apply: ({ lines, line, index, event: { seq } }, roll) => {
      const characters = [...line];
      const kept = 1 + (roll % characters.length);
      const text = textOf(lines.slice(0, index)) + characters.slice(0, kept).join('');
      return {
        text,
        description: `It ends in line ${seq}, at column ${kept}.`,
        code: null,
        invariant: null,
        line: seq,
      };
    },
  },
  unknown_type: unreadable('ledger_too_new', 'an unknown type', () => ({ type: 'not_yet_invented' })),
  unknown_version: unreadable('ledger_too_new', 'a later version', (type) => ({ v: WORK_LEDGER.versionOf(type) + 1 })),
  malformed_data: unreadable('ledger_corrupt', 'no data', (type) => ({ v: WORK_LEDGER.versionOf(type), data: null })),
  forged_merge: {
    fits: ({ events, index }) => !events.slice(0, index + 1).some(({ type }) => type === 'work_merged'),
    apply: ({ lines, line, event: { seq } }) => {
      const data = { commit: digest(line).slice(0, 40), by: 'assay' };
      const merge = rewritten(line, { type: 'work_merged', v: WORK_LEDGER.versionOf('work_merged'), data });
      return forged([...lines.slice(0, seq), merge], 'evidence', seq + 1, `A merge replaces all after line ${seq}`);
    },
  },
  forged_checks: unproven('validation_recorded', { status: 'failed' }, 'Every validation has failed'),
  forged_review: unproven('review_recorded', { result: 'FIX_REQUIRED' }, 'Every review asks for fixes'),
  forged_repeat: {
    fits: isOneOf('work_created', 'run_started', 'run_ended', 'pass_finished', 'merge_started', 'work_merged'),
    apply: ({ lines, line, index, event: { seq, type } }) =>
      forged(lines.toSpliced(index, 0, line), 'once', seq + 1, `The ${type} of line ${seq} happens twice`),
  },
  forged_budget: {
    fits: ({ events, index }) => index === events.findIndex(({ type }) => type === 'pass_started'),
    apply: ({ lines, events, event: { seq } }) => {
      const index = events.findLastIndex((each) => each.type === 'run_started' && each.seq < seq);
      const started = rewritten(lines[index] ?? '', { data: { options: { goal: 'complete', max_iterations: 0 } } });
      return forged(lines.with(index, started), 'budget', seq, `The run of line ${index + 1} is allowed no pass`);
    },
  },
};

const sitesOf = (sound: SoundLedger): ReadonlyArray<Site> =>
  sound.events.map((event, index) => ({ ...sound, index, event, line: sound.lines[index] ?? '' }));

export interface DamagedLedger extends LedgerFault {
  readonly kind: DamageKind;
  /** The text before it was damaged. */
  readonly original: string;
}

const KINDS = Object.keys(DAMAGES) as ReadonlyArray<DamageKind>;

const linesOf = (text: string): ReadonlyArray<string> => text.split('\n').slice(0, -1);

/** With two faults in a ledger, there would be no saying which one a reader must report. */
function readSound(given: string): SoundLedger {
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
  const sources: fc.Arbitrary<SoundLedger> =
    text === undefined
      ? validLedgers().map((ledger) => ({ lines: linesOf(ledger.text), events: ledger.events }))
      : fc.constant(readSound(text));
  return fc
    .tuple(sources, fc.constantFrom(...KINDS), fc.nat(), fc.nat())
    .map(([sound, kind, place, roll]): DamagedLedger | null => {
      const sites = sitesOf(sound).filter(DAMAGES[kind].fits);
      const site = sites[place % sites.length];
      if (!site) return null;
      const fault = DAMAGES[kind].apply(site, roll);
      const words = `${kind} in a ledger of ${sound.lines.length} lines: ${fault.description}`;
      return shownAs({ kind, original: textOf(sound.lines), ...fault }, () => words);
    })
    .filter((damaged) => damaged !== null);
}
