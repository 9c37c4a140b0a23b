import * as Schema from 'effect/Schema';
import {
  type Dated,
  defineStream,
  type EventOf,
  type Recorded,
  repeatedActs,
  type StreamKind,
  v1,
} from '../../../core/ledger/format.ts';
import { Hash, Strings } from '../../../core/primitives.ts';
import { oneLine, plural } from '../../../core/text.ts';
import { Counts } from './metrics.ts';

const Text = Schema.String;

/** The mildest first. */
export const Severity = Schema.Literal('low', 'medium', 'high', 'critical');
export type Severity = typeof Severity.Type;

export const ReviewMode = Schema.Literal('daily', 'weekly', 'release');
export type ReviewMode = typeof ReviewMode.Type;

/** The figures as they stood, kept so that a page reads the same after ledgers have grown or gone. */
export const Evidence = Schema.Struct({ counts: Counts, findings: Strings });
export type Evidence = typeof Evidence.Type;

/** What debt and decisions share. `paths` are globs from the top of the repository. */
export const ProjectEntry = Schema.Struct({
  id: Text,
  title: Text,
  reason: Text,
  paths: Strings,
  work_id: Schema.NullOr(Text),
});
export type ProjectEntry = typeof ProjectEntry.Type;

/** Everything that is recorded of the project as a whole. */
const PROJECT_EVENTS = {
  debt_added: v1({ ...ProjectEntry.fields, type: Text, severity: Severity }),
  debt_resolved: v1({ id: Text, reason: Text, work_id: Schema.NullOr(Text) }),
  decision_added: v1({ ...ProjectEntry.fields, supersedes: Schema.NullOr(Text) }),
  governance_reviewed: v1({ id: Text, mode: ReviewMode, since: Schema.NullOr(Text), evidence: Evidence }),
  proposal_made: v1({
    id: Text,
    title: Text,
    research: Schema.Array(Schema.Struct({ path: Text, hash: Hash })),
    evidence: Evidence,
  }),
} as const;

export type ProjectEvent = EventOf<typeof PROJECT_EVENTS>;
export type ProjectData<Type extends ProjectEvent['type']> = (typeof PROJECT_EVENTS)[Type]['data']['Type'];

/** There is one stream of this kind. */
export const PROJECT_STREAM_ID = 'upkeep';

export const PROJECT_STREAM: StreamKind<ProjectEvent> = defineStream(PROJECT_EVENTS, {
  name: 'project',
  folder: 'project',
  opens: ({ type }) => (type === 'debt_resolved' ? null : PROJECT_STREAM_ID),
  narrate: {
    debt_added: (data) => `${data.id} (${data.severity}): ${oneLine(data.title)}`,
    debt_resolved: (data) => `${data.id} resolved${data.work_id ? ` by ${data.work_id}` : ''}.`,
    decision_added: (data) =>
      `${data.id}${data.supersedes ? `, in place of ${data.supersedes}` : ''}: ${oneLine(data.title)}`,
    governance_reviewed: (data) =>
      `${data.id}: a ${data.mode} review, with ${plural(data.evidence.findings.length, 'finding')}.`,
    proposal_made: (data) => `${data.id}: ${oneLine(data.title)}`,
  },
  violations: repeatedActs(({ type, data }) => `${type} of ${data.id}`),
});

export interface Debt extends Dated<ProjectData<'debt_added'>> {
  readonly resolved: Dated<Omit<ProjectData<'debt_resolved'>, 'id'>> | null;
}

export interface ProjectDecision extends Dated<ProjectData<'decision_added'>> {
  readonly superseded_by: string | null;
}

export type GovernanceReview = Dated<ProjectData<'governance_reviewed'>>;

export type GovernanceProposal = Dated<ProjectData<'proposal_made'>>;

/** The fold of the project's ledger. Each list has the oldest first. */
export interface ProjectRecord {
  readonly debt: ReadonlyArray<Debt>;
  readonly decisions: ReadonlyArray<ProjectDecision>;
  readonly reviews: ReadonlyArray<GovernanceReview>;
  readonly proposals: ReadonlyArray<GovernanceProposal>;
}

export const EMPTY_RECORD: ProjectRecord = { debt: [], decisions: [], reviews: [], proposals: [] };

const amended = <Item extends { readonly id: string }>(
  items: ReadonlyArray<Item>,
  id: string | null,
  update: Partial<Item>,
): ReadonlyArray<Item> => items.map((item) => (item.id === id ? { ...item, ...update } : item));

export function evolveProject(record: ProjectRecord, { type, data, at }: Recorded<ProjectEvent>): ProjectRecord {
  switch (type) {
    case 'debt_added':
      return { ...record, debt: [...record.debt, { ...data, at, resolved: null }] };
    case 'debt_resolved': {
      const { id, ...how } = data;
      return { ...record, debt: amended(record.debt, id, { resolved: { ...how, at } }) };
    }
    case 'decision_added': {
      const earlier = amended(record.decisions, data.supersedes, { superseded_by: data.id });
      return { ...record, decisions: [...earlier, { ...data, at, superseded_by: null }] };
    }
    case 'governance_reviewed':
      return { ...record, reviews: [...record.reviews, { ...data, at }] };
    case 'proposal_made':
      return { ...record, proposals: [...record.proposals, { ...data, at }] };
  }
}

const urgency = ({ resolved, severity }: Debt): number => (resolved ? -1 : Severity.literals.indexOf(severity));

/** Unresolved first, the gravest leading, and otherwise the oldest. */
export const debtInOrder = (debt: ReadonlyArray<Debt>): ReadonlyArray<Debt> =>
  debt.toSorted((a, b) => urgency(b) - urgency(a));

/** Those that stand first, and otherwise the oldest. */
export const decisionsInOrder = (decisions: ReadonlyArray<ProjectDecision>): ReadonlyArray<ProjectDecision> =>
  decisions.toSorted((a, b) => Number(a.superseded_by !== null) - Number(b.superseded_by !== null));
