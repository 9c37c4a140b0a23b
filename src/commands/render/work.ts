import * as Effect from 'effect/Effect';
import { formatDuration } from '../../core/documents/duration.ts';
import {
  describeBefore,
  describeFinding,
  describeResult,
  safeguardsOf,
  withoutRepeats,
} from '../../core/dossier/review.ts';
import type { GuardVerdict } from '../../core/guards/verdict.ts';
import type { Issue, IssueCode } from '../../core/issue.ts';
import { oneLine, plural } from '../../core/text.ts';
import { checksOf } from '../../core/work/evidence.ts';
import { requestsOf, toApprove } from '../../core/work/gate.ts';
import { describeProof } from '../../core/work/proof.ts';
import type { ValidationResult } from '../../core/work/records.ts';
import { nextCommand } from '../../core/work/status.ts';
import type { WorkReport } from '../../engine/operations/work/inspect.ts';
import type { Reply } from '../frame/command.ts';
import { type Style, Terminal } from '../frame/terminal.ts';
import { nextLine, type Paint, paintStatus } from './status.ts';
import { cell, columns, headings, listed, paragraphs, table } from './table.ts';

const CELL_WIDTH = 56;

const paintResult = (paint: Paint, result: ValidationResult | null, text = describeResult(result)): string =>
  result ? paint(result.status === 'passed' ? 'green' : 'red', cell(text, CELL_WIDTH)) : text;

export const resultTable = (paint: Paint, results: ReadonlyArray<ValidationResult>): string =>
  columns(
    results.map((result) => [
      result.id,
      paintResult(paint, result),
      result.reused ? 'reused' : formatDuration(result.duration_ms),
    ]),
  );

export const resultData = ({ id, status, detail, reused, flaky, duration_ms, census }: ValidationResult): object => ({
  id,
  status,
  detail,
  reused,
  flaky,
  duration_ms,
  tests: census?.totals ?? null,
});

const FAILURE_LINES = 6;

const DIFF_STYLES: Readonly<Record<string, Style>> = { '+': 'green', '-': 'red', '@': 'cyan', d: 'bold' };

export const paintDiff = (paint: Paint, diff: string): string =>
  diff.replace(/^[-+@d].*/gm, (line) => paint(DIFF_STYLES[line.charAt(0)] ?? 'bold', line));

const indented = (text: string): string => text.replace(/^/gm, '    ');

function firstLines(text: string): string {
  const lines = text.split('\n').filter((line) => line.trim());
  return lines.slice(0, FAILURE_LINES).join('\n');
}

/** A request for approval: only the old tests that broke, each with its failure, its rewrite and the agent's reason. */
export const renderRequest = (paint: Paint, verdict: GuardVerdict): string =>
  [
    paint('yellow', `${verdict.guard} needs your approval:`),
    ...withoutRepeats(toApprove(verdict)).flatMap(({ message, failure, rewrite, reason }) => [
      `  ${paint('bold', message)}`,
      failure && indented(firstLines(failure)),
      rewrite && indented(paintDiff(paint, rewrite)),
      reason && indented(`Reason: ${reason}`),
    ]),
    verdict.omitted > 0 && `  And ${plural(verdict.omitted, 'more concern')}.`,
  ]
    .filter(Boolean)
    .join('\n');

/** Steps that a run never reached. They follow from whatever stopped it. */
const CONSEQUENCES: ReadonlyArray<IssueCode> = ['evidence_stale', 'review_missing'];

/** Why a run stopped, with one way forward: that of the first reason. A failed check keeps its pointer to the output. */
function stopReasons(issues: ReadonlyArray<Issue>): ReadonlyArray<Issue> {
  const causes = issues.filter(({ code }) => !CONSEQUENCES.includes(code));
  const told = causes.length ? causes : issues;
  const failedCheck = told.find(({ code }) => code === 'validation_failed');
  return told.map((reason, at) => (at === 0 || reason === failedCheck ? reason : { ...reason, hint: '' }));
}

const SUMMARY_CHARS = 600;

function requirementTable(paint: Paint, { work }: WorkReport): string {
  const colour = (state: 'red' | 'green' | null): string => (state ? paint(state, state) : '-');
  const rows = work.requirements.map(({ id, text, checks, before, after, met }) => [
    cell(`${id} ${text}`, CELL_WIDTH),
    cell(checks.join(', '), CELL_WIDTH) || 'none',
    colour(before),
    colour(after),
    met === null ? '-' : met ? paint('green', 'met') : paint('red', 'not met'),
  ]);
  return rows.length ? table(paint, ['REQUIREMENT', 'CHECKS', 'BEFORE', 'AFTER', 'REVIEW'], rows) : '';
}

const checkTable = (paint: Paint, { state }: WorkReport): string =>
  columns([
    headings(paint, 'CHECK', 'COMMAND', 'BEFORE', 'AFTER'),
    ...checksOf(state).map(({ validation, before, after, withNewTests }) => [
      validation.id,
      cell(validation.command, CELL_WIDTH),
      paintResult(paint, withNewTests ?? before, describeBefore({ before, withNewTests })),
      paintResult(paint, after),
    ]),
  ]);

export const describeCost = (passes: number, timeMs: number, tokens: number): string =>
  [plural(passes, 'pass', 'passes'), formatDuration(timeMs), ...(tokens ? [plural(tokens, 'token')] : [])].join(', ');

/** The evidence for a work, in the order in which a person asks about it. */
export function renderEvidence(paint: Paint, report: WorkReport): string {
  const { work, state } = report;
  const cost = describeCost(work.iterations, work.time_ms, work.tokens);
  const doubt = work.status === 'ready' && !work.proven ? paint('yellow', ', but not proven') : '';
  return paragraphs(
    `${paint('bold', work.id)}: ${paintStatus(paint, work.status)}${doubt} (${cost})\n${oneLine(work.title)}`,
    requirementTable(paint, report),
    columns(work.requirements.flatMap(({ id, proof }) => (proof ? [[id, describeProof(proof)]] : []))),
    checkTable(paint, report),
    columns(safeguardsOf(state).map(([name, outcome]) => [name, oneLine(outcome, SUMMARY_CHARS)])),
    listed('Not proven:', work.not_proven),
    work.summary && state.lastPass?.claim !== 'blocked' && `Agent: ${oneLine(work.summary, SUMMARY_CHARS)}`,
    work.review && `Review: ${work.review.result}. ${oneLine(work.review.summary, SUMMARY_CHARS)}`,
    work.pull && `Pull request: ${oneLine(work.pull)}`,
    listed('Findings:', state.findings, (finding) => oneLine(describeFinding(finding), SUMMARY_CHARS)),
    ...requestsOf(state).map((verdict) => renderRequest(paint, verdict)),
  );
}

/** The reply of any command that ends with a work in some state. The next step is added to what `say` gives. */
export const replyWith = (
  report: WorkReport & { readonly issues?: ReadonlyArray<Issue> },
  say: (paint: Paint) => string,
  more: { readonly next?: string; readonly [field: string]: unknown } = {},
): Effect.Effect<Reply, never, Terminal> =>
  Effect.map(Terminal, ({ paint }) => ({
    data: { work: report.work, next: nextCommand(report.work), ...more },
    text: paragraphs(say(paint), !report.issues?.length && nextLine(paint, more.next ?? nextCommand(report.work))),
    issues: report.issues,
    digest: stopReasons(report.issues ?? []),
    warnings: report.warnings,
  }));

export const replyWithEvidence = (report: Parameters<typeof replyWith>[0]): Effect.Effect<Reply, never, Terminal> =>
  replyWith(report, (paint) => renderEvidence(paint, report));
