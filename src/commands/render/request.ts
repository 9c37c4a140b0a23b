import { withoutRepeats } from '../../core/dossier/concerns.ts';
import type { GuardVerdict } from '../../core/guards/verdict.ts';
import { plural } from '../../core/text.ts';
import { toApprove } from '../../core/work/guarding.ts';
import type { Style } from '../frame/terminal.ts';
import type { Paint } from './status.ts';

const FAILURE_LINES = 6;

const STYLES: Readonly<Record<string, Style>> = { '+': 'green', '-': 'red', '@': 'cyan', d: 'bold' };

export const paintDiff = (paint: Paint, diff: string): string =>
  diff.replace(/^[-+@d].*/gm, (line) => paint(STYLES[line.charAt(0)] ?? 'bold', line));

const indented = (text: string): string => text.replace(/^/gm, '    ');

/** A request for approval: only the old tests that broke, each with its failure, its rewrite and the agent's reason. */
export const renderRequest = (paint: Paint, verdict: GuardVerdict): string =>
  [
    paint('yellow', `${verdict.guard} needs your approval:`),
    ...withoutRepeats(toApprove(verdict)).flatMap(({ message, failure, rewrite, reason }) => [
      `  ${paint('bold', message)}`,
      failure &&
        indented(
          failure
            .split('\n')
            .filter((line) => line.trim())
            .slice(0, FAILURE_LINES)
            .join('\n'),
        ),
      rewrite && indented(paintDiff(paint, rewrite)),
      reason && indented(`Reason: ${reason}`),
    ]),
    verdict.omitted > 0 && `  And ${plural(verdict.omitted, 'more concern')}.`,
  ]
    .filter(Boolean)
    .join('\n');
