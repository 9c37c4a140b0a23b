import * as Either from 'effect/Either';
import { type Issue, issue } from '../../../../core/issue.ts';
import type { Texts } from '../knowledge/collection.ts';
import { textOf } from './collection.ts';
import { contradicts, isComparable } from './meaning.ts';
import { type Memories, type MemoryRecord, statusAt } from './state.ts';

const STATE_IT = 'If it should be remembered, state it yourself with `assay memory add`.';

/** The memories of its own scope that it replaces, or why it cannot be made active. */
export function supersededBy(
  memory: MemoryRecord,
  { byId }: Memories,
  texts: Texts,
  nowMs: number,
): Either.Either<ReadonlyArray<string>, ReadonlyArray<Issue>> {
  const text = textOf(memory, texts);
  const refuse = (why: string) => Either.left([issue('invalid_input', `Memory ${memory.id} ${why}.`, STATE_IT)]);
  if (text === null) return refuse('has no stored text');
  if (memory.reasons.includes('dangerous')) return refuse('holds a dangerous instruction');
  const isRival = (other: MemoryRecord): boolean => {
    if (memory.reasons.includes('conflict') && memory.related.includes(other.id)) return true;
    // The operator's own statements may disagree with each other.
    if (memory.by === 'operator' && other.by === 'operator') return false;
    const said = textOf(other, texts) ?? '';
    return isComparable(text, said) && contradicts(text, said);
  };
  const peers = [...byId.values()].filter(
    (other) => other !== memory && other.project === memory.project && statusAt(other, nowMs) === 'active',
  );
  return Either.right(peers.filter(isRival).map(({ id }) => id));
}
