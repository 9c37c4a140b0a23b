import * as Either from 'effect/Either';
import { type AssayError, failure } from './errors.ts';
import { oneLine, some } from './text.ts';

/** The one item whose ID starts as typed. `hint` says where such things are listed. */
export function byIdStart<Item extends { readonly id: string }>(
  items: ReadonlyArray<Item>,
  typed: string,
  noun: string,
  hint: string,
): Either.Either<Item, AssayError> {
  const start = typed.trim().toLowerCase();
  const found = items.filter(({ id }) => start && id.startsWith(start));
  if (!found[0]) return Either.left(failure('not_found', `There is no ${noun} ${oneLine(typed, 80)}.`, hint));
  if (found.length === 1) return Either.right(found[0]);
  const message = `${start} could be ${some(found.map(({ id }) => id))}.`;
  return Either.left(failure('invalid_input', message, 'Give more of the ID.'));
}
