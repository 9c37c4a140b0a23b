import * as Effect from 'effect/Effect';
import { Terminal } from '../../../commands/frame/terminal.ts';
import { keepDrawn } from '../../../commands/render/progress.ts';
import { paintTone } from '../../../commands/render/status.ts';
import type { WorkEvent } from '../../../core/work/events.ts';
import { narrate } from '../../../core/work/narrate.ts';
import { type Tone, toneOf } from '../../../core/work/tone.ts';
import { Observer, type Progress } from '../../../engine/progress.ts';
import type { CampaignEvent } from '../model/events.ts';
import { boardAfter, boardLines, EMPTY_BOARD } from './board.ts';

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
    const onlooker = yield* Observer;
    let board = EMPTY_BOARD;

    const hear = (progress: Progress): Effect.Effect<void> =>
      Effect.gen(function* () {
        board = boardAfter(board, progress);
        const { text, weight, tone } = lineFor(progress);
        if (weight === 'notable' || (weight && !live)) yield* err(paintTone(paintErr, tone ?? null, text));
        yield* onlooker(progress);
      });

    yield* keepDrawn((nowMs) =>
      boardLines(paintErr, board, nowMs, { rows: terminal.statusRows, columns: terminal.columns }),
    );
    return yield* Effect.provideService(operation, Observer, hear);
  }).pipe(Effect.scoped);
