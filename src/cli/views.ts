import * as Effect from 'effect/Effect';
import { command, commandNamed, flag } from '../commands/frame/command.ts';
import { route } from '../commands/frame/parse.ts';
import type { CommandLine } from '../commands/frame/run.ts';
import { Terminal } from '../commands/frame/terminal.ts';
import { NO_WORKS, type Paint, paintStatus } from '../commands/render/status.ts';
import { cell, paragraphs } from '../commands/render/table.ts';
import { inspect, list } from '../commands/work/views.ts';
import type { Issue } from '../core/issue.ts';
import { CAMPAIGN_LEDGERS } from '../core/places.ts';
import { oneLine, plural } from '../core/text.ts';
import { isFeature, nextCommand, openWorks, type WorkSummary } from '../core/work/status.ts';
import { listWorks } from '../engine/operations/work/list.ts';
import type { Program, Services } from '../engine/program.ts';
import type { CampaignEntry } from '../features/campaign/model/overview.ts';
import { Ledger } from '../services/ledger.ts';

const MOST_SHOWN = 20;

function describe(paint: Paint, work: WorkSummary): string {
  const [reason] = work.status === 'stopped' ? work.obstacles : [];
  const way = reason ? [oneLine(reason.message), reason.hint] : [nextCommand(work) ?? ''];
  const heading = `${paint('bold', work.id)}  ${paintStatus(paint, work.status)}  ${cell(work.title, 60)}`;
  return [heading, ...way.map((line) => `  ${line}`)].join('\n');
}

interface OpenCampaigns {
  readonly campaigns: ReadonlyArray<CampaignEntry>;
  readonly lines: ReadonlyArray<string>;
  readonly warnings: ReadonlyArray<Issue>;
}

/** Their code brings the parsers of settings along, which a project without campaigns need not load. */
const openCampaigns = (paint: Paint): Program<OpenCampaigns> =>
  Effect.gen(function* () {
    // `listCampaigns` turns a failure into a warning.
    const found = yield* Effect.orElseSucceed((yield* Ledger).list(CAMPAIGN_LEDGERS), () => null);
    if (found?.length === 0) return { campaigns: [], lines: [], warnings: [] };
    const [{ listCampaigns }, { progressLine }] = yield* Effect.promise(() =>
      Promise.all([
        import('../features/campaign/operations/status.ts'),
        import('../features/campaign/model/overview.ts'),
      ]),
    );
    const { campaigns: all, warnings } = yield* listCampaigns;
    const campaigns = all.filter(({ status }) => status !== 'merged');
    const lines = campaigns.flatMap(({ name, goal, status, progress_counts, next }) => [
      `${paint('bold', `campaign ${name}`)}  ${paint('cyan', status)}  ${cell(goal, 60)}`.trimEnd(),
      `  ${progressLine(progress_counts)}.`,
      `  ${next}`,
    ]);
    return { campaigns, lines, warnings };
  });

export const status = command({
  name: 'status',
  summary: 'Show the open works, and what each needs next',
  example: 'assay status',
  flags: { runtime: flag.switch("Show the interactive agent's present turn and open violations instead") },
  run: ({ runtime }) =>
    Effect.gen(function* () {
      if (runtime)
        return yield* (yield* Effect.promise(() => import('../features/sessions/commands/runtime.ts'))).runtimeReply;
      const { paint } = yield* Terminal;
      const { works, warnings } = yield* listWorks;
      const { campaigns, ...listed } = yield* openCampaigns(paint);
      const open = openWorks(works);
      const shown = open.filter((work) => !isFeature(work)).slice(0, MOST_SHOWN);
      const rest = works.filter((work) => !isFeature(work)).length - shown.length;
      const lines = [...listed.lines, ...shown.map((work) => describe(paint, work))];
      const text = paragraphs(
        lines.join('\n'),
        rest > 0 && `${lines.length ? 'And' : 'Nothing is open;'} ${plural(rest, 'other work')}: assay work list`,
      );
      return {
        data: {
          works: open.map((work) => ({ ...work, next: nextCommand(work) })),
          closed: works.length - open.length,
          ...(campaigns.length > 0 && { campaigns }),
        },
        text: text || (works.length ? 'Nothing is open.' : warnings.length ? '' : NO_WORKS),
        warnings: [...warnings, ...listed.warnings],
      };
    }),
});

/** The commands that people and scripts run over and over. Loading all the others takes longer than these do. */
export const VIEWS: Omit<CommandLine<Services>, 'layer'> = {
  version: '',
  featured: [],
  groups: {},
  commands: [status, inspect, list],
};

/** The name of the one that is asked for, if any. Help does not count, since it may speak of any command. */
export function viewIn(argv: ReadonlyArray<string>): string | undefined {
  const { name } = route(VIEWS, argv);
  const wantsHelp = argv.some((word) => /^(help|--help|-h)$/.test(word));
  return wantsHelp ? undefined : commandNamed(VIEWS, name)?.name;
}
