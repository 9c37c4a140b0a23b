import * as Effect from 'effect/Effect';
import * as Schema from 'effect/Schema';
import { failure } from '../../../core/errors.ts';
import { Hash, TreeId } from '../../../core/primitives.ts';
import { clip } from '../../../core/text.ts';
import { fromFeatures } from '../../../engine/feature.ts';
import { inspectWork } from '../../../engine/operations/work/inspect.ts';
import { listWorks } from '../../../engine/operations/work/list.ts';
import { workDiff, workEvents, workText } from '../../../engine/operations/work/read.ts';
import type { Program } from '../../../engine/program.ts';
import { campaignEntry, campaignView, inspectCampaign, listCampaigns } from '../../campaign/index.ts';
import { projectMetrics } from '../../governance/index.ts';
import { listTraces } from '../../sessions/index.ts';
import { type ApiAnswer, type ApiQuery, type ApiTopic, patchesIn } from '../model/api.ts';
import { campaignNeeds, needsOf } from '../model/needs.ts';
import { ledgerStamp } from './index.ts';

const DIFF_CHARS = 4_000_000;
const TEXT_CHARS = 500_000;
const MOST_ROWS = 2000;

interface Handler<T extends ApiTopic> {
  readonly query: Schema.Schema<ApiQuery<T>>;
  readonly answer: (query: ApiQuery<T>) => Program<ApiAnswer<T>>;
}

const NOTHING = Schema.Struct({});

const overview: Program<ApiAnswer<'overview'>> = Effect.gen(function* () {
  const { works, warnings } = yield* listWorks;
  const { campaigns, warnings: more } = yield* listCampaigns;
  const unmerged = campaigns.filter(({ status }) => status !== 'merged');
  const needs = needsOf(works, yield* Effect.forEach(unmerged, inspectCampaign));
  return { needs, works, campaigns, warnings: [...warnings, ...more] };
});

/** Whichever feature has a table of that name fills the page. */
const tableOf = <T extends 'memories' | 'skills'>(name: T): Handler<T> => ({
  query: NOTHING,
  answer: () =>
    Effect.flatMap(fromFeatures('tables'), (all) => {
      const read = all.find((tables) => name in tables)?.[name];
      return read
        ? (read(MOST_ROWS) as Program<ApiAnswer<T>>)
        : failure('not_found', `This build keeps no ${name}.`, '');
    }),
});

/** Every handler only reads. */
const HANDLERS: { readonly [T in ApiTopic]: Handler<T> } = {
  pulse: { query: NOTHING, answer: () => Effect.map(ledgerStamp, (stamp) => ({ stamp })) },
  overview: { query: NOTHING, answer: () => overview },
  work: {
    query: Schema.Struct({ id: Schema.String }),
    answer: ({ id }) =>
      Effect.zipWith(workEvents(id), inspectWork(id), (events, { work: { status, obstacles }, warnings }) => ({
        events,
        status,
        obstacles,
        warnings,
      })),
  },
  diff: {
    query: Schema.Struct({ id: Schema.String, candidate: TreeId }),
    answer: ({ id, candidate }) =>
      Effect.map(workDiff(id, { candidate }), ({ diff }) => ({ patches: patchesIn(diff, DIFF_CHARS) })),
  },
  text: {
    query: Schema.Struct({ id: Schema.String, hash: Hash }),
    answer: ({ id, hash }) => Effect.map(workText(id, hash), (text) => ({ text: clip(text, TEXT_CHARS) })),
  },
  campaign: {
    query: Schema.Struct({ name: Schema.String }),
    answer: (choice) =>
      Effect.zipWith(inspectCampaign(choice), listWorks, ({ campaign, held }, { works }) => ({
        campaign: campaignView(campaign, held),
        needs: campaignNeeds({ campaign, held }, works),
        next: campaignEntry(campaign, held).next,
      })),
  },
  metrics: {
    query: NOTHING,
    answer: () =>
      Effect.map(projectMetrics(), ({ metrics: { works: _, ...figures }, warnings }) => ({ ...figures, warnings })),
  },
  traces: {
    query: NOTHING,
    answer: () => Effect.map(listTraces({ last: MOST_ROWS }), ({ traces, ...rest }) => ({ rows: traces, ...rest })),
  },
  memories: tableOf('memories'),
  skills: tableOf('skills'),
};

export const isTopic = (word: string): word is ApiTopic => Object.hasOwn(HANDLERS, word);

export const answerTo = <T extends ApiTopic>(topic: T, query: unknown): Program<ApiAnswer<T>> =>
  Schema.decodeUnknown(HANDLERS[topic].query)(query).pipe(
    Effect.mapError(() => failure('usage', `That is no query for ${topic}.`, 'A parameter is missing or malformed.')),
    Effect.flatMap(HANDLERS[topic].answer),
  );
