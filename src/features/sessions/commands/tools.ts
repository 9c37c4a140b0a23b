// Each is held to the project's own traces: no tool passes `everywhere`.
import * as Effect from 'effect/Effect';
import * as Schema from 'effect/Schema';
import { count, name, type Tool, toggle, tool } from '../../../commands/tools.ts';
import { pruneTraces } from '../operations/trace-store.ts';
import { auditTraces, listTraces, showTrace, summarizeTraces } from '../operations/traces.ts';

const SHOWN = 20;

const SESSION = { session_id: Schema.optional(name("Only this session's turns.")) };
const PAGE = { ...SESSION, last: Schema.optional(count(1, `Only so many, the latest. By default, ${SHOWN}.`)) };

export const TRACE_TOOLS: ReadonlyArray<Tool> = [
  tool({
    name: 'assay_traces',
    title: 'Recent turns',
    description: "Lists the project's interactive turns, latest first, each with its phase and its open violations.",
    group: 'read',
    input: PAGE,
    run: ({ session_id, last = SHOWN }) => listTraces({ session_id, last }),
  }),
  tool({
    name: 'assay_trace',
    title: 'One turn',
    description: 'Shows one turn step by step: the prompt, injected context, tool calls, audit and feedback.',
    group: 'read',
    input: { ...SESSION, trace_id: Schema.optional(name('An ID, or the start of one. By default, the latest turn.')) },
    run: ({ session_id, trace_id }) => showTrace({ session_id, id: trace_id }),
  }),
  tool({
    name: 'assay_trace_summary',
    title: 'Totals over turns',
    description: "Counts the project's turns, tool calls and violations.",
    group: 'read',
    input: SESSION,
    run: ({ session_id }) => summarizeTraces({ session_id }),
  }),
  tool({
    name: 'assay_trace_audit',
    title: 'What went wrong in turns',
    description: "Lists what went wrong in the project's turns, such as a change that was never verified.",
    group: 'read',
    input: PAGE,
    run: ({ session_id, last = SHOWN }) => auditTraces({ session_id, last }),
  }),
  tool({
    name: 'assay_prune_traces',
    title: 'Delete old traces',
    description: 'Deletes the old traces of this project.',
    group: 'admin',
    risk: 'deletes',
    input: {
      // An agent must not erase the turn that it is being judged on.
      older_than_days: count(1, 'Turns that were active since then stay.'),
      dry_run: Schema.optional(toggle('Count what would go, and delete nothing.')),
    },
    run: ({ older_than_days, dry_run = false }) =>
      Effect.map(pruneTraces({ older_than_days, dryRun: dry_run }), (pruned) => ({ dry_run, ...pruned })),
  }),
];
