import { contentOf } from './collection.ts';
import type { SkillEvent } from './events.ts';
import { type Desk, draftVersion, skillId } from './proposal.ts';
import type { SeedContent } from './seed-files.ts';
import { type SkillStatus, statusOf } from './state.ts';

export interface Sown {
  readonly id: string;
  readonly name: string;
  readonly path: string;
  /** `withheld`: it was taken out of use, and stays as it is whatever its file says now. */
  readonly change: 'added' | 'updated' | 'activated' | 'unchanged' | 'withheld';
  readonly status: SkillStatus;
  /** A version of it waits for a person. */
  readonly waiting: boolean;
}

/** A new seed that a commit holds is active at once. Any other text, and any later change, needs `activate`. */
export function sow(
  desk: Desk,
  content: SeedContent,
  activate: boolean,
): { readonly events: ReadonlyArray<SkillEvent>; readonly sown: Sown } {
  const { source, path, commit, content_hash } = content.provenance;
  const id = skillId('seed', source, path);
  const skill = desk.state.byId.get(id);
  const seed = { id, name: content.name, path };
  if (skill?.withdrawn)
    return { events: [], sown: { ...seed, change: 'withheld', status: skill.withdrawn, waiting: false } };

  const latest = skill && contentOf(skill, desk.text, skill.versions.length);
  const drafts =
    latest?.provenance?.content_hash === content_hash
      ? []
      : [draftVersion(desk, { id, kind: 'seed', project: null, origin: null, merges: [] }, content)];
  const version = drafts[0]?.data.version ?? skill?.candidate ?? null;
  const change = drafts.length ? (skill ? 'updated' : 'added') : null;
  if (version !== null && (activate || (!skill && commit !== null))) {
    return {
      events: [...drafts, { type: 'skill_published', data: { id, version, replaces: [], note: null } }],
      sown: { ...seed, change: change ?? 'activated', status: 'active', waiting: false },
    };
  }
  const status = skill ? statusOf(skill) : 'candidate';
  return { events: drafts, sown: { ...seed, change: change ?? 'unchanged', status, waiting: version !== null } };
}
