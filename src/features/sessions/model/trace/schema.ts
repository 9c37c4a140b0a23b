import * as Schema from 'effect/Schema';
import { Strings } from '../../../../core/primitives.ts';
import { HOOK_AGENTS } from '../../../../core/shell/tool-call.ts';
import { OBSERVATION_VERSION, type Observation, RATING_TARGETS, VIOLATION_CODES } from '../hook/observation.ts';

const Name = Schema.NullOr(Schema.String);

const Excerpt = Schema.Struct({
  hash: Schema.String,
  chars: Schema.Number,
  text: Schema.optional(Schema.String),
});

const ToolOutcome = Schema.Literal('succeeded', 'failed', 'unknown');

const Reach = Schema.Struct({ judges: Schema.Literal('tests', 'types', 'style', 'build'), whole: Schema.Boolean });

const Act = Schema.Union(
  Schema.Struct({ kind: Schema.Literal('inspected') }),
  Schema.Struct({
    kind: Schema.Literal('changed'),
    path: Schema.NullOr(Excerpt),
    needs_inspection: Schema.Boolean,
    needs_check: Schema.Boolean,
  }),
  Schema.Struct({
    kind: Schema.Literal('verified'),
    command: Excerpt,
    outcome: ToolOutcome,
    reach: Schema.optional(Reach),
  }),
);

const Violations = Schema.Array(
  Schema.Struct({ code: Schema.Literal(...VIOLATION_CODES), message: Schema.String, evidence: Strings }),
);

const Call = Schema.Struct({
  id: Name,
  tool: Schema.String,
  kind: Schema.Literal('shell', 'patch', 'write', 'read', 'other'),
  subject: Schema.NullOr(Excerpt),
});

const Sentiment = Schema.Literal('positive', 'negative');

const Rating = Schema.Struct({ outcome: Sentiment, target: Schema.Literal(...RATING_TARGETS), origin: Schema.String });

/** Its day names a file, so it must be a time and nothing else. */
const Instant = Schema.String.pipe(
  Schema.filter((at) => /^\d{4}-\d\d-\d\dT[\d:.]+Z$/.test(at) && !Number.isNaN(Date.parse(at))),
);

const ENVELOPE = {
  v: Schema.Literal(OBSERVATION_VERSION),
  id: Schema.String,
  at: Instant,
  agent: Schema.Literal(...HOOK_AGENTS, 'assay'),
  session_id: Schema.String,
  turn_id: Name,
  project: Name,
  cwd: Excerpt,
  raw: Schema.optional(Schema.Unknown),
};

const observed = <Type extends string, Fields extends Schema.Struct.Fields>(type: Type, fields: Fields) =>
  Schema.Struct({ type: Schema.Literal(type), ...ENVELOPE, ...fields });

/** The hook cannot load Schema, so its types are written by hand. */
export const StoredObservation = Schema.Union(
  observed('session_started', { source: Schema.String, model: Name }),
  observed('prompt_submitted', { prompt: Excerpt, inspected: Schema.Boolean }),
  observed('context_injected', {
    purpose: Schema.String,
    context: Excerpt,
    links: Schema.Array(Schema.Struct({ kind: Schema.String, id: Schema.String })),
    ratings: Schema.optional(Schema.Array(Rating)),
  }),
  observed('tool_requested', { call: Call }),
  observed('tool_denied', { call: Call, rule: Schema.String }),
  observed('tool_finished', {
    call: Call,
    outcome: ToolOutcome,
    exit_code: Schema.NullOr(Schema.Number),
    output: Excerpt,
    acts: Schema.Array(Act),
  }),
  observed('turn_audited', { answer: Excerpt, claims_success: Schema.Boolean, violations: Violations }),
  observed('violations_raised', { via: Schema.Literal('stop', 'prompt'), violations: Violations }),
  observed('feedback_given', { sentiment: Sentiment }),
  observed('turn_failed', { reason: Schema.String }),
  observed('session_ended', { reason: Schema.String }),
);

type Within<Narrow extends Wide, Wide> = Narrow;
type Stored = typeof StoredObservation.Type;

/** Compiles only while the schema and the hook's types allow the same values. */
export type Agreement = [Within<Stored, Observation>, Within<Observation, Stored>];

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
