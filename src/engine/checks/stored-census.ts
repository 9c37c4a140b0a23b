import * as Effect from 'effect/Effect';
import { Census } from '../../core/census/census.ts';
import type { ValidationResult } from '../../core/work/records.ts';
import { Artifacts } from '../../services/artifacts.ts';
import { readArtifact } from '../files.ts';
import type { Program } from '../program.ts';

export const storeCensus = (census: Census | null): Program<ValidationResult['census']> =>
  census
    ? Effect.map(Artifacts.put(JSON.stringify(census)), (hash) => ({ totals: census.totals, hash }))
    : Effect.succeed(null);

/** `null` if there was none, or if what is stored is gone or of a form that is not known. */
export const storedCensus = ({ census }: ValidationResult): Program<Census | null> =>
  census ? readArtifact(Census, census.hash) : Effect.succeed(null);

/** The names do not travel with a dossier. In a clone the totals, which are in the ledger, must do. */
export const censusOf = (result: ValidationResult): Program<Census | null> =>
  Effect.map(
    storedCensus(result),
    (stored) =>
      stored ?? (result.census && { sources: [], totals: result.census.totals, named: false, tests: [], barren: [] }),
  );
