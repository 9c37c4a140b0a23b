import * as Effect from 'effect/Effect';
import { Terminal } from '../../../commands/frame/terminal.ts';
import { padded } from '../../../commands/frame/width.ts';
import { inSeconds, keepDrawn } from '../../../commands/render/progress.ts';
import { type Paint, paintTone } from '../../../commands/render/status.ts';
import { cell, columns, headings } from '../../../commands/render/table.ts';
import { plural } from '../../../core/text.ts';
import type { WorkEvent } from '../../../core/work/events.ts';
import { narrate, ON_TREE, type Tone, toneOf } from '../../../core/work/narrate.ts';
import { totalTokens } from '../../../core/work/records.ts';
import { Observer, type Progress } from '../../../engine/progress.ts';
import type { CampaignEvent } from '../model/events.ts';
import { countsOf, progressLine } from '../model/overview.ts';
import { timeLeftMs } from '../model/rules.ts';
import type { Campaign } from '../model/state.ts';

/** What the last three columns and the gaps need. The first two share the rest. */
const FIGURES_CHARS = 29;
const MOST_SHARED_CHARS = 100;

interface Job {
  readonly doing: string;
  readonly pass: number;
  readonly sinceMs: number;
  readonly tokens: number;
}

/** A run as its watcher knows it. */
interface Board {
  readonly campaign: Campaign | null;
  /** By feature, in the order in which they began. */
  readonly jobs: ReadonlyMap<string, Job>;
}

const EMPTY_BOARD: Board = { campaign: null, jobs: new Map() };

/** `null` where the event changes nothing about that. */
function doingAfter({ type, data }: WorkEvent): string | null {
  switch (type) {
    case 'pass_started':
      return 'the agent works';
    case 'pass_finished':
      return 'committing';
    case 'validation_started':
      return `${data.id} ${ON_TREE[data.purpose]}`;
    case 'exam_started':
      return 'the examiner works';
    case 'review_started':
      return 'in review';
    case 'agent_failed':
      return `waiting (${data.failure.kind.replace('_', ' ')})`;
    case 'run_ended':
      return data.ending === 'ready' ? 'in the landing queue' : null;
    case 'merge_started':
      return 'landing';
    case 'landing_refused':
      return 'sent back';
    default:
      return null;
  }
}

function boardAfter(board: Board, progress: Progress): Board {
  const jobs = new Map(board.jobs);
  if (progress.kind === 'campaign') {
    const { type, data } = progress.event;
    if (type === 'feature_finished' || type === 'feature_moved' || type === 'feature_held') jobs.delete(data.id);
    if (type === 'campaign_run_ended') jobs.clear();
    return { campaign: progress.campaign, jobs };
  }
  const feature = progress.kind === 'event' && progress.work.spec.campaign?.feature;
  if (!feature) return board;
  const { event, work } = progress;
  const job = jobs.get(feature) ?? { doing: 'preparing', pass: work.iterations, sinceMs: Date.parse(event.at) };
  const pass = event.type === 'pass_started' ? event.data.pass : job.pass;
  jobs.set(feature, { ...job, pass, doing: doingAfter(event) ?? job.doing, tokens: totalTokens(work.usage) });
  return { ...board, jobs };
}

function totalsLine(campaign: Campaign, nowMs: number): string {
  const leftMs = timeLeftMs(campaign, nowMs);
  const { tokens } = campaign.spent;
  return [progressLine(countsOf(campaign)), tokens && plural(tokens, 'token'), leftMs && `${inSeconds(leftMs)} left`]
    .filter(Boolean)
    .join(' · ');
}

interface Room {
  readonly rows: number;
  readonly columns: number;
}

/** The live table, in no more lines than there is room for. The totals are the last to go. */
export function boardLines(paint: Paint, { campaign, jobs }: Board, nowMs: number, room: Room): ReadonlyArray<string> {
  if (!campaign) return [];
  const until = new Date(campaign.pausedUntilMs).toISOString().slice(0, 19);
  const foot = [
    ...(campaign.pausedUntilMs > nowMs ? [paint('yellow', `Usage limit: paused until ${until}Z`)] : []),
    paint('dim', cell(totalsLine(campaign, nowMs), room.columns)),
  ];
  const free = room.rows - foot.length - 1;
  const shown = [...jobs].slice(0, Math.max(0, jobs.size > free ? free - 1 : free));
  if (!shown.length) return foot.slice(-room.rows);

  const shared = Math.min(MOST_SHARED_CHARS, room.columns - FIGURES_CHARS);
  const half = Math.max(8, Math.floor(shared / 2));
  // Padded to the full width, so that the columns stand still as their texts change.
  const fixed = (text: string): string => padded(cell(text, half), half);
  const table = columns([
    headings(paint, 'FEATURE', 'DOING', 'PASS', 'TIME   ', 'TOKENS'),
    ...shown.map(([id, { doing, pass, sinceMs, tokens }]) => [
      fixed(`${id} ${campaign.features.get(id)?.spec.name ?? ''}`),
      fixed(doing),
      String(pass || '-'),
      inSeconds(nowMs - sinceMs),
      tokens ? tokens.toLocaleString('en-US') : '-',
    ]),
  ]);
  const hidden = jobs.size - shown.length;
  return [...table.split('\n'), ...(hidden ? [paint('dim', `and ${hidden} more`)] : []), ...foot];
}

const TONES: Readonly<Partial<Record<CampaignEvent['type'], Tone>>> = {
  feature_finished: 'good',
  feature_moved: 'bad',
  autodrive_failed: 'bad',
  feature_held: 'wary',
  claim_refuted: 'wary',
  turn_charged: 'wary',
};

/** A `routine` line is left out where the table says as much. */
type Weight = 'notable' | 'routine' | null;

function weighCampaign({ type, data }: CampaignEvent): Weight {
  if (type === 'turn_charged') return data.paused_until_ms === null ? null : 'notable';
  if (type === 'turn_claimed' || type === 'campaign_run_ended') return null;
  return type === 'feature_started' || type === 'campaign_run_started' ? 'routine' : 'notable';
}

const NOTABLE: ReadonlyArray<WorkEvent['type']> = ['landing_refused', 'agent_failed', 'drift_noticed', 'ledger_mended'];
const ROUTINE: ReadonlyArray<WorkEvent['type']> = ['pass_started', 'pass_finished', 'review_recorded', 'base_merged'];

function weighWork(event: WorkEvent): Weight {
  if (NOTABLE.includes(event.type)) return 'notable';
  const isHeldUp = event.type === 'guard_recorded' && event.data.outcome !== 'pass';
  return ROUTINE.includes(event.type) || isHeldUp || toneOf(event) === 'bad' ? 'routine' : null;
}

/** News where there is one work, and noise where there are hundreds. */
const HOUSEKEEPING = /^(Working in|Removed the worktree) /;
const SETUP = /^Setup in /;

interface Line {
  readonly text: string;
  readonly weight: Weight;
  readonly tone?: Tone | null;
}

function lineFor(progress: Progress): Line {
  const { kind } = progress;
  if (kind === 'campaign')
    return { text: progress.text, weight: weighCampaign(progress.event), tone: TONES[progress.event.type] };
  if (kind === 'activity') return { text: progress.text, weight: null };
  if (kind === 'note') {
    const { feature, text } = progress;
    const weight = HOUSEKEEPING.test(text) ? null : feature && SETUP.test(text) ? 'routine' : 'notable';
    return { text: feature ? `${feature}: ${text}` : text, weight };
  }
  const { event, work } = progress;
  const feature = work.spec.campaign?.feature;
  const tone = event.type === 'landing_refused' ? 'wary' : toneOf(event);
  return { text: `${feature}: ${narrate(event)}`, weight: feature ? weighWork(event) : null, tone };
}

/** Shows a campaign's run as it goes: a line for each thing of note and, on a terminal, a live table below them. */
export const withBoard = <A, E, R>(operation: Effect.Effect<A, E, R>): Effect.Effect<A, E, R | Terminal> =>
  Effect.gen(function* () {
    const terminal = yield* Terminal;
    const { err, paintErr, live } = terminal;
    const outer = yield* Observer;
    let board = EMPTY_BOARD;

    const observe = (progress: Progress): Effect.Effect<void> =>
      Effect.gen(function* () {
        board = boardAfter(board, progress);
        const { text, weight, tone } = lineFor(progress);
        if (weight === 'notable' || (weight && !live)) yield* err(paintTone(paintErr, tone ?? null, text));
        yield* outer(progress);
      });

    yield* keepDrawn((nowMs) =>
      boardLines(paintErr, board, nowMs, { rows: terminal.statusRows, columns: terminal.columns }),
    );
    return yield* Effect.provideService(operation, Observer, observe);
  }).pipe(Effect.scoped);
