import { ratingKey } from '../knowledge/origins.ts';
import type { RecordedSkillEvent, SkillKind, Withdrawal } from './events.ts';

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
