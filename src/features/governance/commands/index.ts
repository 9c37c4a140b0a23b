import { resolve } from 'node:path';
import * as Effect from 'effect/Effect';
import { type CommandSet, command, flag } from '../../../commands/frame/command.ts';
import { Terminal } from '../../../commands/frame/terminal.ts';
import { located } from '../../../commands/parameters.ts';
import { withProgress } from '../../../commands/render/progress.ts';
import { columns, listed, paragraphs, table } from '../../../commands/render/table.ts';
import { plural, some, timeOf } from '../../../core/text.ts';
import { ReviewMode, Severity } from '../model/record.ts';
import { figureRows, percent, periodOf } from '../model/reviews.ts';
import { addDebt, addDecision, listDebt, listDecisions, resolveDebt } from '../operations/entries.ts';
import { draftProposal, governanceStatus, projectMetrics, reviewGovernance } from '../operations/governance.ts';

const ENTRY_FLAGS = {
  title: flag.required('TEXT', 'What it is, in one line'),
  reason: flag.required('TEXT', 'Why'),
  path: flag.repeated('GLOB', 'The files that it concerns, relative to the project root'),
  workId: flag.text('ID', 'The work that it came from'),
};

const OUT_FLAG = flag.text('FILE', 'Write the Markdown index here too, for you to commit');

const outRequest = (out: string | undefined): Effect.Effect<{ readonly out?: string }, never, Terminal> =>
  Effect.map(Terminal, ({ cwd }) => (out === undefined ? {} : { out: resolve(cwd, out) }));

const debtAdd = command({
  name: 'debt add',
  summary: 'Record a known shortcoming, which later works near it are told of',
  example: 'assay debt add --title "The parser reads whole files" --reason "Inputs are small" --path src/csv',
  flags: {
    ...ENTRY_FLAGS,
    type: flag.text('TYPE', 'A label, such as test or security (default: technical)'),
    severity: flag.choice(Severity.literals, 'How grave it is (default: medium)'),
  },
  run: ({ path, ...request }) =>
    Effect.map(addDebt({ ...request, paths: path }), (data) => ({
      data,
      text: `Recorded ${data.debt.id}: ${data.debt.title}\nIndex: ${data.index}`,
    })),
});

const debtList = command({
  name: 'debt list',
  summary: 'List the debt, unresolved first',
  example: 'assay debt list --out docs/debt.md',
  flags: { out: OUT_FLAG },
  run: ({ out }) =>
    Effect.zipWith(withProgress(Effect.flatMap(outRequest(out), listDebt)), Terminal, (data, { paint }) => {
      const header = ['ID', 'STATUS', 'SEVERITY', 'TYPE', 'TITLE', 'PATHS'];
      const rows = data.debt.map(({ id, resolved, severity, type, title, paths }) => [
        id,
        resolved ? paint('dim', 'resolved') : 'open',
        severity,
        type,
        title,
        some(paths, 2),
      ]);
      const list = rows.length ? table(paint, header, rows) : 'No debt is recorded. Add some with `assay debt add`.';
      return { data, text: paragraphs(list, `Index: ${data.index}`) };
    }),
});

const debtResolve = command({
  name: 'debt resolve',
  summary: 'Mark debt as resolved',
  example: 'assay debt resolve --id DEBT-0001 --work-id csv-streaming',
  flags: {
    id: flag.required('ID', 'The debt, such as DEBT-0001'),
    reason: flag.text('TEXT', 'How it was resolved'),
    workId: flag.text('ID', 'The work that resolved it'),
  },
  run: ({ id, ...request }) =>
    Effect.map(resolveDebt(id, request), (data) => {
      const { at = '', work_id = null } = data.debt.resolved ?? {};
      const by = work_id ? ` by ${work_id}` : '';
      return { data, text: `${data.debt.id} was resolved${by} at ${timeOf(at)} UTC.\nIndex: ${data.index}` };
    }),
});

const decisionsAdd = command({
  name: 'decisions add',
  summary: 'Record a decision; without --path, every later work is told of it',
  example: 'assay decisions add --title "Money is whole cents" --reason "Floats round badly"',
  flags: { ...ENTRY_FLAGS, supersedes: flag.text('ID', 'The decision that this one replaces') },
  run: ({ path, ...request }) =>
    Effect.map(addDecision({ ...request, paths: path }), (data) => {
      const { id, title, supersedes } = data.decision;
      return {
        data,
        text: `Recorded ${id}${supersedes ? ` in place of ${supersedes}` : ''}: ${title}\nIndex: ${data.index}`,
      };
    }),
});

const NONE = 'No decision is recorded. Add one with `assay decisions add`.';

const decisionsList = command({
  name: 'decisions list',
  summary: 'List the decisions, those that stand first',
  example: 'assay decisions list --out docs/decisions.md',
  flags: { out: OUT_FLAG },
  run: ({ out }) =>
    Effect.zipWith(withProgress(Effect.flatMap(outRequest(out), listDecisions)), Terminal, (data, { paint }) => {
      const header = ['ID', 'STATUS', 'ADDED', 'TITLE', 'PATHS'];
      const rows = data.decisions.map(({ id, superseded_by, at, title, paths }) => [
        id,
        superseded_by ? paint('dim', `superseded by ${superseded_by}`) : 'stands',
        at.slice(0, 10),
        title,
        some(paths, 2),
      ]);
      return { data, text: paragraphs(rows.length ? table(paint, header, rows) : NONE, `Index: ${data.index}`) };
    }),
});

const governanceReview = command({
  name: 'governance review',
  summary: 'Record the figures of a period, and what calls for attention',
  example: 'assay governance review --mode release',
  flags: {
    mode: flag.choice(ReviewMode.literals, '24 hours, 7 days (the default), or since the last release review'),
  },
  run: (request) =>
    Effect.map(reviewGovernance(request), ({ review, file, warnings }) => ({
      data: { review, file },
      text: paragraphs(
        `${review.id}, a ${review.mode} review. ${periodOf(review)}`,
        columns(figureRows(review.evidence.counts)),
        listed('Findings:', review.evidence.findings),
        `Written to ${file}`,
      ),
      warnings,
    })),
});

const governanceProposal = command({
  name: 'governance proposal',
  summary: 'Draft a proposal to change how the project uses Assay, with the figures as evidence',
  example: 'assay governance proposal --title "Allow two repair rounds" --research notes/reviews.md',
  flags: {
    title: flag.required('TEXT', 'What is proposed, in one line'),
    research: flag.repeated('PATH', 'A local file that it rests on'),
  },
  run: ({ title, research }) =>
    Effect.gen(function* () {
      const paths = (yield* Effect.forEach(research, located)).map(({ path }) => path);
      const { proposal, file, warnings } = yield* draftProposal({ title, research: paths });
      const text = `Drafted ${proposal.id}: ${proposal.title}\nFill in its sections in ${file}`;
      return { data: { proposal, file }, text, warnings };
    }),
});

const governanceMetrics = command({
  name: 'governance metrics',
  summary: 'Measure the works: first-pass rate, passes to green, false claims, flaky checks and tokens',
  example: 'assay governance metrics',
  run: () =>
    Effect.map(projectMetrics({ save: true }), ({ metrics, file, warnings }) => {
      const flaky = metrics.flaky_checks.map(
        ({ id, times, tests }) => `${id}, ${plural(times, 'time')}${tests.length ? `: ${some(tests)}` : ''}`,
      );
      return {
        data: { metrics, file },
        text: paragraphs(columns(figureRows(metrics.totals)), listed('Flaky:', flaky), `By day and by work: ${file}`),
        warnings,
      };
    }),
});

const governanceStatusCommand = command({
  name: 'governance status',
  summary: 'Count works, debt, decisions, scout outputs, reviews and proposals',
  example: 'assay governance status',
  run: () =>
    Effect.map(governanceStatus, ({ warnings, ...data }) => {
      const { totals, debt, decisions, agent_outputs: scouts, reviews, last_review: last, proposals, folder } = data;
      const rows = [
        ['Works', `${totals.works_created} created, ${totals.works_merged} merged`],
        ['First-pass rate', percent(totals.first_pass_rate)],
        ['Debt', `${debt.open} open, ${debt.resolved} resolved`],
        ['Decisions', `${decisions.standing} standing, ${decisions.superseded} superseded`],
        ['Scout outputs', `${scouts.raw} raw, ${scouts.accepted} accepted, ${scouts.rejected} rejected`],
        ['Reviews', last ? `${reviews}; the last was ${last.mode}, on ${last.at.slice(0, 10)}` : '0'],
        ['Proposals', `${proposals}`],
        ['Files', folder],
      ];
      return { data, text: columns(rows), warnings };
    }),
});

export const governanceCommands: CommandSet = {
  groups: {
    debt: 'Record known shortcomings, for later works to be told of',
    decisions: 'Record what the project has chosen, and why',
    governance: 'Measure and review how the works go',
  },
  commands: [
    debtAdd,
    debtList,
    debtResolve,
    decisionsAdd,
    decisionsList,
    governanceReview,
    governanceProposal,
    governanceMetrics,
    governanceStatusCommand,
  ],
};
