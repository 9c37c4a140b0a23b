import * as Schema from 'effect/Schema';
import { type EventOf, type Recorded, v1 } from '../../../../core/ledger/format.ts';
import { Count, Hash, Strings } from '../../../../core/primitives.ts';

const Id = Schema.String;
const Note = Schema.NullOr(Hash);
const Origin = Schema.NullOr(Schema.String);

export const SkillKind = Schema.Literal('seed', 'learned');
export type SkillKind = typeof SkillKind.Type;

export const Withdrawal = Schema.Literal('rejected', 'deprecated', 'disabled', 'suppressed');
export type Withdrawal = typeof Withdrawal.Type;

export const SkillOutcome = Schema.Literal('positive', 'negative');
export type SkillOutcome = typeof SkillOutcome.Type;

export const SKILL_EVENTS = {
  /** A new version, which is the skill's candidate. `merges` is what publishing it would replace. */
  skill_drafted: v1({
    id: Id,
    kind: SkillKind,
    project: Schema.NullOr(Schema.String),
    version: Count,
    content: Hash,
    origin: Origin,
    merges: Strings,
    new_scripts: Schema.Boolean,
  }),
  skill_scripts_admitted: v1({ id: Id, version: Count }),
  /** Puts a version in use, with no ratings, and takes what it replaces out of use. */
  skill_published: v1({ id: Id, version: Count, replaces: Strings, note: Note }),
  /** `rejected` is said of the candidate, and leaves a published version as it is. */
  skill_withdrawn: v1({ id: Id, as: Withdrawal, note: Note }),
  skill_rated: v1({ id: Id, outcome: SkillOutcome, origin: Origin, suppresses: Schema.Boolean }),
  /** A deleted memory's words were taken out: versions have other texts, and these notes are gone. */
  skill_scrubbed: v1({
    id: Id,
    contents: Schema.Array(Schema.Struct({ from: Hash, to: Hash })),
    notes: Schema.Array(Hash),
  }),
  skill_erased: v1({ id: Id }),
} as const;

export type SkillEvent = EventOf<typeof SKILL_EVENTS>;
export type SkillData<Type extends SkillEvent['type']> = (typeof SKILL_EVENTS)[Type]['data']['Type'];
export type RecordedSkillEvent = Recorded<SkillEvent>;
