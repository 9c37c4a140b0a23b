import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import { failure } from '../../../../core/errors.ts';
import { requireHome } from '../../../../engine/home.ts';
import { orRefuse, type Program } from '../../../../engine/program.ts';
import { contentOf, SKILLS } from '../../model/skill/collection.ts';
import type { SkillEvent } from '../../model/skill/events.ts';
import { admitScripts } from '../../model/skill/lifecycle.ts';
import { type Desk, draftVersion, skillId, substanceOf } from '../../model/skill/proposal.ts';
import { foldSkills } from '../../model/skill/state.ts';
import { findSkill, rowOf } from '../../model/skill/views.ts';
import { changeCollection, readCollection } from '../knowledge/collection.ts';
import type { SkillChange } from './changes.ts';
import { readOwnSkill } from './own-folder.ts';

export interface AdmitOptions {
  readonly allowScripts?: boolean;
  /** For this repository alone. */
  readonly here?: boolean;
  readonly dryRun?: boolean;
}

/** Copies a user's own skill, from a folder at an absolute path, as a candidate. */
export const admitSkillFolder = (
  folder: string,
  { allowScripts = false, here = false, dryRun = false }: AdmitOptions = {},
): Program<SkillChange & { readonly scripts_held: boolean }> =>
  Effect.gen(function* () {
    const project = here ? (yield* requireHome).project : null;
    if (here && project === null)
      return yield* failure('usage', 'This is not a repository.', 'Run it in one, or leave out --here.');
    const content = yield* readOwnSkill(folder);
    const id = skillId('learned', folder, project);

    const decide = (desk: Desk): ReadonlyArray<SkillEvent> => {
      const skill = desk.state.byId.get(id);
      if (skill && substanceOf(contentOf(skill, desk.text, skill.versions.length)) === substanceOf(content))
        return allowScripts ? Either.getOrElse(admitScripts(skill), () => []) : [];
      const drafted = draftVersion(desk, { id, kind: 'learned', project, origin: null, merges: [] }, content);
      const { version, new_scripts } = drafted.data;
      return allowScripts && new_scripts
        ? [drafted, { type: 'skill_scripts_admitted', data: { id, version } }]
        : [drafted];
    };
    const foreseen = Effect.map(readCollection(SKILLS), (held) => {
      const result = decide({ ...held, keep: () => '' });
      const state = foldSkills([...held.events, ...result.map((event) => ({ ...event, seq: 0, at: '' }))]);
      return { ...held, state, result };
    });
    const stored = changeCollection(SKILLS, (desk) => {
      const events = decide(desk);
      return Effect.succeed({ events, result: events });
    });
    const after = dryRun ? yield* foreseen : yield* stored;
    const skill = yield* orRefuse(findSkill(after, id));
    return {
      skill: { ...rowOf(skill, after.text), name: content.name },
      changed: after.result.length > 0,
      scripts_held: skill.versions.some(({ version, scriptsHeld }) => scriptsHeld && version === skill.candidate),
    };
  });
