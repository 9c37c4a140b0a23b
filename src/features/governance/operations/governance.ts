import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import { digest } from '../../../core/digest.ts';
import { failure } from '../../../core/errors.ts';
import type { Issue } from '../../../core/issue.ts';
import { workEventsIn } from '../../../core/streams/contents.ts';
import { labelOf } from '../../../core/streams/names.ts';
import { relativeTo } from '../../../core/tree.ts';
import { surveyStreams } from '../../../engine/ledger/streams.ts';
import { orRefuse, type Program } from '../../../engine/program.ts';
import { Files } from '../../../services/files.ts';
import { Project } from '../../../services/project.ts';
import { readScouts, type ScoutMark } from '../../scouts/index.ts';
import { type Mask, MOST, tooMany, typedLine } from '../model/entries.ts';
import { type Metrics, measure, metricsOf, type WorkFigures } from '../model/metrics.ts';
import { EMPTY_RECORD, type GovernanceProposal, type GovernanceReview, type ReviewMode } from '../model/record.ts';
import type { WorkSurvey } from '../model/reviews.ts';
import { linkedWork } from './entries.ts';
import { changeRecord, newest, proposalName, readRecord, refreshViews, reviewName, viewPath } from './record.ts';

/** Measures every work. A damaged ledger is left out, with a warning. */
const surveyWorks: Program<WorkSurvey & WithWarnings> = Effect.map(
  surveyStreams((stored) => Effect.succeed(measure(workEventsIn(stored) ?? []))),
  ({ found, unreadable }) => ({
    works: found.filter((work) => work !== null),
    unreadable: unreadable.map(labelOf),
    warnings: unreadable.flatMap(({ issues }) => issues),
  }),
);

export interface WithWarnings {
  /** Why some ledgers were left out. */
  readonly warnings: ReadonlyArray<Issue>;
}

/** Writes nothing, unless `save` asks for a copy as JSON in the store, whose path is then `file`. */
export const projectMetrics = ({
  save = false,
}: {
  readonly save?: boolean;
} = {}): Program<WithWarnings & { readonly metrics: Metrics; readonly file: string | null }> =>
  Effect.gen(function* () {
    const { works, warnings } = yield* surveyWorks;
    const metrics = metricsOf(works);
    const file = save ? yield* viewPath('metrics.json') : null;
    if (file) yield* (yield* Files).write(file, `${JSON.stringify(metrics, null, 2)}\n`);
    return { metrics, file, warnings };
  });

/** Records the figures and findings of a period, and renders them. */
export const reviewGovernance = ({
  mode = 'weekly',
}: {
  readonly mode?: ReviewMode;
} = {}): Program<WithWarnings & { readonly review: GovernanceReview; readonly file: string }> =>
  Effect.gen(function* () {
    const survey = yield* surveyWorks;
    const nowMs = yield* Clock.currentTimeMillis;
    const { reviews } = yield* changeRecord({ kind: 'review', mode, nowMs, survey });
    const review = yield* newest(reviews);
    yield* refreshViews;
    return { review, file: yield* viewPath(reviewName(review)), warnings: survey.warnings };
  });

const RESEARCH_BYTES = 64 * 1024 * 1024;

export interface ProposalRequest {
  readonly title: string;
  /** Absolute paths of local files. Only their names and hashes are recorded. */
  readonly research?: ReadonlyArray<string>;
}

const cite = (path: string, mask: Mask): Program<GovernanceProposal['research'][number]> =>
  Effect.gen(function* () {
    const files = yield* Files;
    const [found] = yield* files.inspect([path]);
    const bytes = found?.kind === 'file' || found?.kind === 'link' ? yield* files.read(path, RESEARCH_BYTES) : null;
    if (!bytes) return yield* failure('not_found', `There is no file ${path}.`, 'Give --research a local file.');
    return { path: mask(relativeTo((yield* Project).checkout, path) ?? path), hash: digest(bytes) };
  });

/** Records a proposal, and drafts its page with the present figures as evidence. */
export const draftProposal = ({
  research: paths = [],
  ...request
}: ProposalRequest): Program<WithWarnings & { readonly proposal: GovernanceProposal; readonly file: string }> =>
  Effect.gen(function* () {
    const { mask } = yield* linkedWork(undefined);
    const title = yield* orRefuse(typedLine('--title', request.title, MOST.titleChars, mask));
    if (paths.length > MOST.paths) return yield* orRefuse(tooMany('--research', MOST.paths, 'file'));
    const research = yield* Effect.forEach(new Set(paths), (path) => cite(path, mask));
    const survey = yield* surveyWorks;
    const { proposals } = yield* changeRecord({ kind: 'propose', title, research, survey });
    const proposal = yield* newest(proposals);
    yield* refreshViews;
    return { proposal, file: yield* viewPath(proposalName(proposal)), warnings: survey.warnings };
  });

export interface GovernanceStatus extends WithWarnings {
  /** Where the rendered files are. */
  readonly folder: string;
  readonly totals: WorkFigures;
  readonly debt: { readonly open: number; readonly resolved: number };
  readonly decisions: { readonly standing: number; readonly superseded: number };
  /** Scout runs, as the operator last marked them, stale or not. */
  readonly agent_outputs: Readonly<Record<ScoutMark, number>>;
  readonly reviews: number;
  readonly last_review: { readonly id: string; readonly mode: ReviewMode; readonly at: string } | null;
  readonly proposals: number;
}

/** For a ledger of whose damage the survey has already warned. */
const unlessDamaged = <A>(read: Program<A>, instead: A): Program<A> =>
  Effect.catchTag(read, 'LedgerDamaged', () => Effect.succeed(instead));

/** Writes nothing. */
export const governanceStatus: Program<GovernanceStatus> = Effect.gen(function* () {
  const { works, warnings } = yield* surveyWorks;
  const record = yield* unlessDamaged(readRecord, EMPTY_RECORD);
  const scouts = (yield* Effect.forEach(works, ({ id }) => unlessDamaged(readScouts(id), []))).flat();
  const marked = (wanted: ScoutMark): number => scouts.filter(({ mark }) => mark === wanted).length;
  const open = record.debt.filter(({ resolved }) => !resolved).length;
  const standing = record.decisions.filter(({ superseded_by }) => !superseded_by).length;
  const last = record.reviews.at(-1);
  return {
    folder: yield* viewPath(''),
    totals: metricsOf(works).totals,
    debt: { open, resolved: record.debt.length - open },
    decisions: { standing, superseded: record.decisions.length - standing },
    agent_outputs: { raw: marked('raw'), accepted: marked('accepted'), rejected: marked('rejected') },
    reviews: record.reviews.length,
    last_review: last ? { id: last.id, mode: last.mode, at: last.at } : null,
    proposals: record.proposals.length,
    warnings,
  };
});
