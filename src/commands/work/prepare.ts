import * as Effect from 'effect/Effect';
import { oneLine } from '../../core/text.ts';
import { prepareWork } from '../../engine/operations/work/prepare.ts';
import { command, flag } from '../frame/command.ts';
import { Terminal } from '../frame/terminal.ts';
import { WORK_ID } from '../parameters.ts';
import { columns, listed, paragraphs } from '../render/table.ts';

export const prepare = command({
  name: 'work prepare',
  summary: 'Check that a run could start, without starting one',
  example: 'assay work prepare csv-newlines',
  args: { id: WORK_ID },
  flags: { worktree: flag.switch('Check for a run in a worktree') },
  run: ({ id, worktree }) =>
    Effect.zipWith(prepareWork(id, { worktree }), Terminal, ({ work, state, site, checks, warnings }, { paint }) => {
      const { execution, review, setup } = state.spec.workflow;
      const about: Readonly<Record<string, string>> = {
        dossier: work.dossier,
        checkout: `${site.checkout}, on ${work.branch} from ${work.base_branch}`,
        agent: `${execution.agent} executes, ${review.agent} reviews`,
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
          listed(
            'Setup:',
            setup.map((step) => oneLine(step.command)),
          ),
          listed(
            'Validations:',
            work.validations.map((check) => `${check.id}: ${oneLine(check.command)}`),
          ),
          !issues.length && ['Next:', ...commands].join('\n  '),
        ),
        issues,
        warnings,
      };
    }),
});
