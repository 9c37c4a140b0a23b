import * as Effect from 'effect/Effect';
import type { Advice } from '../core/prompts/advice.ts';
import type { Work } from '../core/work/state.ts';
import { projectAdviser } from '../features/governance/operations/project/adviser.ts';
import {
  learnedAdvice,
  learnedForPass,
  NOTHING_LEARNED,
  type PassAdvice,
} from '../features/learning/operations/adviser.ts';
import { scoutAdvice } from '../features/scouts/operations/adviser.ts';
import { diagnosisAdvice } from '../features/scouts/operations/diagnosis.ts';
import type { Program } from './program.ts';
import { note } from './progress.ts';

export type Audience = 'executor' | 'reviewer' | 'operator';

export type Adviser = (work: Work, audience: Audience) => Program<ReadonlyArray<Advice>>;

const ADVISERS: ReadonlyArray<Adviser> = [projectAdviser, scoutAdvice, diagnosisAdvice];

/** Advice that cannot be had is no reason to stop. */
const orElse = <A>(none: A, advice: Program<A>): Program<A> =>
  Effect.catchAll(advice, ({ message }) => Effect.as(note(`Some advice is left out: ${message}`), none));

const gather = (advisers: ReadonlyArray<Adviser>, work: Work, audience: Audience): Program<ReadonlyArray<Advice>> =>
  Effect.forEach(advisers, (adviser) => orElse([], adviser(work, audience))).pipe(Effect.map((found) => found.flat()));

/** What is known that bears on a work. It asks no model and records nothing. */
export const adviceFor: Adviser = (work, audience) => gather([...ADVISERS, learnedAdvice], work, audience);

/** The executor's advice for a real pass. */
export const adviceForPass = (work: Work): Program<PassAdvice> =>
  Effect.zipWith(
    gather(ADVISERS, work, 'executor'),
    orElse(NOTHING_LEARNED, learnedForPass(work)),
    (known, learned) => ({ ...learned, advice: [...known, ...learned.advice] }),
  );
