import * as Effect from 'effect/Effect';
import { failure } from '../../core/errors.ts';
import { examinerOf } from '../../core/spec/config.ts';
import { oneLine } from '../../core/text.ts';
import { isExamined } from '../../core/work/exam.ts';
import { createWork, scaffoldWork } from '../../engine/operations/work/create.ts';
import type { WorkReport } from '../../engine/operations/work/inspect.ts';
import { prepareWork } from '../../engine/operations/work/run.ts';
import { arg, command, flag, type Reply } from '../frame/command.ts';
import { Terminal } from '../frame/terminal.ts';
import {
  BASE_FLAG,
  CHECK_FLAG,
  HELD_OUT_FLAG,
  located,
  locatedIfGiven,
  POLICY_FLAG,
  WORK_ID,
  workName,
} from '../parameters.ts';
import { withProgress } from '../render/progress.ts';
import { columns, listed, paragraphs } from '../render/table.ts';
import { replyWith } from '../render/work.ts';

const FORMS = 'Give ID --brief FILE --contract FILE; or --title TEXT or --task FILE, to have a contract drawn up.';

export function createdReply(report: WorkReport, more = ''): Effect.Effect<Reply, never, Terminal> {
  const { id, base_branch, dossier } = report.work;
  return replyWith(report, () => `Created ${id}, to land on ${base_branch}.\nDossier: ${dossier}${more}`);
}

const dryRunReply = ({ work }: WorkReport): Reply => ({
  data: { work, dry_run: true },
  text: `Would create ${work.id}, to land on ${work.base_branch}.\nDossier: ${work.dossier}`,
});

export const create = command({
  name: 'work create',
  summary: 'Snapshot a brief and a contract as a new work',
  example: 'assay work create csv-newlines --brief Brief.md --contract Contract.md',
  args: { id: workName(arg.optional('The name of the work; with --title or --task it can be made for you')) },
  flags: {
    brief: flag.text('FILE', 'What is wanted, in prose'),
    contract: flag.text('FILE', 'The requirements and the validations'),
    title: flag.text('TEXT', 'Instead of a brief: what is wanted, in a line'),
    task: flag.text('FILE', 'Instead of a brief and a contract: one file that says what is wanted'),
    check: CHECK_FLAG,
    policy: POLICY_FLAG,
    heldOut: HELD_OUT_FLAG,
    base: BASE_FLAG,
    dryRun: flag.switch('Say what would be created, and write nothing'),
  },
  run: ({ id, brief, contract, title, task, check, policy, heldOut, base, dryRun }) =>
    Effect.gen(function* () {
      const shared = {
        base,
        dryRun,
        policies: yield* Effect.forEach(policy, located),
        heldOut: (yield* locatedIfGiven(heldOut))?.path,
      };
      if ([brief, title, task].filter((each) => each !== undefined).length > 1) {
        return yield* failure('usage', 'Only one of --brief, --title and --task can say what is wanted.', FORMS);
      }
      const wanted = title ?? (yield* locatedIfGiven(task));
      if (wanted !== undefined) {
        const request = { ...shared, id, task: wanted, checks: check, contract: yield* locatedIfGiven(contract) };
        const report = yield* withProgress(scaffoldWork(request));
        if (dryRun) return dryRunReply(report);
        return yield* createdReply(
          report,
          `\nTo say more, edit its brief or contract and run: assay work amend ${report.work.id}`,
        );
      }
      if (!id || !brief || !contract) {
        const missing = Object.entries({ ID: id, '--brief': brief, '--contract': contract }).filter(
          ([, given]) => !given,
        );
        return yield* failure('usage', `Missing: ${missing.map(([name]) => name).join(', ')}.`, FORMS);
      }
      if (check.length)
        return yield* failure('usage', '--check goes with --title or --task.', 'Put the command in the contract.');
      const documents = { brief: yield* located(brief), contract: yield* located(contract) };
      const report = yield* withProgress(createWork({ ...shared, id, ...documents }));
      return dryRun ? dryRunReply(report) : yield* createdReply(report);
    }),
});

export const prepare = command({
  name: 'work prepare',
  summary: 'Check that a run could start, without starting one',
  example: 'assay work prepare csv-newlines',
  args: { id: WORK_ID },
  flags: { worktree: flag.switch('Check for a run in a worktree') },
  run: ({ id, worktree }) =>
    Effect.zipWith(prepareWork(id, { worktree }), Terminal, ({ work, state, site, checks, warnings }, { paint }) => {
      const { execution, review, setup } = state.spec.workflow;
      const examines = isExamined(state) ? `, ${examinerOf(state.spec.workflow).agent} examines` : '';
      const about: Readonly<Record<string, string>> = {
        dossier: work.dossier,
        checkout: `${site.checkout}, on ${work.branch} from ${work.base_branch}`,
        agent: `${execution.agent} executes, ${review.agent} reviews${examines}`,
      };
      const issues = checks.flatMap((check) => check.issues);
      const commands = [
        `assay work run ${id}${worktree ? ' --worktree' : ''}`,
        `assay branch merge --work-id ${id} --branch ${work.branch}`,
        `assay work archive ${id}`,
      ];
      const verdicts = checks.map(({ name, issues: found }) => ({ name, ok: !found.length }));
      return {
        data: { work, checks: verdicts, validations: work.validations, commands },
        text: paragraphs(
          columns(
            verdicts.map(({ name, ok }) => [ok ? paint('green', 'ok') : paint('red', 'FAIL'), name, about[name] ?? '']),
          ),
          listed('Setup:', setup, (step) => oneLine(step.command)),
          listed('Validations:', work.validations, (check) => `${check.id}: ${oneLine(check.command)}`),
          !issues.length && ['Next:', ...commands].join('\n  '),
        ),
        issues,
        warnings,
      };
    }),
});
