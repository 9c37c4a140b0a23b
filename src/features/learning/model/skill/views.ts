import * as Either from 'effect/Either';
import type { Parsed } from '../../../../core/documents/source.ts';
import { issue } from '../../../../core/issue.ts';
import { some } from '../../../../core/text.ts';
import type { Texts } from '../collection.ts';
import {
  contentOf,
  type HeldSkills,
  leadingVersion,
  type Skill,
  type SkillEvent,
  type SkillKind,
  type SkillStatus,
  skillHappening,
  statusOf,
  type Trust,
  trustOf,
} from './ledger.ts';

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
export function findSkill({ state, text }: HeldSkills, wanted: string): Parsed<Skill> {
  const exact = state.byId.get(wanted);
  if (exact) return Either.right(exact);
  const all = [...state.byId.values()];
  const named = all.filter((skill) => contentOf(skill, text)?.name.toLowerCase() === wanted.toLowerCase());
  const [found, ...others] = named.length ? named : all.filter(({ id }) => /-./.test(wanted) && id.startsWith(wanted));
  if (!found) return Either.left([issue('not_found', `There is no skill ${wanted}.`, 'See `assay skills list`.')]);
  if (!others.length) return Either.right(found);
  const ids = some([found, ...others].map(({ id }) => id));
  return Either.left([issue('invalid_input', `${wanted} could be any of ${ids}.`, 'Give the whole ID.')]);
}

export interface Happening {
  readonly at: string;
  readonly type: SkillEvent['type'];
  readonly summary: string;
  readonly note: string | null;
}

export const historyOf = ({ events, text }: HeldSkills, id: string): ReadonlyArray<Happening> =>
  events.flatMap((event) => {
    const { at, type, data } = event;
    const note = 'note' in data && data.note ? text(data.note) : null;
    if (data.id === id) return [{ at, type, summary: skillHappening(event), note }];
    const isMerge = type === 'skill_published' && data.replaces.includes(id);
    return isMerge ? [{ at, type, summary: `Merged into ${data.id}.`, note }] : [];
  });

export const statusLine = ({ status, candidate, merged_into }: SkillRow): string => {
  if (merged_into) return `merged into ${merged_into}`;
  return status === 'active' && candidate ? `active, version ${candidate} waits` : status;
};
