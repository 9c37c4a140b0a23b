import { digest } from '../../../../core/sha256.ts';
import { SKILL_CHARS, skillOf } from './compose.ts';
import type { Recall } from './retrieve.ts';
import { flawIn } from './review.ts';
import type { Part, RuntimeSkill } from './skill.ts';

/** A model rewords skills only. The user's own words and a proven command stay as they are. */
const refinable = (parts: ReadonlyArray<Part>): Part[] =>
  parts.filter(({ kind }) => kind === 'skill' || kind === 'seed');

/** Made of the skills' words too, so that a refinement is found only while each is active and unchanged. */
export const refinementKey = (parts: ReadonlyArray<Part>): string =>
  digest(
    refinable(parts)
      .map(({ basis, text }) => `${basis[0]?.id} ${text}`)
      .sort()
      .join('\n'),
  ).slice(0, 24);

/** The skill with steps in place of its skills. `null` if any of them fails the review, or they do not fit. */
export function refined({ parts }: RuntimeSkill, steps: ReadonlyArray<Part>): RuntimeSkill | null {
  if (steps.length === 0 || steps.some((step) => flawIn(step, parts))) return null;
  const only = (wanted: Part['kind']): Part[] => parts.filter(({ kind }) => kind === wanted);
  const skill = skillOf([...only('memory'), ...steps, ...only('recipe')]);
  return skill.text.length <= SKILL_CHARS ? skill : null;
}

/** The steps that were stored for just these skills. */
export function storedSteps(parts: ReadonlyArray<Part>, { search, project, nowMs }: Recall): Part[] {
  const basis = refinable(parts).flatMap((part) => part.basis);
  if (basis.length === 0) return [];
  const key = refinementKey(parts);
  const hits = search({ shelf: 'recipes', text: key, project, limit: 5, nowMs, relevantOnly: false });
  return hits.find(({ id }) => id === key)?.steps.map((text) => ({ kind: 'step', text, basis })) ?? [];
}
