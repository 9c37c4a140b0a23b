import * as Effect from 'effect/Effect';
import { arg, command, flag } from '../commands/frame/command.ts';
import { CHECK_FLAG, RUN_FLAGS, runRequest } from '../commands/parameters.ts';
import { withProgress } from '../commands/render/progress.ts';
import { paragraphs } from '../commands/render/table.ts';
import { renderEvidence, replyWith } from '../commands/render/work.ts';
import { askForApprovals } from '../commands/work/steer.ts';
import { shortId } from '../core/text.ts';
import { type GateOutcome, gateBranch } from '../engine/operations/work/gate-branch.ts';
import { ISSUE_FLAG, PR_FLAGS, replyWithPull, requirePr } from '../features/delivery/commands/index.ts';
import { readIssue } from '../features/delivery/operations/task.ts';

function verdictOf({ state: { spec, candidate }, issues, repair }: GateOutcome): string {
  const name = spec.gated?.branch ?? shortId(candidate?.commit ?? '');
  if (repair) return `The repair is on ${name} as ${shortId(repair)}.${issues.length ? '' : ' It passes the gate.'}`;
  return issues.length ? '' : `${name} passes the gate.`;
}

export const gate = command({
  name: 'gate',
  summary: 'Judge commits written elsewhere; changes no branch or file',
  example: 'assay gate csv-newlines --base main',
  interruptedHint: 'Nothing is lost. Run the same command again to go on.',
  args: { branch: arg.optional('The branch or commit to judge (default: HEAD)') },
  flags: {
    base: flag.text('BRANCH', "What it is meant for, and whose rules hold (default: the project's main branch)"),
    check: CHECK_FLAG,
    fix: flag.switch('Have the agent repair what is wrong, in one further commit on the branch'),
    issue: ISSUE_FLAG,
    ...PR_FLAGS,
    ...RUN_FLAGS,
    reviewBudget: flag.count('N', 'With --fix: repair rounds after a failed review'),
  },
  run: ({ branch, base, check, fix, issue, pr, draft, ...flags }) =>
    Effect.gen(function* () {
      yield* requirePr({ pr, draft });
      const brief = issue === undefined ? {} : yield* withProgress(readIssue(issue));
      const request = { branch, base, checks: check, fix, ...brief, ...runRequest(flags) };
      const first = yield* withProgress(gateBranch(request));
      const isApproved = !draft && (yield* askForApprovals(first)) !== first;
      const outcome = isApproved ? yield* withProgress(gateBranch(request)) : first;
      if (pr) return yield* replyWithPull(outcome, { draft }, { repair: outcome.repair });
      return yield* replyWith(outcome, (paint) => paragraphs(renderEvidence(paint, outcome), verdictOf(outcome)), {
        repair: outcome.repair,
      });
    }),
});
