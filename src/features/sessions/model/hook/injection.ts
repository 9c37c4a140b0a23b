import { plural } from '../../../../core/text.ts';
import type { Excerpt, Happening, Link } from './observation.ts';

/** The `purpose` of the observation that records an injection. */
export const RUNTIME_SKILL = 'runtime_skill';

/** In the order in which an agent reads them. A `skill` is a learned one. */
export const BASIS_KINDS = ['memory', 'skill', 'seed', 'recipe'] as const;
export type BasisKind = (typeof BASIS_KINDS)[number];

const NOUNS: Readonly<Record<BasisKind, readonly [string, string?]>> = {
  memory: ['memory', 'memories'],
  skill: ['learned skill'],
  seed: ['seed skill'],
  recipe: ['recipe'],
};

/** Such as `2 memories, 1 recipe`. */
export const describeBasis = (links: ReadonlyArray<Link>): string =>
  BASIS_KINDS.flatMap((kind) => {
    const { length } = links.filter((link) => link.kind === kind);
    return length ? [plural(length, ...NOUNS[kind])] : [];
  }).join(', ');

/** It keeps no text, whatever the privacy settings allow, so that a deleted memory leaves nothing in a trace. */
export const injectionRecord = (links: ReadonlyArray<Link>, { hash, chars }: Excerpt): Happening => ({
  type: 'context_injected',
  purpose: RUNTIME_SKILL,
  context: { hash, chars },
  links,
});
