import { join } from 'node:path';
import * as Effect from 'effect/Effect';
import { ioFailure } from '../../../adapters/filesystem/disk.ts';
import { type Driver, loadDriver } from '../../../adapters/sqlite/driver.ts';
import type { AssayError } from '../../../core/errors.ts';
import { adviseOn } from '../model/advice.ts';
import {
  type Case,
  type CaseResult,
  DEFAULT_THRESHOLDS,
  figuresOf,
  type Mistake,
  mistakesIn,
  NOW_MS,
  PROJECT,
  type RecallFigures,
  type Suite,
} from '../model/benchmark.ts';
import { INDEX_NAMES } from '../model/entry.ts';
import { scratchFolder } from './layers.ts';
import { recallAt, searchIn } from './search-index.ts';

export interface BenchmarkReport extends RecallFigures {
  readonly set: Suite['name'];
  readonly labels: Suite['labels'];
  readonly entries: number;
  readonly prompts: number;
  readonly prompts_wanting_nothing: number;
  readonly thresholds: typeof DEFAULT_THRESHOLDS;
  readonly mistakes: ReadonlyArray<Mistake>;
}

/** As the hook does it, on a new connection that only reads. */
function ask(Database: Driver, path: string, asked: Case): CaseResult {
  const start = performance.now();
  const db = new Database(path, { readonly: true });
  try {
    const { skill } = adviseOn(asked.prompt, { search: searchIn(db), project: PROJECT, nowMs: NOW_MS });
    return { ...asked, injected: skill?.links.map(({ id }) => id) ?? [], ms: performance.now() - start };
  } finally {
    db.close();
  }
}

/** Asks every prompt of an index of the suite's own. The user's is never opened. */
export const runSuite = ({ name, labels, indexes, cases }: Suite): Effect.Effect<BenchmarkReport, AssayError> =>
  Effect.gen(function* () {
    const path = join(yield* scratchFolder, 'recall.sqlite');
    for (const index of INDEX_NAMES) yield* recallAt(path).fill(index, name, indexes[index]);
    const outcomes = yield* Effect.tryMap(loadDriver, {
      try: (Database) => cases.map((asked) => ask(Database, path, asked)),
      catch: (cause) => ioFailure('read', path, cause),
    });
    return {
      set: name,
      labels,
      entries: Object.values(indexes).flat().length,
      prompts: cases.length,
      prompts_wanting_nothing: cases.filter(({ wanted }) => !wanted.length).length,
      ...figuresOf(outcomes),
      thresholds: DEFAULT_THRESHOLDS,
      mistakes: mistakesIn(outcomes),
    };
  }).pipe(Effect.scoped);
