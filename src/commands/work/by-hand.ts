import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import { parseScoutRole } from '../../core/spec/config.ts';
import { plural, shortId } from '../../core/text.ts';
import { captureWork, workContext } from '../../engine/operations/work/by-hand.ts';
import { checkWork } from '../../engine/operations/work/check.ts';
import { workDiff } from '../../engine/operations/work/read.ts';
import { recordCi } from '../../engine/operations/work/record-ci.ts';
import { arg, command, type Flag, flag } from '../frame/command.ts';
import { Terminal } from '../frame/terminal.ts';
import { locatedIfGiven, WORK_ID } from '../parameters.ts';
import { withProgress } from '../render/progress.ts';
import { columns, listed, paragraphs } from '../render/table.ts';
import { replyWith, resultData, resultTable } from '../render/work.ts';

export const checkout = command({
  name: 'work checkout',
  summary: "Make the work's branch, to drive an agent yourself",
  example: 'assay work checkout csv-newlines --worktree',
  args: { id: WORK_ID },
  flags: { worktree: flag.switch('Make a worktree, and leave this checkout alone') },
  run: ({ id, worktree }) =>
    Effect.flatMap(withProgress(captureWork(id, { worktree })), (report) => {
      const next = `assay work prompt ${id} work`;
      return replyWith(report, () => `${report.work.branch} is checked out in ${report.work.checkout}.`, { next });
    }),
});

export const PROMPT_KINDS = ['plan', 'work', 'review', 'scout'] as const;

export const SCOUT_ROLE_FLAG = flag.parsed(
  'ROLE',
  'For a scout: repo-map, tests, docs, security or architecture',
  parseScoutRole,
);

export const context = command({
  name: 'work context',
  summary: 'List what such a prompt is made of',
  example: 'assay work context csv-newlines review',
  args: { id: WORK_ID, kind: arg.optionalChoice(PROMPT_KINDS, 'As for work prompt (default: work)') },
  flags: { role: SCOUT_ROLE_FLAG },
  run: ({ id, kind = 'work' }) =>
    // A scout is told the task and nothing of how the work has gone, as a planner is.
    Effect.map(workContext(id, kind === 'scout' ? 'plan' : kind), (found) => ({
      data: { id, kind, ...found },
      text: paragraphs(
        columns(
          found.files.map(({ path, bytes }) => [path, bytes === null ? 'not checked out' : plural(bytes, 'byte')]),
        ),
        listed('Excerpts from the output of:', found.failures),
        found.findings > 0 && plural(found.findings, 'finding'),
        listed('Advice:', found.advice),
      ),
    })),
});

export const capture = command({
  name: 'work capture',
  summary: "Commit what has changed in the work's checkout, and bring its dossier up to date",
  example: 'assay work capture csv-newlines',
  args: { id: WORK_ID },
  run: ({ id }) =>
    Effect.gen(function* () {
      const report = yield* withProgress(captureWork(id));
      const { files } = yield* workDiff(id);
      const { candidate, status } = report.work;
      const heading = `Tree ${shortId(candidate?.tree ?? '')} changes ${plural(files.length, 'file')} from the base`;
      const said = paragraphs(files.length ? listed(`${heading}:`, files) : `${heading}.`);
      const next = files.length && status === 'stopped' ? { next: `assay work check ${id}` } : {};
      return yield* replyWith(report, () => said, { files, ...next });
    }),
});

export const check = command({
  name: 'work check',
  summary: 'Validate the present tree, and say what was reused',
  example: 'assay work check csv-newlines',
  args: { id: WORK_ID },
  flags: { noReuse: flag.switch('Run every validation, whatever has passed before') },
  run: ({ id, noReuse }) =>
    Effect.zipWith(
      withProgress(checkWork(id, { fresh: noReuse })),
      Terminal,
      ({ tree, validations, issues }, { paint }) => ({
        data: { id, tree, evidence: 'local', validations: validations.map(resultData) },
        text: `Tree ${shortId(tree)}, checked on this machine (which says nothing of remote CI):\n${resultTable(paint, validations)}`,
        issues,
      }),
    ),
});

/** The words of the usual providers, so that a script can pass a conclusion on as it is. */
const SPELLINGS = [
  ['passed', 'pass', 'success'],
  ['failed', 'fail', 'failure', 'error', 'cancelled', 'canceled', 'timed_out'],
  ['pending', 'queued', 'running', 'in_progress'],
] as const;

const CI_STATUS: Flag<(typeof SPELLINGS)[number][0]> = {
  ...flag.required('passed|failed|pending', 'How the remote run ended'),
  read: ([word = '']) => {
    const spellings = SPELLINGS.find((words) => words.some((each) => each === word.toLowerCase()));
    return spellings ? Either.right(spellings[0]) : Either.left('one of passed, failed, pending');
  },
};

export const recordCiCommand = command({
  name: 'work record-ci',
  summary: 'Record the result of remote CI for the present tree',
  example: 'assay work record-ci csv-newlines --status passed --name linux',
  args: { id: WORK_ID },
  flags: {
    status: CI_STATUS,
    name: flag.text('NAME', 'Which remote check it is (default: CI)'),
    commit: flag.text('COMMIT', "The commit that was tested (default: the branch's tip)"),
    url: flag.text('URL', 'Where the run can be seen'),
    log: flag.text('FILE', 'The output of a run that failed, for the agent'),
  },
  run: ({ id, log, ...result }) =>
    Effect.gen(function* () {
      const report = yield* recordCi(id, { ...result, log: yield* locatedIfGiven(log) });
      return yield* replyWith(report, () =>
        columns(report.work.ci.map(({ name, status, url }) => [name, status, url ?? ''])),
      );
    }),
});
