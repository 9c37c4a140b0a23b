import * as Cause from 'effect/Cause';
import type { AssayError } from '../../core/errors.ts';
import { headlineOf, issuesOf } from '../../core/fault.ts';
import { type Issue, issue } from '../../core/issue.ts';
import { plain } from '../../core/plain.ts';
import type { Reply } from './command.ts';
import { plainJson } from './plain-json.ts';
import type { Channel, Screen } from './screen.ts';

/** With `debug`, a defect shows its stack. */
export const explain = (cause: Cause.Cause<AssayError>, debug: boolean): Issue[] =>
  debug
    ? issuesOf(cause, (defect) => Cause.pretty(Cause.die(defect)), 'Please report it, with this trace.')
    : issuesOf(cause, headlineOf, 'Run the command again with ASSAY_DEBUG=1, and report the trace.');

const cleaned = ({ code, message, hint }: Issue): Issue => issue(code, plain(message), plain(hint));

export function reportJson({ stdout }: Screen, { data, issues = [], warnings = [] }: Reply): void {
  const verdict = { ok: issues.length === 0, issues: issues.map(cleaned), warnings: warnings.map(cleaned) };
  // Once to lead the object, and again so that no data can overrule it.
  stdout.print(plainJson({ ...verdict, ...data, ...verdict }));
}

const indented = (text: string): string => text.replaceAll('\n', '\n  ');

function printIssue({ print, paint }: Channel, label: string, { code, message, hint }: Issue): void {
  print(`${label}${paint('dim', `[${code}]`)}: ${indented(message)}`);
  if (hint) print(`  ${paint('cyan', 'hint')}: ${indented(hint)}`);
}

export function reportText({ stdout, stderr, separate }: Screen, reply: Reply): void {
  const { text, issues = [], digest = issues, warnings = [] } = reply;
  if (text) {
    separate();
    stdout.print(text);
  }
  if (warnings.length || digest.length) separate();
  for (const warning of warnings) printIssue(stderr, stderr.paint('yellow', 'warning'), warning);
  for (const problem of digest) printIssue(stderr, stderr.paint('red', 'error'), problem);
}
