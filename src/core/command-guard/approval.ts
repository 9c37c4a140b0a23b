import type { Run } from '../shell/invocation.ts';
import { readOptions } from '../shell/options.ts';
import { baseName } from '../shell/paths.ts';
import { type Denial, shown } from './denial.ts';

const ASSAY = /^assay(-harness|\.cjs)?$/;
const LAUNCHER = /^(node|bun|npm|pnpm|yarn)$/;
const OPTIONS = 'project-root= reason= to= update-command= add-command= yes unchanged dry-run h|help';

function assayWords({ program, words }: Run): ReadonlyArray<string> | null {
  if (ASSAY.test(program)) return words;
  if (!LAUNCHER.test(program)) return null;
  const at = words.findIndex((word) => !word.startsWith('-') && word !== 'run');
  return ASSAY.test(baseName(words[at] ?? '')) ? words.slice(at + 1).filter((word) => word !== '--') : null;
}

/** The commands by which a person accepts something, or changes what a work is held to. */
export function approvalDenial(run: Run): Denial | false {
  const words = assayWords(run);
  if (!words) return false;
  const options = readOptions(words, OPTIONS);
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
