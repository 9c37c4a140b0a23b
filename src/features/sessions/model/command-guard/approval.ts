import type { Run } from '../../../../core/shell/invocation.ts';
import { readOptions } from '../../../../core/shell/options.ts';
import { type Denial, shown } from './denial.ts';

const ASSAY = /^assay(-harness|\.cjs)?$/;
const OPTIONS = 'project-root= reason= to= update-command= add-command= yes unchanged dry-run h|help';

/** The commands by which a person accepts something, or changes what a work is held to. */
export function approvalDenial({ program, words }: Run): Denial | false {
  if (!ASSAY.test(program)) return false;
  // npm takes out the `--` that ends its own options.
  const options = readOptions(
    words.filter((word) => word !== '--'),
    OPTIONS,
  );
  const command = options.operands.slice(0, 2).join(' ');
  const decides =
    /^(work approve|work amend|campaign approve|memory promote|skills promote|skills restore)$/.test(command) ||
    (/^skills (admit|seed)$/.test(command) && !options.has('dry-run')) ||
    (command === 'campaign init' && options.has('yes')) ||
    (command === 'campaign contract' && options.has('update-command', 'add-command')) ||
    (command === 'campaign transition' &&
      (options.has('unchanged') || options.values('to').some((state) => state === 'skipped' || state === 'backlog')));
  return (
    decides &&
    !options.has('help') && {
      rule: 'self_approval',
      reason: `This use of ${shown(`assay ${command}`)} records a person's decision, which an agent cannot make for them.`,
      instead: 'Tell the user what you need and why, and give them the command to run in their own terminal.',
    }
  );
}
