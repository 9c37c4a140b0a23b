import { clip } from '../text.ts';

const REWRITE_CHARS = 1200;
const TEST_LINES = 40;

interface Hunk {
  readonly firstLine: number;
  readonly lastLine: number;
  readonly text: string;
}

const hunksOf = (diff: string): ReadonlyArray<Hunk> =>
  diff.split(/^(?=@@ )/m).flatMap((text) => {
    const [, first, length = '1'] = /^@@ -(\d+)(?:,(\d+))?/.exec(text) ?? [];
    return first ? [{ firstLine: Number(first), lastLine: Number(first) + Number(length), text: text.trimEnd() }] : [];
  });

/** What a source file may spell out of a test's name: the whole, then its parts from the last to the first. */
export function partsOfName(name: string): ReadonlyArray<string> {
  const own = name.replace(/\[.*\]$/, '');
  return [own, ...own.split(/::| > | › |\/|\./).toReversed()].filter((part) => part.length > 2);
}

/** The line of a file on which a test is defined, going by the last part of its name that occurs there. */
export function lineOfTest(source: string, name: string): number | null {
  const at = partsOfName(name)
    .map((part) => source.indexOf(part))
    .find((index) => index >= 0);
  return at === undefined ? null : source.slice(0, at).split('\n').length;
}

/** The part of one file's diff that rewrites the test at `line`; without one, the start of the diff. */
export function rewriteAt(diff: string, line: number | null): string {
  const hunks = hunksOf(diff);
  const own =
    line === null
      ? undefined
      : hunks.find(({ firstLine, lastLine }) => lastLine >= line && firstLine <= line + TEST_LINES);
  return clip(own?.text ?? hunks.map(({ text }) => text).join('\n'), REWRITE_CHARS);
}
