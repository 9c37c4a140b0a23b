import * as Effect from 'effect/Effect';
import { drainSpool } from '../../engine/operations/traces.ts';
import { command } from '../cli/command.ts';
import { unlocatedTerminalLayer } from '../live.ts';

export const drain = command({
  name: 'traces drain',
  summary: 'Move finished turns from the spool to the daily files; hooks run this for you',
  example: 'assay traces drain',
  // Opening a project would start git, and make the home.
  standalone: true,
  run: () => Effect.map(Effect.provide(drainSpool, unlocatedTerminalLayer(null)), (data) => ({ data, text: '' })),
});
