import type { Erasure } from '../memory/erasure.ts';
import { contentOf } from './collection.ts';
import type { SkillContent } from './draft.ts';
import type { SkillEvent } from './events.ts';
import type { Desk } from './proposal.ts';
import type { Skill } from './state.ts';

/** What deleting a memory does to the skills that hold its words. */
export interface ScrubbedSkills {
  /** They lost the steps, quotes and notes that held them. */
  readonly scrubbed: ReadonlyArray<string>;
  /** They had no other step. */
  readonly erased: ReadonlyArray<string>;
  /** They are another project's, or copies of the user's own files, and stay as they are. */
  readonly remaining: ReadonlyArray<string>;
}

type Wording = Pick<SkillContent, 'name' | 'description' | 'steps' | 'citations'> & Partial<SkillContent>;

export const textsOfSkill = ({ name, description, steps, citations, scripts = [], body }: Wording): string[] => [
  ...[name, description, ...steps, body ?? ''],
  ...citations.map(({ quote }) => quote),
  ...scripts.map(({ content }) => content),
];

function without(content: SkillContent, id: string, goes: (text: string) => boolean): SkillContent {
  const name = goes(content.name) ? id : content.name;
  return {
    ...content,
    name,
    description: goes(content.description) ? name : content.description,
    steps: content.steps.filter((step) => !goes(step)),
    scripts: content.scripts.filter((script) => !goes(script.content)),
    citations: content.citations.filter(({ quote }) => !goes(quote)),
  };
}

/** `null` if the skill holds none of the words. */
function changeTo(skill: Skill, { text, keep }: Desk, erasure: Erasure): SkillEvent | 'remains' | null {
  const { id } = skill;
  const versions = skill.versions.flatMap(({ version, content: hash }) => {
    const content = contentOf(skill, text, version);
    return content ? [{ hash, content, texts: textsOfSkill(content) }] : [];
  });
  const notes = skill.notes.filter((hash) => erasure.isSaidBy(text(hash) ?? ''));
  const holding = versions.filter(({ texts }) => texts.some(erasure.isSaidBy));
  if (!holding.length && !notes.length) return null;
  if (!erasure.reaches(skill.project) || holding.some(({ content }) => content.provenance)) return 'remains';

  // A skill that rests on the memory may say it in other words, but will have kept its names.
  const goes = (each: string): boolean => erasure.isSaidBy(each) || (holding.length > 0 && erasure.isNamedBy(each));
  if (versions.length && versions.every(({ content }) => content.steps.every(goes)))
    return { type: 'skill_erased', data: { id } };
  const contents = versions
    .filter(({ content, texts }) => !content.provenance && texts.some(goes))
    .map(({ hash, content }) => ({ from: hash, to: keep(JSON.stringify(without(content, id, goes))) }));
  return { type: 'skill_scrubbed', data: { id, contents, notes } };
}

/** Takes a deleted memory's words out of every version of each learned skill. */
export function scrubSkills(
  desk: Desk,
  erasure: Erasure,
): { readonly events: ReadonlyArray<SkillEvent>; readonly result: ScrubbedSkills } {
  const changes = [...desk.state.byId.values()].map((skill) => [skill.id, changeTo(skill, desk, erasure)] as const);
  const events = changes.flatMap(([, change]) => (change && change !== 'remains' ? [change] : []));
  const idsOf = (wanted: SkillEvent['type']): string[] =>
    events.filter(({ type }) => type === wanted).map(({ data }) => data.id);
  const remaining = changes.filter(([, change]) => change === 'remains').map(([id]) => id);
  return { events, result: { scrubbed: idsOf('skill_scrubbed'), erased: idsOf('skill_erased'), remaining } };
}
