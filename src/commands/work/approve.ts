import * as Effect from 'effect/Effect';
import type { AssayError } from '../../core/errors.ts';
import { requestsOf, toApprove, verdictsOf } from '../../core/work/guarding.ts';
import { shortfall } from '../../core/work/next.ts';
import { approveWork } from '../../engine/operations/work/approve.ts';
import type { RunOutcome } from '../../engine/operations/work/run.ts';
import type { Services } from '../../engine/program.ts';
import { command, flag } from '../frame/command.ts';
import { Terminal } from '../frame/terminal.ts';
import { WORK_ID } from '../parameters.ts';
import { renderRequest } from '../render/request.ts';
import { listed } from '../render/table.ts';
import { replyWith } from '../render/work.ts';

export const approve = command({
  name: 'work approve',
  summary: 'Accept a declared change that a guard holds back',
  example: 'assay work approve csv-newlines --guard test_integrity --reason "The old test expected the bug"',
  args: { id: WORK_ID },
  flags: {
    guard: flag.required('NAME', 'The guard that asks'),
    reason: flag.required('TEXT', 'Why the change is right; it goes into the evidence'),
  },
  run: ({ id, guard, reason }) =>
    Effect.flatMap(approveWork(id, { guard, reason }), (report) => {
      const granted = verdictsOf(report.state)
        .filter((verdict) => verdict.guard === guard)
        .flatMap(toApprove);
      return replyWith(report, () =>
        listed(
          'Approved, for as long as these files stay as they are:',
          granted.map(({ message }) => message),
        ),
      );
    }),
});

/** Where a person is at the terminal, puts each request to them at once. */
export const askForApprovals = (outcome: RunOutcome): Effect.Effect<RunOutcome, AssayError, Services | Terminal> =>
  Effect.gen(function* () {
    const { confirm, paintErr } = yield* Terminal;
    let latest = outcome;
    for (const verdict of outcome.work.status === 'awaiting_approval' ? requestsOf(outcome.state) : []) {
      if (!(yield* confirm(`\n${renderRequest(paintErr, verdict)}\nApprove?`))) continue;
      const report = yield* approveWork(outcome.work.id, { guard: verdict.guard, reason: 'Approved at the terminal.' });
      latest = { ...report, issues: shortfall(report.state, report.work.obstacles) };
    }
    return latest;
  });
