import * as Effect from 'effect/Effect';
import { formatDuration } from '../../core/documents/duration.ts';
import { describeBefore, describeFinding, safeguardsOf } from '../../core/dossier/review.ts';
import type { Issue } from '../../core/issue.ts';
import { oneLine, plural } from '../../core/text.ts';
import { checksOf } from '../../core/work/evidence.ts';
import { requestsOf } from '../../core/work/guarding.ts';
import { nextCommand } from '../../core/work/next-command.ts';
import type { WorkReport } from '../../engine/operations/work/inspect.ts';
import type { Reply } from '../frame/command.ts';
import { Terminal } from '../frame/terminal.ts';
import { renderRequest } from './request.ts';
import { paintResult } from './results.ts';
import { nextLine, type Paint, paintStatus } from './status.ts';
import { stopReasons } from './stop-reasons.ts';
import { columns, headings, listed, paragraphs } from './table.ts';

const TEXT_CHARS = 56;
const SUMMARY_CHARS = 600;

function requirementTable(paint: Paint, { work }: WorkReport): string {
  const colour = (state: 'red' | 'green' | null): string => (state ? paint(state, state) : '-');
  const rows = work.requirements.map(({ id, text, checks, before, after, met }) => [
    oneLine(`${id} ${text}`, TEXT_CHARS),
    oneLine(checks.join(', '), TEXT_CHARS) || 'none',
    colour(before),
    colour(after),
    met === null ? '-' : met ? paint('green', 'met') : paint('red', 'not met'),
  ]);
  const header = headings(paint, 'REQUIREMENT', 'CHECKS', 'BEFORE', 'AFTER', 'REVIEW');
  return rows.length ? columns([header, ...rows]) : '';
}

const checkTable = (paint: Paint, { state }: WorkReport): string =>
  columns([
    headings(paint, 'CHECK', 'COMMAND', 'BEFORE', 'AFTER'),
    ...checksOf(state).map(({ validation, before, after, withNewTests }) => [
      validation.id,
      oneLine(validation.command, TEXT_CHARS),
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
  return paragraphs(
    `${paint('bold', work.id)}: ${paintStatus(paint, work.status)} (${cost})\n${oneLine(work.title)}`,
    requirementTable(paint, report),
    checkTable(paint, report),
    columns(safeguardsOf(state).map(([name, outcome]) => [name, oneLine(outcome, SUMMARY_CHARS)])),
    listed('Not proven:', work.not_proven),
    work.summary && state.lastPass?.claim !== 'blocked' && `Agent: ${oneLine(work.summary, SUMMARY_CHARS)}`,
    work.review && `Review: ${work.review.result}. ${oneLine(work.review.summary, SUMMARY_CHARS)}`,
    listed(
      'Findings:',
      state.findings.map((finding) => oneLine(describeFinding(finding), SUMMARY_CHARS)),
    ),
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
