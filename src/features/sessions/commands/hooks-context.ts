import * as Effect from 'effect/Effect';
import { command } from '../../../commands/frame/command.ts';
import { listed, paragraphs } from '../../../commands/render/table.ts';
import { describeFinding } from '../../../core/dossier/review.ts';
import { oneLine, plain } from '../../../core/text.ts';
import { joinPath } from '../../../core/tree.ts';
import { presetOf } from '../../../core/work/layout.ts';
import type { WorkReport } from '../../../engine/operations/work/inspect.ts';
import { summaryText } from '../../campaign/index.ts';
import type { Link } from '../model/hook/observation.ts';
import { sessionContext } from '../operations/session-context.ts';

// With these, a work and a campaign fit in what an agent takes from a hook.
const LINE_CHARS = 200;
const MOST = { requirements: 12, checks: 6, findings: 4, obstacles: 3, campaigns: 1 };

function few<Item>(
  heading: string,
  most: number,
  items: ReadonlyArray<Item>,
  show: (item: Item) => string = String,
): string {
  const rest = items.length > most ? [`and ${items.length - most} more`] : [];
  return listed(heading, [...items.slice(0, most).map((item) => oneLine(show(item), LINE_CHARS)), ...rest]);
}

function workText({ work, state }: WorkReport): string {
  const { id, status, requirements, validations, obstacles } = work;
  const { brief, contract } = presetOf(state.spec);
  const path = joinPath(work.dossier, brief);
  return [
    `The active Assay work is ${id} (${status.replace('_', ' ')}): ${oneLine(work.title, LINE_CHARS)}`,
    work.checkout && `Its branch ${work.branch} is checked out in ${work.checkout}. Make changes only there.`,
    `Read ${work.dossier.startsWith('refs/') ? `\`git show ${path}\`` : path}, and ${contract} beside it. Editing them changes nothing.`,
    few('Requirements:', MOST.requirements, requirements, (each) => `${each.id} ${each.text}`),
    few('Checks:', MOST.checks, validations, (each) => `${each.status.replace('_', ' ')}: ${each.command}`),
    few('Open findings:', MOST.findings, state.findings, describeFinding),
    few('Before it can merge:', MOST.obstacles, obstacles, ({ message }) => message),
    status === 'running'
      ? 'Assay is running an agent on it now. Leave its files alone.'
      : `Before you call it done, run \`assay work check ${id}\`. Only the user approves, amends or merges.`,
  ]
    .filter(Boolean)
    .join('\n');
}

export const hooksContext = command({
  name: 'hooks context',
  summary: 'Show what an agent is told when its session starts here',
  example: 'assay hooks context',
  run: () =>
    Effect.map(sessionContext, ({ work, campaigns, rules, warnings }) => {
      const shown = campaigns.slice(0, MOST.campaigns);
      const others = campaigns.slice(MOST.campaigns).map(({ name }) => name);
      const context = plain(
        paragraphs(
          work && workText(work),
          ...shown.map((summary) => `The Assay campaign ${summaryText(summary)}`),
          few('Other open campaigns:', MOST.obstacles, others),
        ),
      );
      const links: ReadonlyArray<Link> = [
        ...(work ? [{ kind: 'work', id: work.work.id }] : []),
        ...shown.map(({ name }) => ({ kind: 'campaign', id: name })),
      ];
      return {
        data: { context, links, ...rules },
        text: context || 'No work is checked out and no campaign is open, so an agent is told of neither.',
        warnings,
      };
    }),
});
