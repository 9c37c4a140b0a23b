import type { BarrenFile, TestOutcome, Totals } from './census.ts';
import {
  broken,
  causeIn,
  cutShort,
  empty,
  explained,
  type Format,
  fromFirst,
  gist,
  indentOf,
  Outline,
  type TestState,
  type Transcript,
  test,
  within,
} from './format.ts';

/** Node reports a file that gave no test as a test with the file's name. A test may be named `parses a.js`, too. */
export const isTestFile = (name: string): boolean =>
  /\.[cm]?[jt]sx?$/.test(name) && (/^[^\s/]+\//.test(name) || (!name.includes(' ') && /test|spec/i.test(name)));

/** The totals in the closing lines of node:test and tape, less the files that Node counts as tests. */
function statedIn(lines: ReadonlyArray<string>, barren: ReadonlyArray<BarrenFile>): Totals | undefined {
  const figures = new Map(lines.map((line) => line.split(/ +/, 3)).map(([, word, count]) => [word, Number(count)]));
  const of = (word: string): number => figures.get(word) || 0;
  const crashed = barren.filter(({ state }) => state === 'broken').length;
  if (!figures.has('tests')) return undefined;
  return {
    passed: Math.max(0, of('pass') - (barren.length - crashed)),
    failed: Math.max(0, of('fail') + of('cancelled') - crashed),
    skipped: of('skipped') + of('todo'),
  };
}

const SPEC_RESULT = /^ *([✔✖﹣⚠▶]) (.*?)(?: \(([\d.]+)ms\)( # .*)?)?$/;
const SPEC_SUMMARY = /^ℹ tests \d+$/;

/** The list of failures after the summary, in which newer versions give the only messages. */
function recapAt(text: Transcript, start: number): { end: number; messages: Map<string, string> } {
  const messages = new Map<string, string>();
  if (text.line(start + 1) !== '✖ failing tests:') return { end: start, messages };
  let at = start + 3;
  while (text.line(at).startsWith('test at ')) {
    const title = SPEC_RESULT.exec(text.line(at + 1))?.[2] ?? '';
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
    SPEC_SUMMARY.test(text.line(at)) ||
    (/^(?:▶ |[✔✖﹣⚠] .* \([\d.]+ms\))/.test(text.line(at)) && text.find(SPEC_SUMMARY, at) < text.length),

  read({ text, at: start, since }) {
    const summaryAt = text.find(SPEC_SUMMARY, start);
    const outline = new Outline();
    const tests: TestOutcome[] = [];
    const titles = new Map<TestOutcome, string>();
    const barren: BarrenFile[] = [];
    let [failures, printedFrom] = [0, since];
    for (let at = start; at < summaryAt; at++) {
      const [line, mark, title = '', duration, directive] = SPEC_RESULT.exec(text.line(at)) ?? [];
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
    while (text.line(summaryEnd).startsWith('ℹ ') && !SPEC_SUMMARY.test(text.line(summaryEnd))) summaryEnd++;
    const { end, messages } = recapAt(text, summaryEnd);
    const stated = statedIn(text.slice(summaryAt, summaryEnd).slice(0, 8), barren);
    const told = explained(tests, (it) => messages.get(titles.get(it) ?? ''));
    return { end, reading: { source: 'node:test', tests: told, barren, stated, named: true } };
  },
};

const STEP = 4;
const HEADER = /^TAP version \d+$/;
const PLAN = /^1\.\.(\d{1,9})(?: *#.*)?$/;
const POINT = /^ *(not )?ok(?: +(?![ \t])|$)(?:\d+(?: +|$))?(?:-(?: +|$))?(.*)/;
const SUMMARY = /^# (?:tests|suites|pass|fail|cancelled|skipped|todo|duration_ms) +[\d.]{1,20}$/;
const DIRECTIVE = /(?:^| )# ?(?:skip|todo)/i;
const DURATION = / (?:# time=[\d.]+m?s|in \d+(?:ms|sec)|\([\d.]+ ?m?s\))$/;

const unescaped = (title: string): string => title.replace(/\\([#\\])/g, '$1');

interface Point {
  readonly indent: number;
  readonly title: string;
  readonly outcome: TestState;
  /** Its YAML block or, after a failure, the comments in which bats and scripts explain it. */
  readonly notes: ReadonlyArray<string>;
  readonly end: number;
}

function pointAt(text: Transcript, at: number): Point | null {
  const [line, not, description = ''] = POINT.exec(text.line(at)) ?? [];
  if (line === undefined) return null;
  const indent = indentOf(line);
  const directiveAt = description.search(DIRECTIVE);
  const title = unescaped((directiveAt < 0 ? description : description.slice(0, directiveAt)).replace(DURATION, ''));
  const outcome = directiveAt >= 0 ? 'skipped' : not ? 'failed' : 'passed';
  const opener = text.line(at + 1);
  let end = at + 1;
  if (opener.trim() === '---') {
    const closer = opener.replace('---', '...');
    const inside = (it: string): boolean => it !== closer && (!it || indentOf(it) > indent);
    while (end < text.length && inside(text.line(end))) end++;
    return { indent, title, outcome, notes: text.slice(at + 2, end), end };
  }
  while (not && /^ *#(?! Subtest)/.test(text.line(end)) && !SUMMARY.test(text.line(end))) end++;
  return { indent, title, outcome, notes: text.slice(at + 1, end), end };
}

const hasField = ({ notes, indent }: Point, field: string): boolean =>
  notes.some((note) => indentOf(note) === indent + 2 && note.startsWith(field, indent + 2));

function messageOf({ notes }: Point): string {
  const told = fromFirst(notes, /^ *(?:error|message|diff):/);
  const to = told.findIndex((note) => /^ *(?:code|stack|at):/.test(note));
  return gist(
    told.slice(0, to > 0 ? to : undefined).map((note) => note.replace(/^ *(?:#|(?:error|diff):(?: \|-?)?)/, '')),
  );
}

/** TAP, as node:test, tap, tape, bats and shell scripts write it. */
export const tap: Format = {
  opens: (text, at) => [HEADER, PLAN, /^(?:not )?ok {1,8}[^\s|]/, /^Bail out!/].some((it) => it.test(text.line(at))),

  read({ text, at: start, opensAnother }) {
    const declared = HEADER.test(text.line(start));
    const outline = new Outline();
    const tests: TestOutcome[] = [];
    const headings: string[] = [];
    const barren: BarrenFile[] = [];
    let printed: string[] = [];
    let [heading, points, failures, plan, bailed] = ['', 0, 0, -1, ''];
    let at = declared ? start + 1 : start;

    const record = (point: Point): void => {
      const { indent, title, outcome } = point;
      const suite = outline.leave(indent);
      // Subtests need not be announced.
      for (let level = (outline.indent ?? -STEP) + STEP; level < indent; level += STEP) {
        outline.enter(level, '', tests.length, failures);
      }
      const isParent = hasField(point, "type: 'suite'") || (suite && suite.tests < tests.length);
      if (isParent && (outcome !== 'failed' || (suite && suite.failures < failures))) return;
      if (suite && !indent && !isParent) {
        if (hasField(point, 'exitCode:')) return void barren.push(broken(title, causeIn(printed)));
        if (outcome !== 'failed' && isTestFile(title)) return void barren.push(empty(title));
      }
      if (outcome === 'failed') failures++;
      tests.push(test(outline.nameOf(title), null, outcome, outcome === 'failed' ? messageOf(point) : ''));
      headings.push(heading);
    };

    while (at < text.length && !bailed && (plan < 0 || points < plan)) {
      const line = text.line(at);
      if (HEADER.test(line) || (plan >= 0 && PLAN.test(line)) || (!declared && at > start && opensAnother(at))) break;
      const point = pointAt(text, at);
      at = point?.end ?? at + 1;
      if (point) {
        record(point);
        if (!point.indent) points++;
        printed = [];
      } else if (/^ *# Subtest: /.test(line)) {
        outline.enter(indentOf(line), unescaped(line.trim().slice('# Subtest: '.length)), tests.length, failures);
      } else if (line.startsWith('# ')) {
        heading = line.slice(2);
        printed.push(heading);
      } else if (PLAN.test(line)) {
        plan = Number(PLAN.exec(line)?.[1]);
        if (points) break;
      } else if (/^ *Bail out!/.test(line)) bailed = gist([line]);
      else printed.push(line);
    }

    const summaryAt = at;
    while (SUMMARY.test(text.line(at))) at++;
    const summary = text.slice(summaryAt, at);
    const isNode = summary.some((line) => line.startsWith('# duration_ms'));
    // Tape's points are assertions, and the comment above them is the name of their test.
    const isTape = summary.length > 0 && !isNode;
    const all = isTape ? tests.map((it, n) => ({ ...it, name: within(headings[n] ?? '', it.name) })) : tests;
    if (bailed) all.push(cutShort(null, undefined, bailed));
    else if (points < plan) all.push(cutShort(null, undefined, `It planned ${plan} tests and ran ${points}.`));
    else if (declared && plan < 0) all.push(cutShort(null));
    const reading = { source: isNode ? 'node:test' : 'TAP', tests: all, barren, stated: statedIn(summary, barren) };
    return { end: at, reading: { ...reading, named: true, loose: !declared && plan < 0 } };
  },
};
