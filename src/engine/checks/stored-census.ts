import * as Effect from 'effect/Effect';
import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import { Census } from '../../core/census/census.ts';
import type { ValidationResult } from '../../core/work/records.ts';
import { Artifacts } from '../../services/artifacts.ts';
import type { Program } from '../program.ts';

const decode = Schema.decodeUnknownOption(Schema.parseJson(Census));

export const storeCensus = (census: Census | null): Program<ValidationResult['census']> =>
  Effect.gen(function* () {
    return census && { totals: census.totals, hash: yield* Artifacts.put(JSON.stringify(census)) };
  });

/** `null` if there was none, or if what is stored is gone or of a form that is not known. */
export const storedCensus = ({ census }: ValidationResult): Program<Census | null> =>
  Effect.gen(function* () {
    return census && Option.getOrNull(decode(yield* Artifacts.get(census.hash)));
  });

/** The names do not travel with a dossier. In a clone the totals, which are in the ledger, must do. */
export const censusOf = (result: ValidationResult): Program<Census | null> =>
  Effect.map(
    storedCensus(result),
    (stored) =>
      stored ?? (result.census && { sources: [], totals: result.census.totals, named: false, tests: [], barren: [] }),
  );
