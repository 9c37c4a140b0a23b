import { type ProjectData, type RecordedProjectEvent, Severity } from './events.ts';

type Dated<Data> = Data & { readonly at: string };

export interface Debt extends Dated<ProjectData<'debt_added'>> {
  readonly resolved: Dated<Omit<ProjectData<'debt_resolved'>, 'id'>> | null;
}

export interface ProjectDecision extends Dated<ProjectData<'decision_added'>> {
  readonly superseded_by: string | null;
}

export type GovernanceReview = Dated<ProjectData<'governance_reviewed'>>;

export type Proposal = Dated<ProjectData<'proposal_made'>>;

/** The fold of the project's ledger. Each list has the oldest first. */
export interface ProjectRecord {
  readonly debt: ReadonlyArray<Debt>;
  readonly decisions: ReadonlyArray<ProjectDecision>;
  readonly reviews: ReadonlyArray<GovernanceReview>;
  readonly proposals: ReadonlyArray<Proposal>;
}

export const EMPTY_RECORD: ProjectRecord = { debt: [], decisions: [], reviews: [], proposals: [] };

const amended = <Item extends { readonly id: string }>(
  items: ReadonlyArray<Item>,
  id: string | null,
  update: Partial<Item>,
): ReadonlyArray<Item> => items.map((item) => (item.id === id ? { ...item, ...update } : item));

function evolveProject(record: ProjectRecord, { type, data, at }: RecordedProjectEvent): ProjectRecord {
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

export const foldProject = (events: ReadonlyArray<RecordedProjectEvent>): ProjectRecord =>
  events.reduce(evolveProject, EMPTY_RECORD);

const urgency = ({ resolved, severity }: Debt): number => (resolved ? -1 : Severity.literals.indexOf(severity));

/** Unresolved first, the gravest leading, and otherwise the oldest. */
export const debtInOrder = (debt: ReadonlyArray<Debt>): ReadonlyArray<Debt> =>
  debt.toSorted((a, b) => urgency(b) - urgency(a));

/** Those that stand first, and otherwise the oldest. */
export const decisionsInOrder = (decisions: ReadonlyArray<ProjectDecision>): ReadonlyArray<ProjectDecision> =>
  decisions.toSorted((a, b) => Number(a.superseded_by !== null) - Number(b.superseded_by !== null));
