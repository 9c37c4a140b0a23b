import * as Effect from 'effect/Effect';
import type { Issue } from '../../../../core/issue.ts';
import { workEventsIn } from '../../../../core/ledger/contents.ts';
import { labelOf } from '../../../../core/streams.ts';
import { surveyStreams } from '../../../../engine/ledger/streams.ts';
import type { Program } from '../../../../engine/program.ts';
import type { Survey } from '../../model/evidence.ts';
import { measure } from '../../model/measure.ts';

/** Measures every work. A damaged ledger is left out, with a warning. */
export const surveyWorks: Program<Survey & { readonly warnings: ReadonlyArray<Issue> }> = Effect.map(
  surveyStreams((stored) => Effect.succeed(measure(workEventsIn(stored) ?? []))),
  ({ found, unreadable }) => ({
    works: found.filter((work) => work !== null),
    unreadable: unreadable.map(labelOf),
    warnings: unreadable.flatMap(({ issues }) => issues),
  }),
);
