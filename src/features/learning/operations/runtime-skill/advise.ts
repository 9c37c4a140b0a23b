import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import { KNOWLEDGE } from '../../../../core/places.ts';
import { requireHome } from '../../../../engine/home.ts';
import { pathsIn } from '../../../../engine/home-disk.ts';
import type { Program } from '../../../../engine/program.ts';
import type { Hit, Query, Search } from '../../model/knowledge/shelf.ts';
import { MEMORIES } from '../../model/memory/collection.ts';
import { RECIPES } from '../../model/recipe/collection.ts';
import { type Advised, adviseOn } from '../../model/runtime-skill/advise.ts';
import { SKILLS } from '../../model/skill/collection.ts';
import { searchCollection } from '../knowledge/collection.ts';
import { isLearning } from '../knowledge/enabled.ts';
import { Knowledge } from '../knowledge/service.ts';

/** Whether memory is on and something is stored. Where nothing is, it costs one look at a folder. */
export const hasKnowledge: Program<boolean> = Effect.gen(function* () {
  return (yield* Knowledge) !== null && (yield* pathsIn(KNOWLEDGE)).length > 0 && (yield* isLearning);
});

function hitsFor(query: Query): Program<ReadonlyArray<Hit>> {
  if (query.shelf === 'memories') return searchCollection(MEMORIES, query);
  return query.shelf === 'skills' ? searchCollection(SKILLS, query) : searchCollection(RECIPES, query);
}

/** `adviseOn` cannot wait for a search, so it is run again until it has asked nothing new. */
export const advise = (request: string, options?: Parameters<typeof adviseOn>[2]): Program<Advised> =>
  Effect.gen(function* () {
    const [{ project }, nowMs] = [yield* requireHome, yield* Clock.currentTimeMillis];
    const answers = new Map<string, ReadonlyArray<Hit>>();
    for (;;) {
      const asked: Query[] = [];
      const search: Search = (query) => {
        const hits = answers.get(JSON.stringify(query));
        if (!hits) asked.push(query);
        return hits ?? [];
      };
      const advised = adviseOn(request, { search, project, nowMs }, options);
      if (asked.length === 0) return advised;
      for (const query of asked) answers.set(JSON.stringify(query), yield* hitsFor(query));
    }
  });
