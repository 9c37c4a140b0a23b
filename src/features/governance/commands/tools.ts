import * as Effect from 'effect/Effect';
import * as Schema from 'effect/Schema';
import { name, text, texts, tool } from '../../../commands/tools.ts';
import { Severity } from '../model/record.ts';
import { addDebt, addDecision, listDebt, listDecisions, resolveDebt } from '../operations/entries.ts';

const ENTRY = {
  title: name('One line.'),
  reason: text('Why.'),
  paths: Schema.optional(texts("The files or globs that it concerns, from the project's root. They are not read.")),
  work_id: Schema.optional(name('The work in which it came up.')),
};

export const governanceTools = [
  tool({
    name: 'assay_record',
    title: 'Debt and decisions',
    description: "Lists the project's known shortcomings and what it has decided. Those that still stand come first.",
    group: 'read',
    input: {},
    run: () => Effect.zipWith(listDebt(), listDecisions(), ({ debt }, { decisions }) => ({ debt, decisions })),
  }),
  tool({
    name: 'assay_add_debt',
    title: 'Record debt',
    description: 'Records a shortcoming that you are leaving, so that later works on those paths are told of it.',
    group: 'write',
    input: { ...ENTRY, severity: Schema.optional(Severity.annotations({ description: 'By default, medium.' })) },
    run: ({ title, reason, paths, work_id, severity }) =>
      Effect.map(addDebt({ title, reason, paths, workId: work_id, severity }), ({ debt }) => ({ debt })),
  }),
  tool({
    name: 'assay_resolve_debt',
    title: 'Resolve debt',
    description: 'Marks debt as resolved, once you have seen that it is.',
    group: 'review',
    input: {
      debt_id: name('Such as DEBT-0001.'),
      reason: text('What shows that it is resolved.'),
      work_id: Schema.optional(name('The work that resolved it.')),
    },
    run: ({ debt_id, reason, work_id }) =>
      Effect.map(resolveDebt(debt_id, { reason, workId: work_id }), ({ debt }) => ({ debt })),
  }),
  tool({
    name: 'assay_add_decision',
    title: 'Record a decision',
    description: 'Records what the project has chosen, for later works to follow. It changes no contract.',
    group: 'review',
    input: ENTRY,
    run: ({ title, reason, paths, work_id }) =>
      Effect.map(addDecision({ title, reason, paths, workId: work_id }), ({ decision }) => ({ decision })),
  }),
];
