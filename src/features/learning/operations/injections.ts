import * as Arr from 'effect/Array';
import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import { byIdStart } from '../../../core/by-id.ts';
import { failure } from '../../../core/errors.ts';
import type { Issue } from '../../../core/issue.ts';
import type { HookAgent } from '../../../core/shell/tool-call.ts';
import { oneLine } from '../../../core/text.ts';
import type { Work } from '../../../core/work/state.ts';
import type { Program } from '../../../engine/program.ts';
import { Secrets } from '../../../engine/secrets.ts';
import { Home } from '../../../services/home.ts';
import {
  type BasisKind,
  type Observation,
  RATING_TARGETS,
  type Rating,
  rewriteObservations,
  selectTurns,
  type Traced,
} from '../../sessions/index.ts';
import type { NoSkill, RuntimeSkill, Withheld } from '../model/advice.ts';
import { runsInTurn, runsInWork } from '../model/check-runs.ts';
import { turnOrigin, workOrigin } from '../model/collection.ts';
import {
  Attribution,
  attributingPrompt,
  basisFor,
  feedbackFrom,
  type Injection,
  injectionsIn,
  sessionOfWork,
} from '../model/injection.ts';
import { MEMORIES } from '../model/memory/decide.ts';
import { type Experience, isFit, RECIPES } from '../model/recipes.ts';
import { SKILLS } from '../model/skill/decide.ts';
import { findSkill } from '../model/skill/ledger.ts';
import { advise, refineForLater, sweepRefinements } from './advice.ts';
import { ask } from './ask.ts';
import { change, isLearning, readCollection } from './collection.ts';

export interface InjectionFilter {
  readonly session_id?: string;
  /** Every project's. Without it, only this one's. */
  readonly everywhere?: boolean;
}

export interface InjectionTarget extends InjectionFilter {
  /** An injection's ID, or enough of its start to tell it from the others. */
  readonly id: string;
}

/** The latest first. */
export const listInjections = ({
  session_id,
  everywhere,
}: InjectionFilter = {}): Program<{ readonly injections: Injection[]; readonly warnings: ReadonlyArray<Issue> }> =>
  Effect.map(selectTurns({ session_id, everywhere }), ({ turns, warnings }) => ({
    injections: turns.flatMap(injectionsIn),
    warnings,
  }));

export const showInjection = (target: InjectionTarget): Program<{ readonly injection: Injection }> =>
  Effect.gen(function* () {
    const { injections } = yield* listInjections(target);
    return {
      injection: yield* byIdStart(injections, target.id, 'injection', 'See `assay skills list --kind runtime`.'),
    };
  });

/** Whether a word is the start of an injection's ID, and names no stored skill. */
export const namesInjection = (word: string): Program<boolean> =>
  Effect.gen(function* () {
    if (Either.isRight(findSkill(yield* readCollection(SKILLS), word))) return false;
    const { injections } = yield* listInjections({ everywhere: true });
    return injections.some(({ id }) => id.startsWith(word.trim().toLowerCase()));
  });

export interface RateInjectionRequest extends InjectionTarget {
  readonly outcome: Rating['outcome'];
  /** `all`, `strategy` (or `skill_strategy`), `memory`, `seed` or `recipe`. */
  readonly target?: string;
}

/** The same rating of the same injection counts once. */
export const rateInjection = (request: RateInjectionRequest): Program<{ readonly injection: Injection }> =>
  Effect.gen(function* () {
    const { outcome, target: typed = 'all' } = request;
    const target = RATING_TARGETS.find((each) => each === (typed === 'skill_strategy' ? 'strategy' : typed));
    if (!target || !['positive', 'negative'].includes(outcome)) {
      const hint = `Give positive or negative, and one of ${RATING_TARGETS.join(', ')}.`;
      return yield* failure('invalid_input', `${oneLine(`${outcome} for ${typed}`, 80)} is not a rating.`, hint);
    }
    if (!(yield* isLearning)) {
      return yield* failure('invalid_input', 'Memory is switched off.', 'See `[memory] enabled` and ASSAY_MEMORY.');
    }
    const { injection } = yield* showInjection(request);
    if (basisFor(injection, target).length === 0) {
      const message = `${injection.id} has no ${target}. It rests on ${injection.name}.`;
      return yield* failure('invalid_input', message, 'Give another target, or none.');
    }
    yield* applyRatings([injection], [{ outcome, target, origin: `injection:${injection.id}` }]);
    return yield* showInjection(request);
  });

export interface InjectionStats extends Readonly<Record<'total' | Injection['status'], number>> {
  /** How many injections had some of each kind. */
  readonly basis: Readonly<Record<BasisKind, number>>;
}

export const injectionStats = (filter: InjectionFilter = {}): Program<InjectionStats> =>
  Effect.map(listInjections(filter), ({ injections }) => {
    const rated = (wanted: Injection['status']): number => injections.filter(({ status }) => status === wanted).length;
    const having = (wanted: BasisKind): number =>
      injections.filter(({ basis }) => basis.some(({ kind }) => kind === wanted)).length;
    return {
      total: injections.length,
      unrated: rated('unrated'),
      positive: rated('positive'),
      negative: rated('negative'),
      basis: { memory: having('memory'), skill: having('skill'), seed: having('seed'), recipe: having('recipe') },
    };
  });

export interface SkillPreview {
  readonly skill: RuntimeSkill | null;
  readonly reason: NoSkill | 'memory_off' | null;
  readonly withheld: ReadonlyArray<Withheld>;
}

/** What the hook would inject for a prompt here. It asks no model and records nothing. */
export const previewSkill = ({ text }: { readonly text: string }): Program<SkillPreview> =>
  Effect.gen(function* () {
    return (yield* isLearning) ? yield* advise(text) : { skill: null, reason: 'memory_off', withheld: [] };
  });

const isSame = (a: Rating, b: Rating): boolean =>
  a.origin === b.origin && a.target === b.target && a.outcome === b.outcome;

/** Rates the basis, and only then notes that on the injections, so that doing it again finishes what a crash left. */
const applyRatings = (injections: ReadonlyArray<Injection>, ratings: ReadonlyArray<Rating>): Program<void> =>
  Effect.gen(function* () {
    const apt = ratings.filter(({ target }) => injections.some((each) => basisFor(each, target).length > 0));
    if (apt.length === 0) return;
    for (const { target, outcome, origin } of apt) {
      const basis = injections.flatMap((injection) => basisFor(injection, target));
      const idsOf = (...kinds: ReadonlyArray<BasisKind>): string[] => [
        ...new Set(basis.filter(({ kind }) => kinds.includes(kind)).map(({ id }) => id)),
      ];
      const [memories, skills, recipes] = [idsOf('memory'), idsOf('skill', 'seed'), idsOf('recipe')];
      if (memories.length) yield* change(MEMORIES, { kind: 'rate', ids: memories, outcome, origin });
      if (skills.length) yield* change(SKILLS, { kind: 'rate', ids: skills, outcome, origin });
      if (recipes.length) yield* change(RECIPES, { kind: 'rate', ids: recipes, outcome, origin });
    }
    const edit = (seen: Observation): Observation => {
      if (seen.type !== 'context_injected' || !injections.some(({ id }) => id === seen.id)) return seen;
      const earlier = seen.ratings?.filter((old) => !apt.some((rating) => isSame(rating, old))) ?? [];
      return { ...seen, ratings: [...earlier, ...apt] };
    };
    yield* rewriteObservations('rating an injection', () =>
      Effect.succeed({ edit, dropsDamageIn: () => false, report: null }),
    );
  });

const countRuns = (experience: Experience): Program<void> =>
  Effect.gen(function* () {
    const secrets = yield* Secrets;
    const runs = experience.runs.filter((run) => isFit(run, secrets));
    if (runs.length === 0) return;
    yield* change(RECIPES, { kind: 'count', ...experience, runs });
  });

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
    const { project } = yield* Home;
    if (project === null) return;
    const origin = workOrigin(project, work.id);
    yield* countRuns({ runs: runsInWork(work), project, origin });
    const { turns } = yield* selectTurns({ session_id: sessionOfWork(project, work.id) });
    const unrated = turns.flatMap(injectionsIn).filter((injection) => !isRatedBy(injection, origin));
    yield* applyRatings(unrated, [{ target: 'all', outcome: 'positive', origin }]);
  });
