import * as Either from 'effect/Either';
import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import type { Parsed } from '../../../../core/documents/source.ts';
import { refuse } from '../../../../core/ledger/decider.ts';
import {
  defineStream,
  type EventOf,
  type Recorded,
  type StreamKind,
  type Violation,
  v1,
} from '../../../../core/ledger/format.ts';
import { Count, Hash, Strings } from '../../../../core/primitives.ts';
import { some } from '../../../../core/text.ts';
import { ratingKey, type Snapshot, SOLE_STREAM, type Texts } from '../collection.ts';
import { SkillContent } from './draft.ts';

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

export const SKILL_STATUSES = [
  'candidate',
  'active',
  'rejected',
  'deprecated',
  'disabled',
  'suppressed',
  'merged',
] as const;
export type SkillStatus = (typeof SKILL_STATUSES)[number];

export type Trust = 'trusted' | 'unreviewed' | 'withdrawn';

interface SkillVersion {
  readonly version: number;
  readonly content: string;
  readonly origin: string | null;
  readonly merges: ReadonlyArray<string>;
  /** It has a script that no person has admitted. */
  readonly scriptsHeld: boolean;
  readonly wasPublished: boolean;
  readonly at: string;
}

/** Since a version was last published. */
interface Ratings {
  readonly positive: number;
  readonly negative: number;
  readonly failuresInARow: number;
}

export interface Skill {
  readonly id: string;
  readonly kind: SkillKind;
  readonly project: string | null;
  /** Version `n` is at `n - 1`. */
  readonly versions: ReadonlyArray<SkillVersion>;
  readonly published: number | null;
  readonly candidate: number | null;
  readonly withdrawn: Withdrawal | 'merged' | null;
  readonly mergedInto: string | null;
  readonly ratings: Ratings;
  readonly notes: ReadonlyArray<string>;
}

export interface Skills {
  readonly byId: ReadonlyMap<string, Skill>;
  /** The skill that each origin gave, even if it has been erased since. */
  readonly origins: ReadonlyMap<string, string>;
  readonly rated: ReadonlySet<string>;
}

const UNRATED: Ratings = { positive: 0, negative: 0, failuresInARow: 0 };

export const statusOf = ({ withdrawn, published }: Skill): SkillStatus =>
  withdrawn ?? (published === null ? 'candidate' : 'active');

export const isActive = (skill: Skill): boolean => statusOf(skill) === 'active';

const trustOf = (skill: Skill): Trust => {
  if (skill.withdrawn) return 'withdrawn';
  return isActive(skill) ? 'trusted' : 'unreviewed';
};

/** The version that stands for the skill: the published one, or else the latest. */
export const leadingVersion = (skill: Skill): number => skill.published ?? skill.versions.length;

const amended = (skill: Skill, version: number, change: Partial<SkillVersion>): ReadonlyArray<SkillVersion> =>
  skill.versions.map((each) => (each.version === version ? { ...each, ...change } : each));

const noted = ({ notes }: Skill, note: string | null): ReadonlyArray<string> => (note ? [...notes, note] : notes);

function changeOf(skill: Skill, { type, data, at }: Recorded<SkillEvent>): Partial<Skill> {
  switch (type) {
    case 'skill_drafted': {
      const { version, content, origin, merges, new_scripts } = data;
      const added = { version, content, origin, merges, scriptsHeld: new_scripts, wasPublished: false, at };
      const withdrawn = skill.withdrawn === 'rejected' ? null : skill.withdrawn;
      return { versions: [...skill.versions, added], candidate: version, withdrawn };
    }
    case 'skill_scripts_admitted':
      return { versions: amended(skill, data.version, { scriptsHeld: false }) };
    case 'skill_published':
      return {
        versions: amended(skill, data.version, { wasPublished: true }),
        published: data.version,
        candidate: skill.candidate === data.version ? null : skill.candidate,
        withdrawn: null,
        mergedInto: null,
        ratings: UNRATED,
        notes: noted(skill, data.note),
      };
    case 'skill_withdrawn': {
      const notes = noted(skill, data.note);
      if (data.as !== 'rejected') return { withdrawn: data.as, mergedInto: null, notes };
      return { candidate: null, withdrawn: skill.published === null ? 'rejected' : skill.withdrawn, notes };
    }
    case 'skill_rated': {
      const { ratings } = skill;
      const failuresInARow = data.outcome === 'negative' ? ratings.failuresInARow + 1 : 0;
      return {
        ratings: { ...ratings, [data.outcome]: ratings[data.outcome] + 1, failuresInARow },
        withdrawn: data.suppresses ? 'suppressed' : skill.withdrawn,
      };
    }
    case 'skill_scrubbed':
      return {
        versions: skill.versions.map((version) => ({
          ...version,
          content: data.contents.find(({ from }) => from === version.content)?.to ?? version.content,
        })),
        notes: skill.notes.filter((note) => !data.notes.includes(note)),
      };
    case 'skill_erased':
      return {};
  }
}

const UNTOUCHED = {
  versions: [],
  published: null,
  candidate: null,
  withdrawn: null,
  mergedInto: null,
  ratings: UNRATED,
  notes: [],
} as const;

export const NO_SKILLS: Skills = { byId: new Map(), origins: new Map(), rated: new Set() };

export function evolveSkills(before: Skills, events: ReadonlyArray<Recorded<SkillEvent>>): Skills {
  const [byId, origins, rated] = [new Map(before.byId), new Map(before.origins), new Set(before.rated)];
  const change = (id: string, by: (skill: Skill) => Partial<Skill>): void => {
    const skill = byId.get(id);
    if (skill) byId.set(id, { ...skill, ...by(skill) });
  };
  for (const event of events) {
    const { type, data } = event;
    const { id } = data;
    if (type === 'skill_drafted') {
      if (!byId.has(id)) byId.set(id, { id, kind: data.kind, project: data.project, ...UNTOUCHED });
      if (data.origin) origins.set(data.origin, id);
    }
    change(id, (skill) => changeOf(skill, event));
    if (type === 'skill_published')
      for (const replaced of data.replaces) change(replaced, () => ({ withdrawn: 'merged', mergedInto: id }));
    if (type === 'skill_rated' && data.origin) rated.add(ratingKey(id, data.outcome, data.origin));
    if (type === 'skill_erased') byId.delete(id);
  }
  return { byId, origins, rated };
}

const beside = (words: string, ids: ReadonlyArray<string>): string =>
  ids.length ? `, ${words} ${ids.join(', ')}` : '';

function violations(events: ReadonlyArray<Recorded<SkillEvent>>): ReadonlyArray<Violation> {
  /** For each skill, whether each of its versions may be published. */
  const cleared = new Map<string, boolean[]>();
  return events.flatMap(({ type, data, seq }): ReadonlyArray<Violation> => {
    const versions = cleared.get(data.id) ?? [];
    if (type === 'skill_erased') cleared.delete(data.id);
    if (type === 'skill_scripts_admitted') versions[data.version - 1] = true;
    if (type === 'skill_drafted') {
      cleared.set(data.id, [...versions, !data.new_scripts]);
      if (data.version !== versions.length + 1)
        return [{ invariant: 'once', seq, message: `Version ${data.version} of ${data.id} is out of turn.` }];
    }
    if (type === 'skill_published' && !versions[data.version - 1])
      return [{ invariant: 'evidence', seq, message: `Version ${data.version} of ${data.id} was never admitted.` }];
    return [];
  });
}

/** It tells what happened without the skill's ID, as the history of one skill does. */
const OF_ONE_SKILL = defineStream(SKILL_EVENTS, {
  name: 'skill',
  folder: 'skills',
  opens: ({ type }) => (type === 'skill_drafted' ? SOLE_STREAM : null),
  narrate: {
    skill_drafted: (data) =>
      `Version ${data.version} drafted${data.origin ? ` from ${data.origin}` : ''}${beside('to merge', data.merges)}.`,
    skill_scripts_admitted: (data) => `The scripts of version ${data.version} admitted.`,
    skill_published: (data) => `Version ${data.version} published${beside('in place of', data.replaces)}.`,
    skill_withdrawn: (data) => `${data.as === 'rejected' ? 'Its candidate' : 'The skill'} ${data.as}.`,
    skill_rated: (data) => `Rated ${data.outcome}${data.suppresses ? ', and suppressed for repeated failure' : ''}.`,
    skill_scrubbed: () => 'The words of a deleted memory taken out.',
    skill_erased: () => 'Erased.',
  },
  violations,
});

export const SKILL_STREAM: StreamKind<SkillEvent> = {
  ...OF_ONE_SKILL,
  narrate: (event) => `${event.data.id}: ${OF_ONE_SKILL.narrate(event)}`,
};

export type SkillSnapshot = Snapshot<SkillEvent, Skills>;

const decodeContent = Schema.decodeUnknownOption(Schema.parseJson(SkillContent));

/** `null` if there is no such version, or its text is damaged. */
export function contentOf(skill: Skill, text: Texts, version = leadingVersion(skill)): SkillContent | null {
  const hash = skill.versions[version - 1]?.content;
  return hash ? Option.getOrNull(decodeContent(text(hash))) : null;
}

export interface SkillRow {
  readonly id: string;
  readonly name: string;
  readonly kind: SkillKind;
  readonly status: SkillStatus;
  readonly trust: Trust;
  readonly project: string | null;
  readonly version: number;
  /** The version that waits for `skills promote`. */
  readonly candidate: number | null;
  readonly merged_into: string | null;
  readonly feedback: { readonly positive: number; readonly negative: number };
}

export const rowOf = (skill: Skill, text: Texts): SkillRow => ({
  id: skill.id,
  name: contentOf(skill, text)?.name ?? '(its text is lost)',
  kind: skill.kind,
  status: statusOf(skill),
  trust: trustOf(skill),
  project: skill.project,
  version: leadingVersion(skill),
  candidate: skill.candidate,
  merged_into: skill.mergedInto,
  feedback: { positive: skill.ratings.positive, negative: skill.ratings.negative },
});

/** An active skill with a revision that waits is found among the candidates too. */
export const hasStatus = (row: SkillRow, status: SkillStatus): boolean =>
  row.status === status || (status === 'candidate' && row.status === 'active' && row.candidate !== null);

/** By its ID, its name, or the start of its ID. */
export function findSkill({ state, text }: SkillSnapshot, wanted: string): Parsed<Skill> {
  const exact = state.byId.get(wanted);
  if (exact) return Either.right(exact);
  const all = [...state.byId.values()];
  const named = all.filter((skill) => contentOf(skill, text)?.name.toLowerCase() === wanted.toLowerCase());
  const [found, ...others] = named.length ? named : all.filter(({ id }) => /-./.test(wanted) && id.startsWith(wanted));
  if (!found) return refuse('not_found', `There is no skill ${wanted}.`, 'See `assay skills list`.');
  if (!others.length) return Either.right(found);
  const ids = some([found, ...others].map(({ id }) => id));
  return refuse('invalid_input', `${wanted} could be any of ${ids}.`, 'Give the whole ID.');
}

export interface SkillHistoryEntry {
  readonly at: string;
  readonly type: SkillEvent['type'];
  readonly summary: string;
  readonly note: string | null;
}

export const historyOf = ({ events, text }: SkillSnapshot, id: string): ReadonlyArray<SkillHistoryEntry> =>
  events.flatMap((event) => {
    const { at, type, data } = event;
    const note = 'note' in data && data.note ? text(data.note) : null;
    if (data.id === id) return [{ at, type, summary: OF_ONE_SKILL.narrate(event), note }];
    const isMerge = type === 'skill_published' && data.replaces.includes(id);
    return isMerge ? [{ at, type, summary: `Merged into ${data.id}.`, note }] : [];
  });

export const statusLine = ({ status, candidate, merged_into }: SkillRow): string => {
  if (merged_into) return `merged into ${merged_into}`;
  return status === 'active' && candidate ? `active, version ${candidate} waits` : status;
};
