import * as Schema from 'effect/Schema';
import { OBSERVATION_VERSION, type Observation } from '../hook/observation.ts';
import { StoredObservation } from '../hook/schema.ts';

/** A line of a segment, or a file of the spool. */
export type StoredRecord = { readonly text: string; readonly line: number } & (
  | { readonly observation: Observation }
  | { readonly observation: null; readonly fault: string }
);

// Not a decoder, which would drop the fields that a later release adds, and a rewrite would lose them.
const isObservation = Schema.is(StoredObservation);

const isNewer = Schema.is(Schema.Struct({ v: Schema.Number.pipe(Schema.greaterThan(OBSERVATION_VERSION)) }));

export function readRecord(text: string, line = 1): StoredRecord {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    return { text, line, observation: null, fault: 'is not JSON' };
  }
  if (isObservation(value)) return { text, line, observation: value };
  return { text, line, observation: null, fault: isNewer(value) ? 'is from a newer Assay' : 'is not an observation' };
}

export const readSegment = (text: string): StoredRecord[] =>
  text.split('\n').flatMap((line, at) => (line.trim() ? [readRecord(line, at + 1)] : []));

export const asLines = (lines: Iterable<string>): string => `${[...lines].join('\n')}\n`;

/** Oldest first, and each once: a drain that is under way, or was killed, has some in two places. */
export function observationsIn(records: ReadonlyArray<StoredRecord>): Observation[] {
  const byId = new Map<string, Observation>();
  for (const { observation } of records) if (observation) byId.set(observation.id, observation);
  return [...byId.values()].sort((a, b) => (a.id < b.id ? -1 : 1));
}
