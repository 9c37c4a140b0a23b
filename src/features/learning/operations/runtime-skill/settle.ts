import * as Arr from 'effect/Array';
import * as Effect from 'effect/Effect';
import type { HookAgent } from '../../../../core/shell/tool-call.ts';
import type { Work } from '../../../../core/work/state.ts';
import { requireHome } from '../../../../engine/home.ts';
import type { Program } from '../../../../engine/program.ts';
import type { Traced } from '../../../sessions/index.ts';
import { selectTurns } from '../../../sessions/index.ts';
import { turnOrigin, workOrigin } from '../../model/knowledge/origins.ts';
import { runsInTurn, runsInWork } from '../../model/recipe/runs.ts';
import { feedbackFrom } from '../../model/runtime-skill/feedback.ts';
import { type Injection, injectionsIn, sessionOfWork } from '../../model/runtime-skill/injection.ts';
import { Attribution, attributingPrompt } from '../../model/runtime-skill/questions.ts';
import { isLearning } from '../knowledge/enabled.ts';
import { countRuns } from '../recipe/learn.ts';
import { ask } from '../reflector/ask.ts';
import { applyRatings } from './rate.ts';
import { refineForLater, sweepRefinements } from './refine.ts';

const ATTRIBUTION_MS = 30_000;

const isRatedBy = ({ ratings }: Injection, origin: string): boolean => ratings.some((each) => each.origin === origin);

const takeFeedback = (turn: Traced, origin: string, background: HookAgent): Program<void> =>
  Effect.gen(function* () {
    const feedback = feedbackFrom(turn);
    if (!feedback || isRatedBy(feedback.injection, origin)) return;
    const { injection, unclear } = feedback;
    const question = { purpose: 'feedback', answer: Attribution, background, timeoutMs: ATTRIBUTION_MS };
    const asked = unclear === null ? null : yield* ask({ ...question, prompt: attributingPrompt(injection, unclear) });
    // The rules' opinions come first, and stand.
    const opinions = [...feedback.opinions, ...(asked?.answer?.opinions ?? [])];
    const ratings = Arr.dedupeWith(opinions, (a, b) => a.target === b.target).map((each) => ({ ...each, origin }));
    yield* applyRatings([injection], ratings);
  });

/** Counts a turn's checks, and what its prompt says of an earlier injection. Doing it twice changes nothing. */
export const settleTurn = (turn: Traced): Program<void> =>
  Effect.gen(function* () {
    const { agent, project } = turn.opening;
    if (agent === 'assay' || !(yield* isLearning)) return;
    const origin = turnOrigin(turn.id);
    yield* takeFeedback(turn, origin, agent);
    if (project !== null && turn.status !== 'open') yield* countRuns({ runs: runsInTurn(turn), project, origin });
    yield* sweepRefinements;
    for (const injection of injectionsIn(turn)) yield* refineForLater(injection, agent);
  });

/** A merged work proves its checks, and counts once for whatever advised its passes. */
export const settleWork = (work: Work): Program<void> =>
  Effect.gen(function* () {
    if (!work.merged || !(yield* isLearning)) return;
    const { project } = yield* requireHome;
    if (project === null) return;
    const origin = workOrigin(project, work.id);
    yield* countRuns({ runs: runsInWork(work), project, origin });
    const { turns } = yield* selectTurns({ session_id: sessionOfWork(project, work.id) });
    const unrated = turns.flatMap(injectionsIn).filter((injection) => !isRatedBy(injection, origin));
    yield* applyRatings(unrated, [{ target: 'all', outcome: 'positive', origin }]);
  });
