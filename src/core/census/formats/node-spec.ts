import type { BarrenFile, TestOutcome } from '../census.ts';
import { broken, causeIn, empty, explained, type Format, gist, test } from '../format.ts';
import { Outline } from '../outline.ts';
import { indentOf, type Transcript } from '../transcript.ts';
import { isTestFile, statedIn } from './node-summary.ts';

const RESULT = /^ *([✔✖﹣⚠▶]) (.*?)(?: \(([\d.]+)ms\)( # .*)?)?$/;
const SUMMARY = /^ℹ tests \d+$/;

/** The list of failures after the summary, in which newer versions give the only messages. */
function recapAt(text: Transcript, start: number): { end: number; messages: Map<string, string> } {
  const messages = new Map<string, string>();
  if (text.line(start + 1) !== '✖ failing tests:') return { end: start, messages };
  let at = start + 3;
  while (text.line(at).startsWith('test at ')) {
    const title = RESULT.exec(text.line(at + 1))?.[2] ?? '';
    const from = at + 2;
    for (at = from; at < text.length && /^(?: |$)/.test(text.line(at)); ) at++;
    messages.set(title, gist(text.slice(from, at)));
  }
  return { end: at, messages };
}

/** The `spec` reporter of node:test, which is the default from Node 23 on. */
export const nodeSpec: Format = {
  opensLate: true,
  opens: (text, at) =>
    SUMMARY.test(text.line(at)) ||
    (/^(?:▶ |[✔✖﹣⚠] .* \([\d.]+ms\))/.test(text.line(at)) && text.find(SUMMARY, at) < text.length),

  read({ text, at: start, since }) {
    const summaryAt = text.find(SUMMARY, start);
    const outline = new Outline();
    const tests: TestOutcome[] = [];
    const titles = new Map<TestOutcome, string>();
    const barren: BarrenFile[] = [];
    let [failures, printedFrom] = [0, since];
    for (let at = start; at < summaryAt; at++) {
      const [line, mark, title = '', duration, directive] = RESULT.exec(text.line(at)) ?? [];
      if (!line) continue;
      const indent = indentOf(line);
      if (mark === '▶' && !duration) outline.enter(indent, title, tests.length, failures);
      if (!duration) continue;
      const suite = outline.leave(indent);
      const outcome = directive || mark === '﹣' ? 'skipped' : mark === '✖' ? 'failed' : 'passed';
      const printed = text.slice(printedFrom, at);
      printedFrom = at + 1;
      if (suite && (outcome !== 'failed' || suite.failures < failures)) continue;
      if (!suite && !indent && outcome !== 'skipped' && isTestFile(title)) {
        barren.push(outcome === 'failed' ? broken(title, causeIn(printed)) : empty(title));
        continue;
      }
      const found = test(outline.nameOf(title), null, outcome);
      tests.push(found);
      titles.set(found, title);
      if (outcome === 'failed') failures++;
      // Older versions print the error here, indented and closed by an empty line.
      while (mark === '✖' && at + 1 < summaryAt && indentOf(text.line(at + 1)) > indent) at++;
    }
    let summaryEnd = summaryAt + 1;
    while (text.line(summaryEnd).startsWith('ℹ ') && !SUMMARY.test(text.line(summaryEnd))) summaryEnd++;
    const { end, messages } = recapAt(text, summaryEnd);
    const stated = statedIn(text.slice(summaryAt, summaryEnd).slice(0, 8), barren);
    const told = explained(tests, (it) => messages.get(titles.get(it) ?? ''));
    return { end, reading: { source: 'node:test', tests: told, barren, stated, named: true } };
  },
};
