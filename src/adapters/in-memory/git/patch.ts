import type { Change } from '../../../core/tree.ts';

const CONTEXT_LINES = 3;

const linesOf = (bytes: Buffer | undefined): string[] => bytes?.toString().match(/[^\n]*\n|[^\n]+/g) ?? [];

/** Every line of both texts, marked ` `, `-` or `+` by their longest common subsequence. */
function align(before: ReadonlyArray<string>, after: ReadonlyArray<string>): string[] {
  const width = after.length + 1;
  const table = new Uint32Array((before.length + 1) * width);
  const shared = (i: number, j: number): number => table[i * width + j] ?? 0;
  for (let i = before.length - 1; i >= 0; i--) {
    for (let j = after.length - 1; j >= 0; j--) {
      table[i * width + j] =
        before[i] === after[j] ? shared(i + 1, j + 1) + 1 : Math.max(shared(i + 1, j), shared(i, j + 1));
    }
  }
  const lines: string[] = [];
  for (let i = 0, j = 0; i < before.length || j < after.length; ) {
    if (before[i] === after[j]) {
      lines.push(` ${before[i++]}`);
      j++;
    } else if (i < before.length && shared(i + 1, j) >= shared(i, j + 1)) lines.push(`-${before[i++]}`);
    else lines.push(`+${after[j++]}`);
  }
  return lines;
}

function hunksOf(lines: ReadonlyArray<string>): string[] {
  const spans: Array<{ start: number; end: number }> = [];
  for (const [at, line] of lines.entries()) {
    if (line.startsWith(' ')) continue;
    const span = { start: Math.max(0, at - CONTEXT_LINES), end: at + CONTEXT_LINES + 1 };
    const last = spans.at(-1);
    if (last && last.end >= span.start) last.end = span.end;
    else spans.push(span);
  }
  return spans.map(({ start, end }) => {
    const range = (otherSide: string): string => {
      const count = (part: ReadonlyArray<string>): number => part.filter((line) => !line.startsWith(otherSide)).length;
      const [skipped, length] = [count(lines.slice(0, start)), count(lines.slice(start, end))];
      return length === 1 ? `${skipped + 1}` : `${skipped + Math.sign(length)},${length}`;
    };
    const body = lines
      .slice(start, end)
      .map((line) => (line.endsWith('\n') ? line : `${line}\n\\ No newline at end of file\n`));
    return `@@ -${range('+')} +${range('-')} @@\n${body.join('')}`;
  });
}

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
  const hunks = hunksOf(align(linesOf(before), linesOf(after)));
  return hunks.length === 0 ? header : `${header}--- ${from}\n+++ ${to}\n${hunks.join('')}`;
}
