import * as Effect from 'effect/Effect';
import type { Advice } from '../core/prompts/advice.ts';
import type { Work } from '../core/work/state.ts';
import { diagnosisAdvice } from './advisers/diagnosis.ts';
import { scoutAdvice } from './advisers/scouts.ts';
import type { Program } from './program.ts';
import { note } from './progress.ts';
import { projectAdviser } from './project/adviser.ts';

export type Audience = 'executor' | 'reviewer' | 'operator';

export type Adviser = (work: Work, audience: Audience) => Program<ReadonlyArray<Advice>>;

const ADVISERS: ReadonlyArray<Adviser> = [projectAdviser, scoutAdvice, diagnosisAdvice];

/** What the project knows that bears on a work. Advice that cannot be had is no reason to stop. */
export const adviceFor: Adviser = (work, audience) =>
  Effect.forEach(ADVISERS, (adviser) =>
    Effect.catchAll(adviser(work, audience), ({ message }) =>
      Effect.as(note(`Some advice is left out: ${message}`), []),
    ),
  ).pipe(Effect.map((found) => found.flat()));
