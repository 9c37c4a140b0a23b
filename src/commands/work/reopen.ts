import * as Effect from 'effect/Effect';
import { failure } from '../../core/errors.ts';
import { reopenWork } from '../../engine/operations/work/reopen.ts';
import { runWork } from '../../engine/operations/work/run.ts';
import { command, flag } from '../frame/command.ts';
import { RUN_FLAGS, runRequest, WORK_ID } from '../parameters.ts';
import { withProgress } from '../render/progress.ts';
import { replyWith, replyWithEvidence } from '../render/work.ts';
import { RESUME_HINT } from './run.ts';

export const reopen = command({
  name: 'work reopen',
  summary: 'Send the work back with findings, or answer a blocked agent',
  example: 'assay work reopen csv-newlines --finding "CRLF inside quotes is lost" --run-repair-loop',
  interruptedHint: RESUME_HINT,
  args: { id: WORK_ID },
  flags: {
    summary: flag.text('TEXT', 'Why it goes back'),
    finding: flag.repeated('TEXT', 'One thing to mend'),
    runRepairLoop: flag.switch('Run the repair at once'),
    ...RUN_FLAGS,
  },
  run: ({ id, summary, finding, runRepairLoop, ...flags }) =>
    Effect.gen(function* () {
      if (!runRepairLoop && Object.values(flags).some((value) => value !== undefined)) {
        return yield* failure(
          'usage',
          'Limits and reviewer settings apply to a run, and this command would start none.',
          `Add --run-repair-loop, or give them to \`assay work run ${id}\`.`,
        );
      }
      const report = yield* reopenWork(id, { summary, findings: finding });
      if (runRepairLoop) return yield* replyWithEvidence(yield* runWork(id, runRequest(flags)));
      return yield* replyWith(report, () => `Reopened ${id}. It cannot merge until a pass has answered this.`);
    }).pipe(withProgress),
});
