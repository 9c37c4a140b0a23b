import {
  type BasisKind,
  describeBasis,
  type Observation,
  type ObservationOf,
  type Rating,
  type RatingTarget,
  RUNTIME_SKILL,
} from '../../../sessions/model/hook/observation.ts';
import { ofType, type Traced } from '../../../sessions/model/trace/turns.ts';
import { type Basis, basisAmong } from './skill.ts';

export interface Injection {
  /** That of its observation. */
  readonly id: string;
  /** What it rests on, in words. Its text is not kept. */
  readonly name: string;
  readonly kind: 'runtime';
  /** Its latest rating. */
  readonly status: 'unrated' | Rating['outcome'];
  readonly at: string;
  readonly trace: string;
  readonly session_id: string;
  readonly agent: Observation['agent'];
  readonly project: string | null;
  readonly work: string | null;
  readonly chars: number;
  readonly basis: ReadonlyArray<Basis>;
  readonly ratings: ReadonlyArray<Rating>;
}

function injectionOf(seen: ObservationOf<'context_injected'>, trace: string): Injection {
  const { id, at, session_id, agent, project, links, context, ratings = [] } = seen;
  const [name, status] = [describeBasis(links), ratings.at(-1)?.outcome ?? 'unrated'] as const;
  const work = links.find(({ kind }) => kind === 'work')?.id ?? null;
  const where = { at, trace, session_id, agent, project, work };
  return { id, name, kind: 'runtime', status, ...where, chars: context.chars, basis: basisAmong(links), ratings };
}

/** The latest first. */
export const injectionsIn = ({ id, observations }: Traced): Injection[] =>
  ofType(observations, 'context_injected')
    .filter(({ purpose }) => purpose === RUNTIME_SKILL)
    .map((seen) => injectionOf(seen, id))
    .reverse();

const AIMED_AT: Readonly<Record<RatingTarget, ReadonlyArray<BasisKind>>> = {
  all: ['memory', 'skill', 'seed', 'recipe'],
  strategy: ['skill', 'seed'],
  memory: ['memory'],
  seed: ['seed'],
  recipe: ['recipe'],
};

export const basisFor = ({ basis }: Injection, target: RatingTarget): Basis[] =>
  basis.filter(({ kind }) => AIMED_AT[target].includes(kind));

const TARGET_NAMES: ReadonlyMap<string, RatingTarget> = new Map([
  ['all', 'all'],
  ['strategy', 'strategy'],
  ['skill_strategy', 'strategy'],
  ['memory', 'memory'],
  ['seed', 'seed'],
  ['recipe', 'recipe'],
]);

export const INJECTION_TARGETS: ReadonlyArray<string> = [...TARGET_NAMES.keys()];

export const targetNamed = (name: string): RatingTarget | null => TARGET_NAMES.get(name) ?? null;

/** The session under which a work's passes are traced. */
export const sessionOfWork = (project: string | null, id: string): string => `work-${id}-${project ?? 'none'}`;
