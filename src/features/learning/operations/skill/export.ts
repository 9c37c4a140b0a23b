import { join } from 'node:path';
import * as Effect from 'effect/Effect';
import { failure } from '../../../../core/errors.ts';
import { requireHome } from '../../../../engine/home.ts';
import type { Program } from '../../../../engine/program.ts';
import { Files } from '../../../../services/files.ts';
import { contentOf, type HeldSkills, SKILLS } from '../../model/skill/collection.ts';
import type { SkillKind } from '../../model/skill/events.ts';
import { skillFiles, slugOf } from '../../model/skill/skill-md.ts';
import { isActive } from '../../model/skill/state.ts';
import { readCollection } from '../knowledge/collection.ts';
import { EMPTY_FOLDER, type ExportedFolder, holdsJust, inspectExported, writeExported } from './exported-folder.ts';
import { refuseLinkedPath } from './reading.ts';

export interface ExportedSkill {
  readonly id: string;
  /** The name of its folder. */
  readonly name: string;
  /** With `link`, `not_ours` or `edited`, what is there was left alone. */
  readonly outcome: 'written' | 'unchanged' | 'removed' | NonNullable<ExportedFolder['obstacle']>;
}

export interface SkillExportOptions {
  readonly kind?: SkillKind | undefined;
  readonly dryRun?: boolean;
}

/** Whether the folder that was exported for a skill must go. */
function isOutdated({ events, state, text }: HeldSkills, name: string, id: string, kind?: SkillKind): boolean {
  const skill = state.byId.get(id);
  const history = events.filter(({ data }) => data.id === id);
  // A skill that this ledger never had is somebody else's export.
  if (!skill) return history.length > 0;
  if (kind && skill.kind !== kind) return false;
  const slug = slugOf(contentOf(skill, text)?.name ?? '') || id;
  // The folder's name may be words that have been deleted since.
  const isRenamed = history.some(({ type }) => type === 'skill_scrubbed') && name !== slug && name !== `${slug}-${id}`;
  return !isActive(skill) || isRenamed;
}

/** Writes the user's and this project's active skills under an absolute path, and takes back those now out of use. */
export const exportSkills = (
  folder: string,
  { kind, dryRun = false }: SkillExportOptions = {},
): Program<{ readonly folder: string; readonly skills: ReadonlyArray<ExportedSkill> }> =>
  Effect.gen(function* () {
    const [files, { project }] = [yield* Files, yield* requireHome];
    const held = yield* readCollection(SKILLS);
    const { state, text } = held;
    const info = yield* refuseLinkedPath(folder);
    if (info && info.kind !== 'folder')
      return yield* failure('invalid_input', `${folder} is a file.`, 'Name a folder.');
    /** The skill that has each name. A skill keeps its folder, so that a later namesake cannot take it. */
    const holders = new Map<string, string>();
    for (const name of yield* files.children(folder)) {
      const { id } = yield* inspectExported(join(folder, name));
      if (id) holders.set(name, id);
    }

    const [skills, freed] = [[] as ExportedSkill[], new Set<string>()];
    for (const [name, id] of holders) {
      if (!isOutdated(held, name, id, kind)) continue;
      const { obstacle } = yield* inspectExported(join(folder, name));
      skills.push({ id, name, outcome: obstacle ?? 'removed' });
      if (obstacle) continue;
      holders.delete(name);
      freed.add(name);
      if (!dryRun) yield* files.remove([join(folder, name)]);
    }

    for (const skill of state.byId.values()) {
      const { id } = skill;
      const isWanted = isActive(skill) && [null, project].includes(skill.project) && (!kind || skill.kind === kind);
      const content = isWanted && contentOf(skill, text);
      if (!content) continue;
      const slug = slugOf(content.name) || id;
      const name =
        [...holders].find(([, holder]) => holder === id)?.[0] ?? (holders.has(slug) ? `${slug}-${id}` : slug);
      holders.set(name, id);
      const there = freed.has(name) ? EMPTY_FOLDER : yield* inspectExported(join(folder, name));
      const wanted = skillFiles(name, content);
      const obstacle = there.id && there.id !== id ? 'not_ours' : there.obstacle;
      const outcome = obstacle ?? (holdsJust(there, wanted) ? 'unchanged' : 'written');
      if (outcome === 'written' && !dryRun) yield* writeExported(join(folder, name), id, there, wanted);
      skills.push({ id, name, outcome });
    }
    return { folder, skills };
  });
