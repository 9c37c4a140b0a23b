import * as Effect from 'effect/Effect';
import { byIdStart } from '../../../../core/by-id.ts';
import { failure } from '../../../../core/errors.ts';
import type { Issue } from '../../../../core/issue.ts';
import { oneLine } from '../../../../core/text.ts';
import type { Program } from '../../../../engine/program.ts';
import type { BasisKind, Rating } from '../../../sessions/index.ts';
import { selectTurns } from '../../../sessions/index.ts';
import type { NoSkill, Withheld } from '../../model/runtime-skill/advise.ts';
import {
  basisFor,
  INJECTION_TARGETS,
  type Injection,
  injectionsIn,
  targetNamed,
} from '../../model/runtime-skill/injection.ts';
import type { RuntimeSkill } from '../../model/runtime-skill/skill.ts';
import { isLearning } from '../knowledge/enabled.ts';
import { advise } from './advise.ts';
import { applyRatings } from './rate.ts';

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

export interface RateInjectionRequest extends InjectionTarget {
  readonly outcome: Rating['outcome'];
  /** `all`, `strategy` (or `skill_strategy`), `memory`, `seed` or `recipe`. */
  readonly target?: string;
}

/** The same rating of the same injection counts once. */
export const rateInjection = (request: RateInjectionRequest): Program<{ readonly injection: Injection }> =>
  Effect.gen(function* () {
    const { outcome, target: typed = 'all' } = request;
    const target = targetNamed(typed);
    if (target === null || !['positive', 'negative'].includes(outcome)) {
      const hint = `Give positive or negative, and one of ${INJECTION_TARGETS.join(', ')}.`;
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
