import * as Effect from 'effect/Effect';
import { streamKind } from '../../../../core/ledger/kind.ts';
import type { UserStreams } from '../../../../engine/feature.ts';
import { SOLE_STREAM } from '../../model/knowledge/places.ts';
import { MEMORY_STREAM } from '../../model/memory/stream.ts';
import { RECIPE_STREAM } from '../../model/recipe/stream.ts';
import { LEARNING_STREAM } from '../../model/reflector/ledger.ts';
import { SKILL_STREAM } from '../../model/skill/stream.ts';
import { onOwnLedgers } from './collection.ts';
import { Knowledge } from './service.ts';

const kinds = [
  streamKind(MEMORY_STREAM),
  streamKind(SKILL_STREAM),
  streamKind(RECIPE_STREAM),
  streamKind(LEARNING_STREAM),
];

export const USER_STREAMS: UserStreams = {
  kinds,
  list: Effect.gen(function* () {
    const knowledge = yield* Knowledge;
    if (!knowledge) return [];
    const begun = yield* Effect.filter(kinds, ({ folder }) =>
      Effect.map(knowledge.ledger.list(folder), ({ length }) => length > 0),
    );
    return begun.map((kind) => ({ kind, id: SOLE_STREAM }));
  }),
  within: onOwnLedgers,
};
