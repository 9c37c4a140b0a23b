import * as Effect from 'effect/Effect';
import * as Schema from 'effect/Schema';
import { clip } from '../../../core/text.ts';
import type { RemoteCheck } from '../model/forge.ts';
import type { Answer } from '../operations/services.ts';
import { byId, Maybe, Text } from './answers.ts';
import type { GitHubApi } from './github-api.ts';

export const Status = Schema.Struct({
  id: Schema.Number,
  context: Schema.String,
  state: Schema.String,
  description: Text,
  target_url: Text,
});

/** A job of GitHub Actions is a check run with the same ID. */
const Job = Schema.Struct({ id: Schema.Number, name: Schema.String, conclusion: Text, html_url: Text });
const CheckRun = Schema.Struct({
  ...Job.fields,
  output: Maybe(Schema.Struct({ title: Text, summary: Text })),
  app: Maybe(Schema.Struct({ slug: Text })),
  check_suite: Maybe(Schema.Struct({ id: Schema.Number })),
});
type CheckRun = typeof CheckRun.Type;

const WorkflowRun = Schema.Struct({
  id: Schema.Number,
  workflow_id: Schema.Number,
  event: Schema.String,
  check_suite_id: Maybe(Schema.Number),
});

const Jobs = Schema.pluck(Schema.Struct({ jobs: Schema.Array(Job) }), 'jobs');
const CheckRuns = Schema.pluck(Schema.Struct({ check_runs: Schema.Array(CheckRun) }), 'check_runs');
const WorkflowRuns = Schema.pluck(Schema.Struct({ workflow_runs: Schema.Array(WorkflowRun) }), 'workflow_runs');

const ACTIONS = 'github-actions';
const DESCRIPTION_CHARS = 4000;

function outcomeOf(word: string | null | undefined): RemoteCheck['status'] {
  if (['success', 'neutral', 'skipped'].includes(word ?? '')) return 'passed';
  return ['failure', 'error', 'timed_out', 'startup_failure'].includes(word ?? '') ? 'failed' : 'pending';
}

const latestBy = <A extends { readonly id: number }>(items: ReadonlyArray<A>, keyOf: (item: A) => string): A[] => [
  ...new Map(byId(items).map((item) => [keyOf(item), item])).values(),
];

const latestRuns = (runs: ReadonlyArray<typeof WorkflowRun.Type>): ReadonlyArray<typeof WorkflowRun.Type> =>
  latestBy(runs, ({ workflow_id, event }) => `${workflow_id} ${event}`);

const checkRunsOf = ({ pages, itemsIn }: GitHubApi, ref: string): Answer<ReadonlyArray<CheckRun>> =>
  Effect.gen(function* () {
    const askRuns = pages('GET /repos/{owner}/{repo}/actions/runs', { head_sha: ref });
    const listed = yield* pages('GET /repos/{owner}/{repo}/commits/{ref}/check-runs', { ref, filter: 'latest' });
    // A fine-grained token cannot be given the right to read checks, but can read the jobs of Actions.
    if (listed[0]?.status === 403) {
      const jobs = yield* Effect.forEach(latestRuns(yield* itemsIn(WorkflowRuns)(yield* askRuns)), ({ id }) =>
        Effect.flatMap(pages('GET /repos/{owner}/{repo}/actions/runs/{run_id}/jobs', { run_id: id }), itemsIn(Jobs)),
      );
      return jobs.flat().map((job) => ({ ...job, app: { slug: ACTIONS } }));
    }
    const all = byId(yield* itemsIn(CheckRuns)(listed));
    if (new Set(all.map(({ name }) => name)).size === all.length) return all;
    // Two workflows may have a job of one name, and both count. Of one workflow that ran twice, only the later does.
    const answer = yield* askRuns;
    const runs = [403, 404].includes(answer[0]?.status ?? 0) ? [] : yield* itemsIn(WorkflowRuns)(answer);
    const outdated = runs.filter((run) => !latestRuns(runs).includes(run));
    return all.filter(
      ({ check_suite }) => !outdated.some((run) => check_suite && run.check_suite_id === check_suite.id),
    );
  });

export const checksOf = (api: GitHubApi, ref: string): Answer<ReadonlyArray<RemoteCheck>> =>
  Effect.gen(function* () {
    const listed = yield* api.pages('GET /repos/{owner}/{repo}/commits/{ref}/statuses', { ref });
    const statuses = latestBy(yield* api.itemsIn(Schema.Array(Status))(listed), ({ context }) => context.toLowerCase());
    return [
      ...statuses.map(({ context, state, description, target_url }) => ({
        name: context,
        status: outcomeOf(state),
        description: description ?? '',
        url: target_url || null,
        job: null,
      })),
      ...(yield* checkRunsOf(api, ref)).map(({ id, name, conclusion, html_url, output, app }) => ({
        name,
        status: outcomeOf(conclusion),
        description: clip([output?.title, output?.summary].filter(Boolean).join('\n'), DESCRIPTION_CHARS),
        url: html_url || null,
        job: app?.slug === ACTIONS ? id : null,
      })),
    ];
  });
