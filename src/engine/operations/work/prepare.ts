import * as Effect from 'effect/Effect';
import type { Issue } from '../../../core/issue.ts';
import { issue } from '../../../core/issue.ts';
import type { Role } from '../../../core/work/agent-outcome.ts';
import { limitsOf } from '../../../core/work/budget.ts';
import { finishedIssues } from '../../../core/work/decide.ts';
import { usesAgents } from '../../../core/work/next.ts';
import type { RunOptions } from '../../../core/work/records.ts';
import type { Work } from '../../../core/work/state.ts';
import { Agent } from '../../../services/agent.ts';
import { Lock } from '../../../services/lock.ts';
import { Project } from '../../../services/project.ts';
import { guardSettingIssues } from '../../guards/registry.ts';
import { checkCopies } from '../../ledger/copies.ts';
import { readHistory } from '../../ledger/history.ts';
import type { Program } from '../../program.ts';
import { snapshotFiles } from '../../repository/dossier.ts';
import { type Site, siteIssues, siteOf } from '../../repository/site.ts';
import { sandboxIssues } from '../../room/launch-sandbox.ts';
import { editsIn } from '../../steps/drift.ts';
import { agentChoice } from '../../steps/turn.ts';
import { reportOn, type WorkReport } from './inspect.ts';

export interface Preflight extends WorkReport {
  readonly site: Site;
  readonly checks: ReadonlyArray<{ readonly name: string; readonly issues: ReadonlyArray<Issue> }>;
}

const issuesOf = (check: Program<ReadonlyArray<Issue>>): Program<ReadonlyArray<Issue>> =>
  Effect.catchAll(check, ({ issues }) => Effect.succeed(issues));

/** Whether the agents that a run needs are there, and logged in as far as can be told. Calls no model. */
export const agentIssues = (work: Work, site: Site, options: RunOptions): Program<ReadonlyArray<Issue>> =>
  Effect.gen(function* () {
    const agent = yield* Agent;
    const { execution, review } = work.spec.workflow;
    const executes = options.goal === 'complete';
    // An agent that may execute may review.
    const reviews =
      (!executes && usesAgents(options)) ||
      (executes && (options.review_budget ?? limitsOf(work).reviewBudget) > 0 && review.agent !== execution.agent);
    const roles: Role[] = [...(executes ? ['executor' as const] : []), ...(reviews ? ['reviewer' as const] : [])];
    const root = site.entry === 'worktree' ? (yield* Project).checkout : site.checkout;
    const found = yield* Effect.forEach(roles, (role) =>
      issuesOf(Effect.flatMap(agentChoice(work, role, root), agent.check).pipe(Effect.as([]))),
    );
    return [
      ...found.flat(),
      ...(yield* sandboxIssues(work.id, work.spec)),
      ...(yield* guardSettingIssues(work.spec.workflow)),
    ];
  });

const busyIssues = ({ checkout }: Site): Program<ReadonlyArray<Issue>> =>
  Effect.flatMap(Lock, (lock) => lock.holder(checkout)).pipe(
    Effect.map((holder) =>
      holder
        ? [issue('checkout_busy', `${checkout} is in use by ${holder.purpose}.`, 'Wait for it, or pass --worktree.')]
        : [],
    ),
  );

/** Why the agent could not be set to work at a site. Changes nothing. */
export const checkoutIssues = (work: Work, site: Site): Program<ReadonlyArray<Issue>> =>
  Effect.flatMap(busyIssues(site), (busy) =>
    busy.length ? Effect.succeed(busy) : issuesOf(siteIssues(work, site, 'complete')),
  );

/** Says whether a run could start, with every reason why not. Changes nothing. */
export const prepareWork = (
  id: string,
  { worktree = false }: { readonly worktree?: boolean } = {},
): Program<Preflight> =>
  Effect.gen(function* () {
    const history = yield* readHistory(id);
    const { work } = history;
    const site = yield* siteOf(work, worktree);
    const dossier = Effect.andThen(snapshotFiles(work), checkCopies(history));
    const checks = [
      { name: 'dossier', issues: [...finishedIssues(work), ...(yield* issuesOf(dossier))] },
      { name: 'checkout', issues: yield* checkoutIssues(work, site) },
      { name: 'agent', issues: yield* agentIssues(work, site, { goal: 'complete' }) },
    ];
    const report = yield* reportOn(history);
    const root = site.entry === 'stay' ? site.checkout : (yield* Project).checkout;
    const edited = (yield* Effect.orElseSucceed(editsIn(work, root), () => [])).map(({ path }) =>
      issue(
        'contract_drift',
        `${path} has changed since it was snapshotted; runs read the snapshot.`,
        `Take it in with \`assay work amend ${id}\`.`,
      ),
    );
    return { ...report, warnings: edited.length ? edited : report.warnings, site, checks };
  });
