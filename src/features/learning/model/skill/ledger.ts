import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import {
  type EventOf,
  ledgerFormat,
  type Recorded,
  type StreamKind,
  type Violation,
  v1,
} from '../../../../core/ledger/format.ts';
import { Count, Hash, Strings } from '../../../../core/primitives.ts';
import { type Collection, type Held, ratingKey, SOLE_STREAM, type Texts } from '../collection.ts';
import { type Entry, standingFrom } from '../entry.ts';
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
export type RecordedSkillEvent = Recorded<SkillEvent>;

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

export const trustOf = (skill: Skill): Trust => {
  if (skill.withdrawn) return 'withdrawn';
  return isActive(skill) ? 'trusted' : 'unreviewed';
};

/** The version that stands for the skill: the published one, or else the latest. */
export const leadingVersion = (skill: Skill): number => skill.published ?? skill.versions.length;

const amended = (skill: Skill, version: number, change: Partial<SkillVersion>): ReadonlyArray<SkillVersion> =>
  skill.versions.map((each) => (each.version === version ? { ...each, ...change } : each));

const noted = ({ notes }: Skill, note: string | null): ReadonlyArray<string> => (note ? [...notes, note] : notes);

function changeOf(skill: Skill, { type, data, at }: RecordedSkillEvent): Partial<Skill> {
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

export function foldSkills(events: ReadonlyArray<RecordedSkillEvent>): Skills {
  const [byId, origins, rated] = [new Map<string, Skill>(), new Map<string, string>(), new Set<string>()];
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

/** What happened, without the skill's ID. */
export function skillHappening({ type, data }: SkillEvent): string {
  const beside = (words: string, ids: ReadonlyArray<string>): string =>
    ids.length ? `, ${words} ${ids.join(', ')}` : '';
  switch (type) {
    case 'skill_drafted':
      return `Version ${data.version} drafted${data.origin ? ` from ${data.origin}` : ''}${beside('to merge', data.merges)}.`;
    case 'skill_scripts_admitted':
      return `The scripts of version ${data.version} admitted.`;
    case 'skill_published':
      return `Version ${data.version} published${beside('in place of', data.replaces)}.`;
    case 'skill_withdrawn':
      return `${data.as === 'rejected' ? 'Its candidate' : 'The skill'} ${data.as}.`;
    case 'skill_rated':
      return `Rated ${data.outcome}${data.suppresses ? ', and suppressed for repeated failure' : ''}.`;
    case 'skill_scrubbed':
      return 'The words of a deleted memory taken out.';
    case 'skill_erased':
      return 'Erased.';
  }
}

function violations(events: ReadonlyArray<RecordedSkillEvent>): ReadonlyArray<Violation> {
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

export const SKILL_STREAM: StreamKind<SkillEvent> = {
  name: 'skill',
  folder: 'skills',
  catalogue: SKILL_EVENTS,
  format: ledgerFormat(SKILL_EVENTS, []),
  opens: ({ type }) => (type === 'skill_drafted' ? SOLE_STREAM : null),
  narrate: (event) => `${event.data.id}: ${skillHappening(event)}`,
  artifacts: () => [],
  violations,
};

export type HeldSkills = Held<SkillEvent, Skills>;

const decodeContent = Schema.decodeUnknownOption(Schema.parseJson(SkillContent));

/** `null` if there is no such version, or its text is damaged. */
export function contentOf(skill: Skill, text: Texts, version = leadingVersion(skill)): SkillContent | null {
  const hash = skill.versions[version - 1]?.content;
  return hash ? Option.getOrNull(decodeContent(text(hash))) : null;
}

function entryOf(skill: Skill, text: Texts): ReadonlyArray<Entry> {
  const content = contentOf(skill, text);
  if (!content) return [];
  const { positive, negative } = skill.ratings;
  return [
    {
      id: skill.id,
      kind: skill.kind,
      project: skill.project,
      title: content.name,
      text: [content.description, ...content.steps].join('\n'),
      steps: content.steps,
      standing: standingFrom(positive, negative),
      atMs: Date.parse(skill.versions[leadingVersion(skill) - 1]?.at ?? ''),
      expiresMs: null,
    },
  ];
}

export const SKILLS: Collection<SkillEvent, Skills> = {
  kind: SKILL_STREAM,
  fold: foldSkills,
  textsOf: ({ byId }) =>
    [...byId.values()].flatMap(({ versions, notes }) => [...versions.map(({ content }) => content), ...notes]),
  shelf: {
    name: 'skills',
    entries: ({ byId }, text) => [...byId.values()].filter(isActive).flatMap((skill) => entryOf(skill, text)),
  },
};
