// The hook cannot load Schema, and so imports only types from here.

import * as Schema from 'effect/Schema';
import { Strings } from '../../../../core/primitives.ts';
import { HOOK_AGENTS } from '../../../../core/shell/tool-call.ts';
import { OBSERVATION_VERSION, RATING_TARGETS, VIOLATION_CODES } from './observation.ts';

const Name = Schema.NullOr(Schema.String);

/** What is kept of a text. `text` is redacted and may be cut; it is absent where the privacy settings forbid it. */
const Excerpt = Schema.Struct({
  /** Keyed, so that equal texts can be matched and short ones cannot be guessed. */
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

/** Of the workflow. `evidence` has the IDs of the observations that show one. */
const Violations = Schema.Array(
  Schema.Struct({ code: Schema.Literal(...VIOLATION_CODES), message: Schema.String, evidence: Strings }),
);

const Call = Schema.Struct({
  /** The agent's `tool_use_id`. */
  id: Name,
  tool: Schema.String,
  kind: Schema.Literal('shell', 'patch', 'write', 'read', 'other'),
  /** The command, or the paths, one to a line. */
  subject: Schema.NullOr(Excerpt),
});

const Sentiment = Schema.Literal('positive', 'negative');

/** `origin` is the turn whose prompt said so, the work that was merged, or the injection itself if it was rated by hand. */
const Rating = Schema.Struct({ outcome: Sentiment, target: Schema.Literal(...RATING_TARGETS), origin: Schema.String });

/** Its day names a file, so it must be a time and nothing else. */
const Instant = Schema.String.pipe(
  Schema.filter((at) => /^\d{4}-\d\d-\d\dT[\d:.]+Z$/.test(at) && !Number.isNaN(Date.parse(at))),
);

export const ENVELOPE = {
  v: Schema.Literal(OBSERVATION_VERSION),
  /** Unique, and sorts by time. */
  id: Schema.String,
  at: Instant,
  /** `assay` for what a run gave to its executor, whose hooks record nothing. */
  agent: Schema.Literal(...HOOK_AGENTS, 'assay'),
  session_id: Schema.String,
  /** `null` between turns, and from an agent that does not say. */
  turn_id: Name,
  /** The repository's key, as under `projects/`. `null` outside a repository. */
  project: Name,
  cwd: Excerpt,
  /** The redacted payload, if `raw_payloads` is on. */
  raw: Schema.optional(Schema.Unknown),
};

const observed = <Type extends string, Fields extends Schema.Struct.Fields>(type: Type, fields: Fields) =>
  Schema.Struct({ type: Schema.Literal(type), ...ENVELOPE, ...fields });

export const StoredObservation = Schema.Union(
  observed('session_started', { source: Schema.String, model: Name }),
  // `inspected`: the session had read something before this turn.
  observed('prompt_submitted', { prompt: Excerpt, inspected: Schema.Boolean }),
  observed('context_injected', {
    purpose: Schema.String,
    context: Excerpt,
    links: Schema.Array(Schema.Struct({ kind: Schema.String, id: Schema.String })),
    /** Added afterwards. */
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
  // At each Stop. A turn whose Stop was blocked goes on, and is audited again.
  observed('turn_audited', { answer: Excerpt, claims_success: Schema.Boolean, violations: Violations }),
  // The agent was told. `prompt`: at the start of this turn, about the turn before.
  observed('violations_raised', { via: Schema.Literal('stop', 'prompt'), violations: Violations }),
  // What this turn's prompt says of the turn before.
  observed('feedback_given', { sentiment: Sentiment }),
  observed('turn_failed', { reason: Schema.String }),
  observed('session_ended', { reason: Schema.String }),
);
