import * as Schema from 'effect/Schema';
import type { EventOf, Recorded } from '../../../../core/ledger/format.ts';
import { v1 } from '../../../../core/ledger/format.ts';
import { Hash, Strings } from '../../../../core/primitives.ts';
import { Counts } from '../figures.ts';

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
export const Entry = Schema.Struct({
  id: Text,
  title: Text,
  reason: Text,
  paths: Strings,
  work_id: Schema.NullOr(Text),
});
export type Entry = typeof Entry.Type;

/** Everything that is recorded of the project as a whole. */
export const PROJECT_EVENTS = {
  debt_added: v1({ ...Entry.fields, type: Text, severity: Severity }),
  debt_resolved: v1({ id: Text, reason: Text, work_id: Schema.NullOr(Text) }),
  decision_added: v1({ ...Entry.fields, supersedes: Schema.NullOr(Text) }),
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
export type RecordedProjectEvent = Recorded<ProjectEvent>;
