import type { TestOutcome } from '../census.ts';
import { broken, cutShort, explained, type Format, figure, gist, test } from '../format.ts';
import type { Transcript } from '../transcript.ts';

const HEADER = /^running \d+ tests?$/;
const SUMMARY = /^test result: (?:ok|FAILED)\. \d+ passed; /;
const RESULT = /^test (.+?) \.\.\. (ok|FAILED|ignored)(?:$|, | <)/;
const UNCOMPILED = /^error: could not compile `([^`]+)`/;
const SECTION = /^(?:failures|successes):$/;

/** A doc test's line number changes with any edit above it. */
const nameOf = (title: string): string => title.replace(/ - (?:should panic|compile(?: fail)?)$| \(line \d+\)/g, '');

/** What each test printed, under its name. The list of failures comes last. */
function sectionsIn(lines: ReadonlyArray<string>) {
  const printed = new Map<string, string[]>();
  let current: string[] = [];
  for (const line of lines) {
    const title = /^---- (.+) stdout ----$/.exec(line)?.[1];
    if (title || SECTION.test(line)) current = [];
    else if (/^thread '.*panicked at /.test(line)) current.splice(0, current.length, line.replace(/ \(\d+\)/, ''));
    else if (!line.startsWith('note: run with')) current.push(line);
    if (title) printed.set(nameOf(title), current);
  }
  const listAt = lines.lastIndexOf('failures:');
  const failed = listAt < 0 ? [] : lines.slice(listAt).filter((line) => /^ {4}\S/.test(line));
  return { printed, failed: failed.map((line) => nameOf(line.trim())) };
}

/** Tests get no file: cargo names each binary on the other pipe, which may arrive out of step. */
function readBinary(text: Transcript, start: number) {
  const [summaryAt, nextAt] = [text.find(SUMMARY, start), text.find(HEADER, start + 1)];
  const sectionAt = Math.min(text.find(SECTION, start), summaryAt);
  const finished = summaryAt < text.length && sectionAt < nextAt;
  const listed = text.slice(start, Math.min(sectionAt, nextAt)).flatMap((line): TestOutcome[] => {
    const [, title, word] = RESULT.exec(line) ?? [];
    return title
      ? [test(nameOf(title), null, word === 'ok' ? 'passed' : word === 'FAILED' ? 'failed' : 'skipped')]
      : [];
  });
  if (!finished) {
    const named = listed.length > 0;
    return { end: nextAt, reading: { source: 'cargo test', tests: [...listed, cutShort(null)], barren: [], named } };
  }
  const { printed, failed } = sectionsIn(text.slice(sectionAt, summaryAt));
  const summary = text.line(summaryAt);
  const stated = {
    passed: figure(summary, 'passed'),
    failed: figure(summary, 'failed'),
    skipped: figure(summary, 'ignored'),
  };
  const all = [...listed.filter((it) => it.outcome !== 'failed'), ...failed.map((name) => test(name, null, 'failed'))];
  const tests = explained(all, ({ name }) => gist(printed.get(name) ?? []));
  return { end: summaryAt + 1, reading: { source: 'cargo test', tests, barren: [], stated } };
}

export const cargo: Format = {
  piecewise: true,
  opens: (text, at) => HEADER.test(text.line(at)) || UNCOMPILED.test(text.line(at)),
  read({ text, at, since }) {
    const crate = UNCOMPILED.exec(text.line(at))?.[1];
    if (!crate) return readBinary(text, at);
    const errors = text.slice(since, at);
    const from = errors.findIndex((line) => line.startsWith('error'));
    const barren = [broken(crate, from < 0 ? '' : gist(errors.slice(from)))];
    return { end: at + 1, reading: { source: 'cargo test', tests: [], barren } };
  },
};
