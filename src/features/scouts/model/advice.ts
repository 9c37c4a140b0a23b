import * as Schema from 'effect/Schema';
import type { Decision } from '../../../core/ledger/decider.ts';
import { type CommandRules, deciderFrom, record, refuse } from '../../../core/ledger/decider.ts';
import { defineStream, type EventOf, type Recorded, type StreamKind, v1 } from '../../../core/ledger/format.ts';
import { OWN_SETTINGS } from '../../../core/places.ts';
import { Count, Hash, TreeId } from '../../../core/primitives.ts';
import { ScoutRole } from '../../../core/spec/config.ts';
import type { WorkSpec } from '../../../core/spec/work-spec.ts';
import { isWithin, joinPath } from '../../../core/tree.ts';
import { inAnyDossier } from '../../../core/work/layout.ts';
import { Usage } from '../../../core/work/records.ts';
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
    tree: TreeId,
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
    tree: TreeId,
    prompt: Hash,
    turn: Turn,
    output: Hash,
  }),
} as const;

export type AdviceEvent = EventOf<typeof ADVICE_EVENTS>;

export type AdviceData<Type extends AdviceEvent['type']> = Extract<AdviceEvent, { type: Type }>['data'];

/** One stream for each work, apart from its ledger, so that a scout needs neither the work's lock nor its gate. */
export const ADVICE_STREAMS: StreamKind<AdviceEvent> = defineStream(ADVICE_EVENTS, {
  name: 'advice',
  folder: 'advice',
  opens: ({ type, data }) => (type === 'scout_marked' ? null : data.work),
  narrate: {
    scout_recorded: (data) => `Recorded ${data.run}, a scout for ${data.role}.`,
    scout_marked: (data) => `Marked ${data.run} as ${data.mark}.`,
    diagnosis_recorded: (data) => `${data.turn.model ?? data.agent} gave a diagnosis after pass ${data.after_pass}.`,
  },
  artifacts: ({ type, data }) => {
    const hashes = type === 'scout_marked' ? [data.output] : [data.prompt, data.output, data.turn?.log];
    return hashes.flatMap((hash) => (hash ? [{ hash, secret: false }] : []));
  },
});

export type Scout = AdviceData<'scout_recorded'> & {
  readonly mark: ScoutMark;
  readonly createdAt: string;
  readonly updatedAt: string;
};

export type ScoutStatus = ScoutMark | 'stale';

/** The fold of a work's advice stream. Both lists have the oldest first. */
export interface AdviceState {
  readonly scouts: ReadonlyArray<Scout>;
  readonly diagnoses: ReadonlyArray<AdviceData<'diagnosis_recorded'>>;
}

const NO_ADVICE: AdviceState = { scouts: [], diagnoses: [] };

function evolve(state: AdviceState, { type, data, at }: Recorded<AdviceEvent>): AdviceState {
  if (type === 'diagnosis_recorded') return { ...state, diagnoses: [...state.diagnoses, data] };
  if (type === 'scout_recorded')
    return { ...state, scouts: [...state.scouts, { ...data, mark: 'raw', createdAt: at, updatedAt: at }] };
  const marked = (scout: Scout): Scout => ({ ...scout, ...data, notes: data.notes ?? scout.notes, updatedAt: at });
  return { ...state, scouts: state.scouts.map((scout) => (scout.run === data.run ? marked(scout) : scout)) };
}

export type NewScout = Pick<Scout, 'role' | 'tree'> & Partial<Omit<AdviceData<'scout_recorded'>, 'work' | 'run'>>;

export const nextRunId = ({ scouts }: AdviceState): string => `run-${String(scouts.length + 1).padStart(4, '0')}`;

const UNKNOWN = { agent: null, prompt: null, turn: null, output: null, file: null, notes: null };

/** `output` is what its file holds now, if that was read, and `fresh` says that the work's files are as it saw them. */
function markScout(
  state: AdviceState,
  command: AdviceData<'scout_marked'> & { fresh: boolean },
): Decision<AdviceEvent> {
  const { run, mark, notes, fresh } = command;
  const scout = state.scouts.find((each) => each.run === run);
  if (!scout) return record();
  const output = command.output ?? scout.output;
  if (mark === 'accepted' && !fresh) {
    const hint = 'Send a scout again, or record its output anew if it still holds.';
    return refuse('evidence_stale', `The files have changed since ${run} looked at them.`, hint);
  }
  if (mark === 'accepted' && !output)
    return refuse('not_found', `${run} has no output yet.`, `Write its findings to ${scout.file}.`);
  return record({ type: 'scout_marked', data: { run, mark, output, notes } });
}

const RULES = {
  record_scout: (state, { work, scout }: { work: string; scout: NewScout }) =>
    record({ type: 'scout_recorded', data: { work, run: nextRunId(state), ...UNKNOWN, ...scout } }),
  mark_scout: markScout,
  record_diagnosis: (_, { data }: { data: AdviceData<'diagnosis_recorded'> }) =>
    record({ type: 'diagnosis_recorded', data }),
} satisfies CommandRules<AdviceState, AdviceEvent>;

export const ADVICE = { kind: ADVICE_STREAMS, decider: deciderFrom(NO_ADVICE, evolve, RULES) };

/** Whether a change to a path makes findings stale. Assay's own files do not, nor do the work's inputs. */
export const outdates = ({ directory, handed }: WorkSpec, path: string): boolean =>
  !inAnyDossier(directory, path) &&
  !handed.includes(path) &&
  !OWN_SETTINGS.some((name) => isWithin(path, joinPath(directory, name)));

export const statusOfScout = ({ mark }: Scout, fresh: boolean): ScoutStatus =>
  fresh || mark === 'rejected' ? mark : 'stale';

export const lastFinishedPass = ({ lastPass }: Work): number => lastPass?.pass ?? 0;

/** The latest diagnosis, unless a pass has finished since. */
export const pendingDiagnosis = (
  work: Work,
  { diagnoses }: AdviceState,
): AdviceData<'diagnosis_recorded'> | undefined =>
  diagnoses.findLast(({ after_pass }) => after_pass === lastFinishedPass(work));
