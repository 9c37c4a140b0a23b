import { choose, skillOf } from './compose.ts';
import { changesCode, type Needless, needlessFor } from './need.ts';
import { refined, storedSteps } from './refinement.ts';
import { type Recall, retrieve } from './retrieve.ts';
import { type Flaw, flawIn } from './review.ts';
import type { Basis, RuntimeSkill } from './skill.ts';

export type NoSkill = Needless | 'nothing_relevant' | 'withheld';

/** Something relevant that the review kept back. */
export interface Withheld extends Basis {
  readonly flaw: Flaw;
}

export type Advised = { readonly withheld: ReadonlyArray<Withheld> } & (
  | { readonly skill: RuntimeSkill; readonly reason: null }
  | { readonly skill: null; readonly reason: NoSkill }
);

/** What is asked stands before or after a long paste. */
const EDGE_CHARS = 2000;

const edgesOf = (text: string): string =>
  text.length > 2 * EDGE_CHARS ? `${text.slice(0, EDGE_CHARS)}\n${text.slice(-EDGE_CHARS)}` : text;

/** The runtime skill for a request, or why there is none. `isChange` is for a caller who knows that code will change. */
export function adviseOn(whole: string, recall: Recall, { isChange }: { readonly isChange?: boolean } = {}): Advised {
  const request = edgesOf(whole);
  const needless = needlessFor(request);
  if (needless) return { skill: null, reason: needless, withheld: [] };

  const retrieved = retrieve(request, () => isChange ?? changesCode(request), recall);
  const withheld: Withheld[] = [];
  const parts = choose(retrieved, (part) => {
    const flaw = flawIn(part, retrieved);
    if (flaw) withheld.push(...part.basis.map((link) => ({ ...link, flaw })));
    return flaw === null;
  });
  if (parts.length === 0) return { skill: null, reason: withheld.length ? 'withheld' : 'nothing_relevant', withheld };
  const skill = skillOf(parts);
  return { skill: refined(skill, storedSteps(parts, recall)) ?? skill, reason: null, withheld };
}
