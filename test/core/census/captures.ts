import { readdirSync, readFileSync } from 'node:fs';
import { readCensus } from '../../../src/core/census/read.ts';

const FOLDER = 'test/captures';

/** The text of each case, by `RUN@VERSION`. scripts/capture-census.mjs records them. */
export const CAPTURES = Object.fromEntries(
  readdirSync(FOLDER)
    .filter((name) => name.endsWith('.txt'))
    .map((name) => {
      const [, ...parts] = readFileSync(`${FOLDER}/${name}`, 'utf8').split(/^@@@ /m);
      const cases = parts.map((part) => [part.slice(0, part.indexOf('\n')), part.slice(part.indexOf('\n') + 1)]);
      return [name.replace(/\.txt$/, ''), Object.fromEntries(cases)];
    }),
);

export const fromOutput = (output, truncated = false) => readCensus({ output, truncated, reports: [] });
export const fromReports = (...reports) => readCensus({ output: '', truncated: false, reports });

/** Passed/failed/skipped, a `?` if there are only totals, and the barren files. */
export function outline(census) {
  if (!census) return null;
  const { totals, named, barren } = census;
  const counts = `${totals.passed}/${totals.failed}/${totals.skipped}${named ? '' : '?'}`;
  return [counts, ...barren.map(({ state, file }) => `${state} ${file}`)].join(' ');
}

export const namesIn = (census, outcome) => census.tests.filter((it) => it.outcome === outcome).map(({ name }) => name);
