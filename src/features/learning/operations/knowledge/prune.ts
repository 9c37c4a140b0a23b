import * as Effect from 'effect/Effect';
import { KNOWLEDGE } from '../../../../core/places.ts';
import { pathsIn, requireDisk } from '../../../../engine/home-disk.ts';
import type { Program } from '../../../../engine/program.ts';
import { DAY_MS, pruneTraces } from '../../../sessions/index.ts';
import { WORKER_NOTES } from '../../model/knowledge/places.ts';
import { MEMORIES } from '../../model/memory/collection.ts';
import type { MemoryEvent } from '../../model/memory/events.ts';
import { type Memories, statusAt } from '../../model/memory/state.ts';
import { forgetAllRecipes, listRecipes } from '../recipe/recipes.ts';
import { sweepRefinements } from '../runtime-skill/refine.ts';
import { eraseSkills } from '../skill/changes.ts';
import { listSkills } from '../skill/skills.ts';
import { type Decided, type Draft, inTurn, readCollection } from './collection.ts';
import { decideIn } from './decide.ts';

export interface PruneKnowledgeRequest {
  /** The default is 30. */
  readonly older_than_days?: number | undefined;
  /** All of them, whatever their age. */
  readonly include_recipes?: boolean;
  /** All that were learned. Seeds stay. */
  readonly include_skills?: boolean;
  readonly dryRun?: boolean;
}

/** How many went. `null` for what a damaged ledger held. */
export type Removed = Readonly<Record<'memories' | 'skills' | 'recipes' | 'traces', number | null>>;

const DEFAULT_DAYS = 30;

/** One in quarantine still waits for a person. */
function eraseRetired({ state, nowMs }: Draft<MemoryEvent, Memories>, days: number): Decided<MemoryEvent, number> {
  const ids = [...state.byId.values()]
    .filter((memory) => !['active', 'quarantined'].includes(statusAt(memory, nowMs)))
    .filter(({ at }) => Date.parse(at) <= nowMs - days * DAY_MS)
    .map(({ id }) => id);
  return { events: ids.length ? [{ type: 'memories_deleted', data: { ids, unquoted: [] } }] : [], result: ids.length };
}

/** Where no memory was ever kept, it makes nothing. */
const pruneMemories = (days: number, dryRun: boolean): Program<number> =>
  Effect.flatMap(readCollection(MEMORIES), ({ events }) =>
    events.length
      ? decideIn(MEMORIES, (draft) => eraseRetired(draft, days), { dryRun, sweep: true })
      : Effect.succeed(0),
  );

/** For every project: old traces, with their injections, and old memories that are out of use. */
export const pruneKnowledge = (request: PruneKnowledgeRequest = {}): Program<Removed> =>
  Effect.gen(function* () {
    const { older_than_days = DEFAULT_DAYS, include_recipes, include_skills, dryRun = false } = request;
    const { traces } = yield* pruneTraces({ older_than_days, everywhere: true, dryRun });
    const memories = yield* pruneMemories(older_than_days, dryRun);
    const skills = include_skills ? yield* eraseSkills(({ kind }) => kind === 'learned', { dryRun }) : [];
    if (skills.length && !dryRun) yield* sweepRefinements;
    const recipes = include_recipes ? (yield* forgetAllRecipes({ everywhere: true, dryRun })).recipes : [];
    return { memories, skills: skills.length, recipes: recipes.length, traces };
  });

const removeWhole = (path: string): Program<void> =>
  Effect.gen(function* () {
    yield* Effect.forEach(yield* pathsIn(path), removeWhole);
    yield* (yield* requireDisk).remove(path);
  });

const counted = (count: Program<number>): Program<number | null> => Effect.orElseSucceed(count, () => null);

/** Removes every memory, skill, recipe and trace, with their ledgers. It works on damaged ones too. */
export const wipeKnowledge = ({ dryRun = false }: { readonly dryRun?: boolean } = {}): Program<Removed> =>
  Effect.gen(function* () {
    const held = {
      memories: yield* counted(Effect.map(readCollection(MEMORIES), ({ state }) => state.byId.size)),
      skills: yield* counted(Effect.map(listSkills(), ({ length }) => length)),
      recipes: yield* counted(Effect.map(listRecipes({ everywhere: true }), ({ recipes }) => recipes.length)),
    };
    // First, or a worker would learn it all again.
    const { traces } = yield* pruneTraces({ older_than_days: 0, everywhere: true, dryRun });
    if (dryRun) return { ...held, traces };
    // Others may be waiting on the locks, which hold no text.
    const removeAll = Effect.flatMap(pathsIn(KNOWLEDGE), (paths) =>
      Effect.forEach([...paths.filter((path) => path !== `${KNOWLEDGE}/locks`), WORKER_NOTES], removeWhole),
    );
    return yield* Effect.as(inTurn(removeAll), { ...held, traces });
  });
