import { fingerprint } from '../../../../core/digest.ts';
import { type Issue, issue } from '../../../../core/issue.ts';
import type { Texts } from '../knowledge/collection.ts';
import { contentOf } from './collection.ts';
import type { SkillContent } from './draft.ts';
import type { SkillData, SkillEvent, SkillKind } from './events.ts';
import type { Skill, Skills } from './state.ts';

/** The collection while it is being changed. */
export interface Desk {
  readonly state: Skills;
  readonly text: Texts;
  readonly keep: (text: string) => string;
}

export interface Proposal {
  readonly content: SkillContent;
  readonly origin: string;
  readonly project: string | null;
  /** The first of these gets a new version, and the others are merged into it. */
  readonly revises: ReadonlyArray<string>;
}

export interface Proposed {
  /** `known`: this origin or this text was seen before. `off`: nothing is learned here. */
  readonly outcome: 'proposed' | 'known' | 'refused' | 'off';
  readonly id: string | null;
  readonly issues: ReadonlyArray<Issue>;
}

export const skillId = (kind: SkillKind, ...identity: ReadonlyArray<string | null>): string =>
  `${kind === 'seed' ? 'seed' : 'skill'}-${fingerprint(identity).slice(0, 10)}`;

export const substanceOf = (content: SkillContent | null): string | null =>
  content && JSON.stringify([content.name, content.description, content.steps, content.scripts, content.body]);

type Placing = Omit<SkillData<'skill_drafted'>, 'version' | 'content' | 'new_scripts'>;

/** The next version of a skill, or its first. */
export function draftVersion(
  { state, text, keep }: Desk,
  placing: Placing,
  content: SkillContent,
): Extract<SkillEvent, { readonly type: 'skill_drafted' }> {
  const admitted = [placing.id, ...placing.merges]
    .flatMap((id) => state.byId.get(id) ?? [])
    .flatMap((skill) =>
      skill.versions.flatMap(({ version, scriptsHeld }) =>
        scriptsHeld ? [] : (contentOf(skill, text, version)?.scripts ?? []),
      ),
    );
  const new_scripts = content.scripts.some(
    (script) => !admitted.some(({ path, content }) => path === script.path && content === script.content),
  );
  const version = (state.byId.get(placing.id)?.versions.length ?? 0) + 1;
  return { type: 'skill_drafted', data: { ...placing, version, content: keep(JSON.stringify(content)), new_scripts } };
}

/** A draft with the name of a learned skill is a revision of it. What a person took out of use stays out. */
export function propose(
  desk: Desk,
  { content, origin, project, revises }: Proposal,
): { readonly events: ReadonlyArray<SkillEvent>; readonly result: Proposed } {
  const { state, text } = desk;
  const known = (id: string) => ({ events: [], result: { outcome: 'known', id, issues: [] } }) as const;
  const earlier = state.origins.get(origin);
  if (earlier) return known(earlier);

  const peers = [...state.byId.values()].filter((skill) => skill.kind === 'learned' && skill.project === project);
  const issues = revises
    .filter((id) => !peers.some((skill) => skill.id === id && !skill.withdrawn))
    .map((id) =>
      issue('not_found', `${id} cannot be revised.`, 'Revise only candidate or active learned skills of one scope.'),
    );
  if (issues.length) return { events: [], result: { outcome: 'refused', id: null, issues } };

  const isNamesake = (skill: Skill): boolean =>
    contentOf(skill, text)?.name.toLowerCase() === content.name.toLowerCase();
  const namesakes = peers.filter(isNamesake);
  const [first, ...merges] = [...new Set(revises)];
  const revised = first ? state.byId.get(first) : (namesakes.find(({ withdrawn }) => !withdrawn) ?? namesakes[0]);
  const isRepeat = revised?.versions.some(
    ({ version }) => !merges.length && substanceOf(contentOf(revised, text, version)) === substanceOf(content),
  );
  if (revised && (revised.withdrawn || isRepeat)) return known(revised.id);

  const id = revised?.id ?? skillId('learned', origin);
  return {
    events: [draftVersion(desk, { id, kind: 'learned', project, origin, merges }, content)],
    result: { outcome: 'proposed', id, issues: [] },
  };
}
