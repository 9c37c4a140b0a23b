import * as Effect from 'effect/Effect';
import { command } from '../../../../commands/frame/command.ts';
import { drainSpool } from '../../operations/traces/read.ts';

export const drain = command({
  name: 'traces drain',
  summary: 'Move finished turns from the spool to the daily files; hooks run this for you',
  example: 'assay traces drain',
  // Opening a project would start git, and make the home.
  anywhere: 'unlocated',
  run: () => Effect.map(drainSpool, (data) => ({ data, text: '' })),
});
