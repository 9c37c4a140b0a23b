import * as Effect from 'effect/Effect';
import { arg, command, type Flag, flag, type Values } from '../../../commands/frame/command.ts';
import { Terminal } from '../../../commands/frame/terminal.ts';
import { exported, OUTPUT_FLAG } from '../../../commands/render/exported.ts';
import {
  cell,
  columns,
  countsLine,
  moreThan,
  paragraphs,
  projectCell,
  removedLine,
  table,
} from '../../../commands/render/table.ts';
import { plural, timeOf } from '../../../core/text.ts';
import type { Observation } from '../model/hook/observation.ts';
import { spanOf, type TraceSummary } from '../model/trace/trace.ts';
import { drainSpool, pruneTraces } from '../operations/trace-store.ts';
import {
  auditTraces,
  exportTraces,
  listTraces,
  showTrace,
  summarizeTraces,
  type TraceFilter,
  traceEvents,
} from '../operations/traces.ts';
import { clockOf, describeTrace, paintState, shown } from './trace-text.ts';

const USUALLY_SHOWN = 20;

const ONE_TRACE = { id: arg.optional('A trace, or the start of its ID (default: the latest)') };

const ANY_TRACE = { id: arg.optional('Only this trace') };

const FILTER_FLAGS = {
  sessionId: flag.text('ID', 'Only this session'),
  here: flag.switch('Only this repository'),
};

const PAGE_FLAGS = {
  ...FILTER_FLAGS,
  last: flag.count('N', `How many (default: ${USUALLY_SHOWN}, or all with --json)`, { min: 1 }),
};

const filterOf = ({ id, sessionId, here }: Values<typeof FILTER_FLAGS> & { id?: string }): TraceFilter => ({
  id,
  session_id: sessionId,
  everywhere: !here,
});

const noTraces = ({ sessionId, here }: Values<typeof FILTER_FLAGS>): string =>
  here || sessionId !== undefined
    ? 'No trace matches.'
    : 'There are no traces. Hooks record them; `assay doctor` tells whether they fire.';

const lastOf = (last: number | undefined, json: boolean): number | undefined =>
  last ?? (json ? undefined : USUALLY_SHOWN);

const HEADER = ['TRACE', 'STARTED', 'PROJECT', 'SESSION', 'STATUS', 'TOOLS', 'VIOLATIONS', 'PROMPT'];

const list = command({
  name: 'traces list',
  summary: 'List the turns that the hooks recorded, the latest first',
  example: 'assay traces list --here',
  flags: PAGE_FLAGS,
  anywhere: true,
  run: (input) =>
    Effect.gen(function* () {
      const { paint, json } = yield* Terminal;
      const { warnings, ...data } = yield* listTraces({ ...filterOf(input), last: lastOf(input.last, json) });
      const rows = data.traces.map((trace) => [
        trace.id,
        timeOf(trace.started_at),
        projectCell(trace.project),
        cell(trace.session_id),
        paintState(paint, trace.status),
        String(trace.tool_calls),
        String(trace.violations.length),
        shown(trace.prompt, 40),
      ]);
      const text = rows.length
        ? paragraphs(table(paint, HEADER, rows), moreThan(rows.length, data.total, '--last'))
        : noTraces(input);
      return { data, text, warnings };
    }),
});

const show = command({
  name: 'traces show',
  summary: 'Show one turn: its prompt, injected context, tool calls, audit and feedback',
  example: 'assay traces show 3f9a1c',
  args: ONE_TRACE,
  flags: FILTER_FLAGS,
  anywhere: true,
  run: (input) =>
    Effect.zipWith(showTrace(filterOf(input)), Terminal, ({ trace, warnings }, { paint }) => ({
      data: { trace },
      text: describeTrace(paint, trace),
      warnings,
    })),
});

function row(event: Observation): string[] {
  const { name, subject, notes } = spanOf(event);
  const ending = event.type === 'tool_finished' ? [event.outcome, `output: ${shown(event.output)}`] : [];
  const details = [name, shown(subject), ...notes, ...ending].filter(Boolean);
  return [cell(event.id), clockOf(event.at), event.type, details.map((each) => cell(each, 120)).join('; ')];
}

const events = command({
  name: 'traces events',
  summary: 'List the observations that a trace is folded from',
  example: 'assay traces events 3f9a1c --json',
  args: ONE_TRACE,
  flags: FILTER_FLAGS,
  anywhere: true,
  run: (input) =>
    Effect.zipWith(traceEvents(filterOf(input)), Terminal, ({ warnings, ...data }, { paint }) => ({
      data,
      text: table(paint, ['OBSERVATION', 'TIME', 'TYPE', 'DETAILS'], data.events.map(row)),
      warnings,
    })),
});

function describe(summary: TraceSummary): string | null {
  const { traces, sessions, started_at, updated_at } = summary;
  if (!started_at || !updated_at) return null;
  const rows = {
    Turns: countsLine(summary.statuses),
    'Tool calls': countsLine(summary.tool_calls),
    Context: countsLine({ injected: summary.contexts_injected }),
    Violations: countsLine(summary.violations),
    Raised: countsLine(summary.raised),
    Feedback: countsLine(summary.feedback),
  };
  return paragraphs(
    `${plural(traces, 'trace')} in ${plural(sessions, 'session')}, from ${timeOf(started_at)} to ${timeOf(updated_at)}.`,
    columns(Object.entries(rows).map(([name, counts]) => [name, counts || 'none'])),
  );
}

const summary = command({
  name: 'traces summary',
  summary: 'Count the turns, tool calls, violations and feedback of one trace, or of many',
  example: 'assay traces summary --here',
  args: ANY_TRACE,
  flags: FILTER_FLAGS,
  anywhere: true,
  run: (input) =>
    Effect.map(summarizeTraces(filterOf(input)), ({ warnings, ...data }) => ({
      data,
      text: describe(data.summary) ?? noTraces(input),
      warnings,
    })),
});

const audit = command({
  name: 'traces audit',
  summary: 'List open violations, denied calls, failed and stale turns, and damaged records',
  example: 'assay traces audit --here',
  args: ANY_TRACE,
  flags: PAGE_FLAGS,
  anywhere: true,
  run: (input) =>
    Effect.gen(function* () {
      const { paint, json } = yield* Terminal;
      const { warnings, ...data } = yield* auditTraces({ ...filterOf(input), last: lastOf(input.last, json) });
      const rows = data.findings.map(({ trace, at, code, message }) => [trace, timeOf(at), code, cell(message, 200)]);
      const counts = countsLine(data.statuses);
      const text = paragraphs(
        rows.length > 0 && table(paint, ['TRACE', 'TIME', 'FINDING', 'DETAILS'], rows),
        moreThan(rows.length, data.total, '--last'),
        counts ? `Turns: ${counts}.${rows.length ? '' : ' Nothing is amiss in them.'}` : noTraces(input),
      );
      return { data, text, warnings };
    }),
});

const exportCommand = command({
  name: 'traces export',
  summary: 'Print traces as JSON, with their spans, links and observations',
  example: 'assay traces export 3f9a1c',
  args: ANY_TRACE,
  flags: { ...FILTER_FLAGS, output: OUTPUT_FLAG },
  anywhere: true,
  run: (input) =>
    Effect.gen(function* () {
      const { warnings, ...data } = yield* exportTraces(filterOf(input));
      const total = data.traces.length;
      return { ...(yield* exported(data, input.output, { what: plural(total, 'trace'), total })), warnings };
    }),
});

const prune = command({
  name: 'traces prune',
  summary: 'Delete old traces from the disk',
  example: 'assay traces prune --older-than-days 30',
  flags: {
    olderThanDays: { ...flag.count('N', 'The age at which a trace goes; 0 takes all'), required: true } as Flag<number>,
    here: flag.switch("Only this repository's"),
    dryRun: flag.switch('Count what would go, and remove nothing'),
  },
  anywhere: true,
  run: ({ olderThanDays, here, dryRun }) =>
    Effect.gen(function* () {
      const removed = yield* pruneTraces({ older_than_days: olderThanDays, everywhere: !here, dryRun });
      const { traces, observations, damaged, tokens } = removed;
      const gone = [
        observations && `${plural(traces, 'trace')} (${plural(observations, 'observation')})`,
        damaged && plural(damaged, 'damaged record'),
        tokens && plural(tokens, 'token'),
      ].filter((each) => each !== 0);
      return { data: { dry_run: dryRun, removed }, text: removedLine(gone, dryRun) };
    }),
});

const drain = command({
  name: 'traces drain',
  summary: 'Move finished turns from the spool to the daily files; hooks run this for you',
  example: 'assay traces drain',
  // Opening a project would start git, and make the home.
  anywhere: 'unlocated',
  run: () => Effect.map(drainSpool, (data) => ({ data, text: '' })),
});

export const TRACE_COMMANDS = [list, show, events, summary, audit, exportCommand, prune, drain];
