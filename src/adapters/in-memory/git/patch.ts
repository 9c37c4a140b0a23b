import { type StructuredPatchHunk, structuredPatch } from 'diff';
import type { Change } from '../../../core/tree.ts';

const CONTEXT_LINES = 3;

/** As git writes it: a length of one is left out, and an empty range names the line before it. */
const rangeOf = (start: number, length: number): string =>
  length === 1 ? `${start}` : `${length === 0 ? start - 1 : start},${length}`;

const hunkText = ({ oldStart, oldLines, newStart, newLines, lines }: StructuredPatchHunk): string =>
  `@@ -${rangeOf(oldStart, oldLines)} +${rangeOf(newStart, newLines)} @@\n${lines.join('\n')}\n`;

function modeLines({ before, after }: Change): string {
  if (!before) return `new file mode ${after?.mode}\n`;
  if (!after) return `deleted file mode ${before.mode}\n`;
  return before.mode === after.mode ? '' : `old mode ${before.mode}\nnew mode ${after.mode}\n`;
}

/** One file's part of a unified diff. */
export function patchOf(change: Change, before: Buffer | undefined, after: Buffer | undefined): string {
  const header = `diff --git a/${change.path} b/${change.path}\n${modeLines(change)}`;
  const [from, to] = [before ? `a/${change.path}` : '/dev/null', after ? `b/${change.path}` : '/dev/null'];
  if (before?.includes(0) || after?.includes(0)) return `${header}Binary files ${from} and ${to} differ\n`;
  const { hunks } = structuredPatch(from, to, `${before ?? ''}`, `${after ?? ''}`, '', '', { context: CONTEXT_LINES });
  return hunks.length === 0 ? header : `${header}--- ${from}\n+++ ${to}\n${hunks.map(hunkText).join('')}`;
}
