import * as Effect from 'effect/Effect';
import type { Advice } from '../core/prompts/advice.ts';
import type { Work } from '../core/work/state.ts';
import { type Feature, Features } from './feature.ts';
import type { Program } from './program.ts';
import { note } from './progress.ts';

export type Audience = 'executor' | 'reviewer' | 'operator';

export type Adviser = (work: Work, audience: Audience) => Program<ReadonlyArray<Advice>>;

export interface PassAdvice {
  readonly advice: ReadonlyArray<Advice>;
  /** A text in it that belongs to the user, and stays out of the project's record. */
  readonly unrecorded?: string;
  /** To run once the executor has had it. It never fails. */
  readonly noteGiven: Program<void>;
}

const plainly = (advice: ReadonlyArray<Advice>): PassAdvice => ({ advice, noteGiven: Effect.void });

/** Advice that cannot be had is no reason to stop. */
const orElse = <A>(none: A, advice: Program<A>): Program<A> =>
  Effect.catchAll(advice, ({ message }) => Effect.as(note(`Some advice is left out: ${message}`), none));

const gather = ({ advisers = [] }: Feature, work: Work, audience: Audience): Program<ReadonlyArray<Advice>> =>
  Effect.forEach(advisers, (adviser) => orElse([], adviser(work, audience))).pipe(Effect.map((found) => found.flat()));

/** What is known that bears on a work. It asks no model and records nothing. */
export const adviceFor: Adviser = (work, audience) =>
  Effect.flatten(Features).pipe(
    Effect.flatMap((features) => Effect.all(features.map((feature) => gather(feature, work, audience)))),
    Effect.map((found) => found.flat()),
  );

/** The executor's advice for a real pass. */
export const adviceForPass = (work: Work): Program<PassAdvice> =>
  Effect.gen(function* () {
    const parts = yield* Effect.forEach(yield* Effect.flatten(Features), (feature) =>
      feature.advisePass
        ? orElse(plainly([]), feature.advisePass(work))
        : Effect.map(gather(feature, work, 'executor'), plainly),
    );
    return {
      advice: parts.flatMap(({ advice }) => advice),
      unrecorded: parts.find(({ unrecorded }) => unrecorded)?.unrecorded,
      noteGiven: Effect.forEach(parts, ({ noteGiven }) => noteGiven, { discard: true }),
    };
  });
