import * as Effect from 'effect/Effect';
import { command } from '../../commands/frame/command.ts';

export const demo = command({
  name: 'demo',
  summary: 'Watch the whole flow on a scratch repository; needs no login',
  example: 'assay demo',
  standalone: true,
  // Loaded on demand: no other command needs a model server.
  run: () =>
    Effect.flatMap(
      Effect.promise(() => import('./tour.ts')),
      ({ tour }) => tour,
    ),
});

export const demoCampaign = command({
  name: 'demo campaign',
  summary: 'Watch a scripted agent build three features, and a regression get caught',
  example: 'assay demo campaign',
  standalone: true,
  run: () =>
    Effect.flatMap(
      Effect.promise(() => import('./campaign-tour.ts')),
      ({ tour }) => tour,
    ),
});
