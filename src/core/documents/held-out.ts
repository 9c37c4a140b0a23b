import * as Either from 'effect/Either';
import { readContract } from './contract.ts';
import { rewrite } from './markdown/inline.ts';
import type { Source } from './source.ts';
import { WITHHELD } from './validations.ts';

export { WITHHELD };

/**
 * The contract as an agent may see it: the command, `cwd` and `report` of each held-out validation are replaced.
 * Of a contract that does not parse nothing is shown, since there is no telling what it holds out.
 */
export function withoutHeldOut(source: Source): string {
  const read = readContract(source);
  if (Either.isLeft(read)) return WITHHELD;
  const spans = read.right.written.flatMap(({ validation, revealing }) => (validation.held_out ? revealing : []));
  return rewrite(
    source.text,
    spans.toSorted((a, b) => a.start - b.start),
    (old) => (/^`.*`$/s.test(old) ? `\`${WITHHELD}\`` : WITHHELD),
  );
}
