import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import { recordCi } from '../../engine/operations/work/remote-ci.ts';
import { command, type Flag, flag } from '../frame/command.ts';
import { WORK_ID } from '../parameters.ts';
import { columns } from '../render/table.ts';
import { replyWith } from '../render/work.ts';

/** The words of the usual providers, so that a script can pass a conclusion on as it is. */
const SPELLINGS = {
  passed: ['passed', 'pass', 'success'],
  failed: ['failed', 'fail', 'failure', 'error', 'cancelled', 'canceled', 'timed_out'],
  pending: ['pending', 'queued', 'running', 'in_progress'],
} as const;
type Status = keyof typeof SPELLINGS;

const STATUS: Flag<Status> = {
  ...flag.required('passed|failed|pending', 'How the remote run ended'),
  read: ([word = '']) =>
    Either.fromNullable(
      (Object.keys(SPELLINGS) as Status[]).find((status) =>
        SPELLINGS[status].some((each) => each === word.toLowerCase()),
      ),
      () => 'one of passed, failed, pending',
    ),
};

export const recordCiCommand = command({
  name: 'work record-ci',
  summary: 'Record the result of remote CI for the present tree',
  example: 'assay work record-ci csv-newlines --status passed --name linux',
  args: { id: WORK_ID },
  flags: {
    status: STATUS,
    name: flag.text('NAME', 'Which remote check it is (default: CI)'),
    commit: flag.text('COMMIT', "The commit that was tested (default: the branch's tip)"),
    url: flag.text('URL', 'Where the run can be seen'),
  },
  run: ({ id, ...result }) =>
    Effect.flatMap(recordCi(id, result), (report) =>
      replyWith(report, () => columns(report.work.ci.map(({ name, status, url }) => [name, status, url ?? '']))),
    ),
});
