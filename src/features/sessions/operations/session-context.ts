import * as Effect from 'effect/Effect';
import { workflowDespiteErrors } from '../../../core/documents/workflow.ts';
import type { Issue } from '../../../core/issue.ts';
import { WORKFLOW_FILE } from '../../../core/places.ts';
import type { Workflow } from '../../../core/spec/work-spec.ts';
import type { Rules } from '../../../core/work/active-view.ts';
import { readProjectSource } from '../../../engine/files.ts';
import { readHistory } from '../../../engine/ledger/history.ts';
import { activeViewOf, replaceActiveViews } from '../../../engine/ledger/session.ts';
import { inspectWork, type WorkReport } from '../../../engine/operations/work/inspect.ts';
import { FINISHED, listWorks } from '../../../engine/operations/work/list.ts';
import type { Program } from '../../../engine/program.ts';
import { readWorkflow } from '../../../engine/settings.ts';
import { Git } from '../../../services/git.ts';
import { Project } from '../../../services/project.ts';
import { isRunAlive, openCampaigns, type SessionSummary, summaryOf } from '../../campaign/index.ts';
import { activeAmong, NO_RULES } from '../model/hook/active-view.ts';

/** What an agent that starts here should know. */
export interface SessionContext {
  readonly work: WorkReport | null;
  /** Those that are not merged, the latest change first. */
  readonly campaigns: ReadonlyArray<SessionSummary>;
  /** Those of `WORKFLOW.md` as it is now. */
  readonly rules: Rules;
  /** Why a part is missing. */
  readonly warnings: ReadonlyArray<Issue>;
}

const activeWork: Program<WorkReport | null> = Effect.gen(function* () {
  const open = (yield* listWorks).works.filter(({ status }) => !FINISHED.includes(status));
  const histories = yield* Effect.forEach(open, ({ id }) => readHistory(id));
  const views = histories.flatMap(({ work }) => activeViewOf(work) ?? []);
  yield* replaceActiveViews(views);
  const { branch } = yield* (yield* Git).head((yield* Project).checkout);
  const active = activeAmong(views, branch);
  return active && (yield* inspectWork(active.id));
});

const campaignSummaries: Program<ReadonlyArray<SessionSummary>> = Effect.gen(function* () {
  const all = yield* Effect.forEach(yield* openCampaigns, (campaign) =>
    Effect.map(isRunAlive(campaign), (held) => summaryOf(campaign, held)),
  );
  const open = all.filter(({ status }) => status !== 'merged');
  return open.sort((a, b) => b.last_session_date.localeCompare(a.last_session_date));
});

const rulesOf = ({ protected_paths, validations }: Workflow): Rules => ({
  protected_paths,
  checks: validations.filter(({ held_out }) => !held_out).map(({ command }) => command),
});

const readableRules: Program<Rules> = Effect.map(
  Effect.orElseSucceed(readProjectSource(WORKFLOW_FILE), () => null),
  (source) => (source ? rulesOf(workflowDespiteErrors(source)) : NO_RULES),
);

/** A part that cannot be read is left out, since the others still help. */
export const sessionContext: Program<SessionContext> = Effect.gen(function* () {
  const warnings: Issue[] = [];
  const or = <A>(part: Program<A>, nothing: A): Program<A> =>
    Effect.orElseSucceed(
      Effect.tapError(part, ({ issues }) => Effect.succeed(warnings.push(...issues))),
      () => nothing,
    );
  return {
    work: yield* or(activeWork, null),
    campaigns: yield* or(campaignSummaries, []),
    rules: yield* or(Effect.map(readWorkflow, rulesOf), yield* readableRules),
    warnings,
  };
});
