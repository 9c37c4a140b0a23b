import * as Effect from 'effect/Effect';
import type { AssayError } from '../../core/errors.ts';
import { requestsOf, verdictsOf } from '../../core/work/gate.ts';
import { shortfall } from '../../core/work/next.ts';
import { amendWork, approveWork } from '../../engine/operations/work/amend.ts';
import { abandonWork } from '../../engine/operations/work/archive.ts';
import type { RunOutcome } from '../../engine/operations/work/run.ts';
import type { Services } from '../../engine/program.ts';
import { command, flag } from '../frame/command.ts';
import { Terminal } from '../frame/terminal.ts';
import { HELD_OUT_FLAG, located, locatedIfGiven, WORK_ID } from '../parameters.ts';
import { listed } from '../render/table.ts';
import { renderRequest, replyWith } from '../render/work.ts';

export const approve = command({
  name: 'work approve',
  summary: 'Accept a declared change that a guard holds back, or one that lacks proof',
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
        .flatMap(({ concerns }) => concerns.filter(({ standing }) => standing !== 'allowed'));
      return replyWith(report, () =>
        listed('Approved, for as long as these files stay as they are:', granted, ({ message }) => message),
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

export const amend = command({
  name: 'work amend',
  summary: 'Snapshot the workflow again, and any document that you hand in',
  example: 'assay work amend csv-newlines --contract Contract.md --reason "Allow the fixtures to change"',
  args: { id: WORK_ID },
  flags: {
    brief: flag.text('FILE', 'A new brief'),
    contract: flag.text('FILE', 'A new contract'),
    policy: flag.repeated('FILE', 'Policies, in place of the present ones'),
    heldOut: HELD_OUT_FLAG,
    reason: flag.text('TEXT', 'Why; it goes into the journal'),
  },
  run: ({ id, brief, contract, policy, heldOut, reason }) =>
    Effect.gen(function* () {
      const report = yield* amendWork(id, {
        brief: yield* locatedIfGiven(brief),
        contract: yield* locatedIfGiven(contract),
        policies: yield* Effect.forEach(policy, located),
        heldOut: (yield* locatedIfGiven(heldOut))?.path,
        reason,
      });
      const { amended } = report;
      const said = amended.length
        ? `Amended the ${amended.join(', ')}. Earlier evidence no longer counts.`
        : 'Nothing has changed.';
      return yield* replyWith(report, () => said, { amended });
    }),
});

export const abandon = command({
  name: 'work abandon',
  summary: 'Give a work up; a ref keeps all of it',
  example: 'assay work abandon csv-newlines --reason "Replaced by a library"',
  args: { id: WORK_ID },
  flags: { reason: flag.text('TEXT', 'Why; it goes into the journal') },
  run: ({ id, reason }) =>
    Effect.flatMap(abandonWork(id, { reason }), ({ ref, ...report }) =>
      replyWith(report, () => `Abandoned ${id}. Its files are kept at ${ref}.`, { ref }),
    ),
});
