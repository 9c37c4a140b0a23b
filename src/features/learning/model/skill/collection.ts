import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import type { Collection, Held, Texts } from '../knowledge/collection.ts';
import { type Entry, standingFrom } from '../knowledge/shelf.ts';
import { SkillContent } from './draft.ts';
import type { SkillEvent } from './events.ts';
import { foldSkills, isActive, leadingVersion, type Skill, type Skills } from './state.ts';
import { SKILL_STREAM } from './stream.ts';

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
