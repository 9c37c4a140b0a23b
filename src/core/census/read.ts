import { type BarrenFile, type Census, ranIn, type Totals } from './census.ts';
import { byPackage, type Format, type RunReport, totalsOf, transcriptOf } from './format.ts';
import { go, goJson } from './go.ts';
import { jest, mocha, vitest } from './js-frameworks.ts';
import { bun, deno } from './js-runtimes.ts';
import { readJunit, surefire } from './junit.ts';
import { nodeSpec, tap } from './node-test.ts';
import { pytest, unittest } from './python.ts';
import { cargo, nextest } from './rust.ts';

/** Every kind of output that is read. The first to know a line takes it. */
const FORMATS: ReadonlyArray<Format> = [
  pytest,
  unittest,
  goJson,
  go,
  nextest,
  cargo,
  deno,
  bun,
  surefire,
  vitest,
  jest,
  mocha,
  nodeSpec,
  tap,
];

export interface CensusInput {
  readonly output: string;
  /** Whether the middle of the output was left out. */
  readonly truncated: boolean;
  /** The texts of JUnit XML or TAP reports. If there are any, the output is not read. */
  readonly reports: ReadonlyArray<string>;
  /** Had the run passed, this output would not have been shown. */
  readonly failuresOnly?: boolean;
}

interface Run {
  readonly format: Format;
  readonly reading: RunReport;
}

/** Goes through the output once. Each runner takes its own lines, with whatever its tests printed among them. */
function runsIn(output: string, formats: ReadonlyArray<Format>): ReadonlyArray<Run> {
  const text = transcriptOf(output);
  const runs: Run[] = [];
  let since = 0;
  for (let at = 0; at < text.length; ) {
    const format = text.line(at) ? formats.find((it) => it.opens(text, at)) : undefined;
    if (!format) {
      at++;
      continue;
    }
    const opensAnother = (line: number): boolean =>
      text.line(line) !== '' && formats.some((it) => it !== format && it.opens(text, line));
    const { end, reading } = format.read({ text, at, since, opensAnother });
    while (format.opensLate && runs.at(-1)?.reading.loose) runs.pop();
    if (reading && !(reading.loose && runs.at(-1)?.format.endsEarly)) runs.push({ format, reading });
    at = Math.max(end, at + 1);
    if (!reading?.loose) since = at;
  }
  return runs;
}

function readReport(report: string): ReadonlyArray<RunReport> {
  if (!report.trimStart().startsWith('<')) return runsIn(report, [tap]).map(({ reading }) => reading);
  const reading = readJunit(report);
  return reading ? [reading] : [];
}

function isNamed({ named, stated, tests }: RunReport): boolean {
  const { passed, failed, skipped } = totalsOf(tests);
  return named ?? (!stated || (stated.passed === passed && stated.failed === failed && stated.skipped === skipped));
}

function censusOf(readings: ReadonlyArray<RunReport>): Census | null {
  if (!readings.length) return null;
  const totals = readings.map((it) => (!isNamed(it) && it.stated) || totalsOf(it.tests));
  // A file is reported by each target or worker that needed it. The first has the cause.
  const barren = new Map<string, BarrenFile>();
  for (const it of readings.flatMap((reading) => reading.barren)) barren.set(it.file, barren.get(it.file) ?? it);
  const sum = (outcome: keyof Totals): number => totals.reduce((all, it) => all + it[outcome], 0);
  const terse = totals.filter((_, at) => readings[at]?.failuresOnly);
  return {
    sources: [...new Set(readings.map(({ source }) => source))],
    totals: { passed: sum('passed'), failed: sum('failed'), skipped: sum('skipped') },
    named: readings.every(isNamed),
    tests: readings.flatMap((it) => (isNamed(it) ? it.tests : it.tests.filter(({ outcome }) => outcome === 'failed'))),
    barren: [...barren.values()],
    ...(terse.length ? { unmatched: terse.reduce((all, it) => all + ranIn(it), 0) } : {}),
  };
}

/** `null` if no runner is recognised, a report is malformed, or the output was cut and has no final totals. */
export function readCensus({ output, truncated, reports, failuresOnly }: CensusInput): Census | null {
  if (reports.length) {
    const readings = reports.map(readReport);
    return readings.every((it) => it.length) ? censusOf(readings.flat()) : null;
  }
  const plain = runsIn(output, FORMATS);
  const runs = plain.length ? plain : runsIn(byPackage(output), FORMATS);
  const readings = runs.map(({ reading }) => (failuresOnly ? { ...reading, failuresOnly } : reading));
  if (!truncated) return censusOf(readings);
  if (runs.some(({ format, reading }) => format.piecewise || !reading.stated)) return null;
  return censusOf(readings.map((reading) => ({ ...reading, named: false })));
}
