import { broken, cutShort, type Format, gist, test } from '../format.ts';
import { within } from '../outline.ts';

const HEADER = /^(?:\[INFO\] )? T E S T S$/;
/** The lines for single classes go on to give the time. */
const SUMMARY = /^(?:\[\w+\] )?Tests run: (\d+), Failures: (\d+), Errors: (\d+), Skipped: (\d+)(?:, Flakes: \d+)?$/;
const NOTHING = /^\[INFO\] (?:No tests to run|Tests are skipped)\.$/;
const UNCOMPILED = /^\[ERROR\] COMPILATION ERROR/;
const FAILURE = /^(?:\[ERROR\] )?(?!Tests run:)(\S.*?) (?:-- | )Time elapsed: [^<]{1,30}<<< (?:FAILURE|ERROR)!$/;

/** Surefire 2 writes `method(Class)`, and Surefire 3 `Class.method`. */
function nameOf(title: string): string {
  const [, method, owner] = /^([^.(]+)\(([\w.$]+)\)$/.exec(title) ?? [];
  return method && owner ? within(owner, method) : title.replace(/^([\w.$]+)\./, '$1 > ');
}

/** Maven's own output, which has totals and failures. The names of the rest are in its reports. */
export const surefire: Format = {
  piecewise: true,
  opens: (text, at) => [HEADER, SUMMARY, NOTHING, UNCOMPILED].some((it) => it.test(text.line(at))),

  read({ text, at }) {
    const source = 'Surefire';
    if (NOTHING.test(text.line(at))) return { end: at + 1, reading: { source, tests: [], barren: [] } };
    if (UNCOMPILED.test(text.line(at))) {
      const [, file = '(sources)', cause = ''] = /^\[ERROR\] ([^:]+):\[[\d,]+\] (.*)/.exec(text.line(at + 2)) ?? [];
      return { end: at + 1, reading: { source, tests: [], barren: [broken(file, gist([cause]))] } };
    }
    const [summaryAt, nextAt] = [text.find(SUMMARY, at), text.find(HEADER, at + 1)];
    if (summaryAt >= nextAt)
      return { end: nextAt, reading: { source, tests: [cutShort(null)], barren: [], named: false } };
    const tests = text.slice(at, summaryAt).flatMap((line, n, lines) => {
      const title = FAILURE.exec(line)?.[1];
      return title ? [test(nameOf(title), null, 'failed', gist(lines.slice(n + 1, n + 2)))] : [];
    });
    const [, ran = 0, failures = 0, errors = 0, skipped = 0] = (SUMMARY.exec(text.line(summaryAt)) ?? []).map(Number);
    const failed = failures + errors;
    const stated = { passed: Math.max(0, ran - failed - skipped), failed, skipped };
    return { end: summaryAt + 1, reading: { source, tests, barren: [], stated } };
  },
};
