import * as Schema from 'effect/Schema';
import { inAnyDossier } from '../../../core/dossier/paths.ts';
import { type EventOf, type LedgerFormat, ledgerFormat, type Recorded, v1 } from '../../../core/ledger/format.ts';
import type { ArtifactUse, StreamKind } from '../../../core/ledger/kind.ts';
import { OWN_SETTINGS } from '../../../core/places.ts';
import { Count, Hash, ObjectId } from '../../../core/primitives.ts';
import { ScoutRole } from '../../../core/spec/roles.ts';
import type { WorkSpec } from '../../../core/spec/work-spec.ts';
import { isWithin, joinPath } from '../../../core/tree.ts';
import { Usage } from '../../../core/work/agent-outcome.ts';
import type { Work } from '../../../core/work/state.ts';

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

type AdviceEvents = ReadonlyArray<Recorded<AdviceEvent>>;

export type Scout = AdviceData<'scout_recorded'> & {
  readonly mark: ScoutMark;
  readonly createdAt: string;
  readonly updatedAt: string;
};

export type ScoutStatus = ScoutMark | 'stale';

/** Oldest first. */
export function scoutsIn(events: AdviceEvents): ReadonlyArray<Scout> {
  const scouts = new Map<string, Scout>();
  for (const { type, data, at } of events) {
    if (type === 'scout_recorded') scouts.set(data.run, { ...data, mark: 'raw', createdAt: at, updatedAt: at });
    if (type !== 'scout_marked') continue;
    const scout = scouts.get(data.run);
    if (scout) scouts.set(data.run, { ...scout, ...data, notes: data.notes ?? scout.notes, updatedAt: at });
  }
  return [...scouts.values()];
}

export const nextRunId = (events: AdviceEvents): string =>
  `run-${String(scoutsIn(events).length + 1).padStart(4, '0')}`;

/** Whether a change to a path makes findings stale. Assay's own files do not, nor do the work's inputs. */
export const outdates = ({ directory, handed }: WorkSpec, path: string): boolean =>
  !inAnyDossier(directory, path) &&
  !handed.includes(path) &&
  !OWN_SETTINGS.some((name) => isWithin(path, joinPath(directory, name)));

export const statusOfScout = ({ mark }: Scout, fresh: boolean): ScoutStatus =>
  fresh || mark === 'rejected' ? mark : 'stale';

export const lastFinishedPass = ({ lastPass }: Work): number => lastPass?.pass ?? 0;

/** The latest diagnosis, unless a pass has finished since. */
export const pendingDiagnosis = (work: Work, events: AdviceEvents): AdviceData<'diagnosis_recorded'> | undefined =>
  events
    .flatMap(({ type, data }) => (type === 'diagnosis_recorded' ? [data] : []))
    .findLast(({ after_pass }) => after_pass === lastFinishedPass(work));
