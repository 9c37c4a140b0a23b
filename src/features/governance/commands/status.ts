import * as Effect from 'effect/Effect';
import { command } from '../../../commands/frame/command.ts';
import { columns } from '../../../commands/render/table.ts';
import { percent } from '../model/pages.ts';
import { governanceStatus } from '../operations/governance-status.ts';

export const governanceStatusCommand = command({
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
