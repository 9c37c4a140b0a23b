import * as Effect from 'effect/Effect';
import { Lock } from '../../services/lock.ts';
import type { Program } from '../program.ts';
import { streamOf } from './history.ts';

/** Whether any process is writing to the work. A run that is open while nobody is, was killed. */
export const isHeld = (id: string): Program<boolean> =>
  Effect.flatMap(Lock, (lock) => lock.holder(streamOf(id))).pipe(Effect.map((holder) => holder !== null));
