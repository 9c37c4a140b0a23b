import * as Schema from 'effect/Schema';
import { type EventOf, type LedgerFormat, ledgerFormat, v1 } from '../../../core/ledger/format.ts';
import type { ArtifactUse, StreamKind } from '../../../core/ledger/kind.ts';
import { Count, Hash, ObjectId } from '../../../core/primitives.ts';
import { ScoutRole } from '../../../core/spec/roles.ts';
import { Usage } from '../../../core/work/agent-outcome.ts';

/** What the operator makes of a scout's output. */
export const ScoutMark = Schema.Literal('accepted', 'rejected', 'raw');
export type ScoutMark = typeof ScoutMark.Type;

const Text = Schema.NullOr(Schema.String);

/** A turn that Assay ran itself. */
const Turn = Schema.Struct({ model: Text, log: Hash, usage: Usage });

const ADVICE_EVENTS = {
  scout_recorded: v1({
    work: Schema.String,
    run: Schema.String,
    role: ScoutRole,
    agent: Text,
    /** The files that it is about. */
    tree: ObjectId,
    prompt: Schema.NullOr(Hash),
    turn: Schema.NullOr(Turn),
    output: Schema.NullOr(Hash),
    /** Where a scout that is run by hand leaves its output, which need not be there yet. */
    file: Text,
    notes: Text,
  }),
  scout_marked: v1({ run: Schema.String, mark: ScoutMark, output: Schema.NullOr(Hash), notes: Text }),
  diagnosis_recorded: v1({
    work: Schema.String,
    /** The last pass that had finished, or 0. */
    after_pass: Count,
    agent: Schema.String,
    tree: ObjectId,
    prompt: Hash,
    turn: Turn,
    output: Hash,
  }),
} as const;

export type AdviceEvent = EventOf<typeof ADVICE_EVENTS>;

export type AdviceData<Type extends AdviceEvent['type']> = Extract<AdviceEvent, { type: Type }>['data'];

const FORMAT: LedgerFormat<AdviceEvent> = ledgerFormat(ADVICE_EVENTS, []);

function narrate({ type, data }: AdviceEvent): string {
  switch (type) {
    case 'scout_recorded':
      return `Recorded ${data.run}, a scout for ${data.role}.`;
    case 'scout_marked':
      return `Marked ${data.run} as ${data.mark}.`;
    case 'diagnosis_recorded':
      return `${data.turn.model ?? data.agent} gave a diagnosis after pass ${data.after_pass}.`;
  }
}

function artifacts({ type, data }: AdviceEvent): ReadonlyArray<ArtifactUse> {
  const hashes = type === 'scout_marked' ? [data.output] : [data.prompt, data.output, data.turn?.log];
  return hashes.flatMap((hash) => (hash ? [{ hash, secret: false }] : []));
}

/** One stream for each work, apart from its ledger, so that a scout needs neither the work's lock nor its gate. */
export const ADVICE_STREAMS: StreamKind<AdviceEvent> = {
  name: 'advice',
  folder: 'advice',
  catalogue: ADVICE_EVENTS,
  format: FORMAT,
  opens: ({ type, data }) => (type === 'scout_marked' ? null : data.work),
  narrate,
  artifacts,
  violations: () => [],
};
