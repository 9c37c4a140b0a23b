import * as Context from 'effect/Context';
import * as Effect from 'effect/Effect';
import type { RecordedWorkEvent } from '../core/work/events.ts';
import type { Work } from '../core/work/state.ts';

/** A feature adds its own kinds here, by declaration merging. */
// biome-ignore lint/suspicious/noEmptyInterface: it is filled from outside
export interface FeatureProgress {}

export type Progress =
  | FeatureProgress[keyof FeatureProgress]
  /** An event is durable; `work` includes it. */
  | { readonly kind: 'event'; readonly event: RecordedWorkEvent; readonly work: Work }
  /** What an agent or a set-up command is doing at this moment. */
  | { readonly kind: 'activity'; readonly text: string; readonly feature?: string }
  /** Something that Assay chose or noticed, and that the operator should know. */
  | { readonly kind: 'note'; readonly text: string; readonly feature?: string };

/** Is told of an operation as it goes. The default does nothing. */
export class Observer extends Context.Reference<Observer>()('assay/Observer', {
  defaultValue: (): ((progress: Progress) => Effect.Effect<void>) => () => Effect.void,
}) {}

export const tell = (progress: Progress): Effect.Effect<void> =>
  Effect.flatMap(Observer, (observer) => observer(progress));

export const note = (text: string): Effect.Effect<void> => tell({ kind: 'note', text });

export const activity = (text: string): Effect.Effect<void> => tell({ kind: 'activity', text });

/** Has the notes and activities of an operation say which of a campaign's features they are about. */
export const onBehalfOf = <A, E, R>(feature: string, operation: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
  Effect.flatMap(Observer, (observer) =>
    Effect.provideService(operation, Observer, (progress) =>
      observer(progress.kind === 'note' || progress.kind === 'activity' ? { ...progress, feature } : progress),
    ),
  );
