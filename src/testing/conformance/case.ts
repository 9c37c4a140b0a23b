import type * as Effect from 'effect/Effect';
import type * as Scope from 'effect/Scope';

/** One thing that every adapter of a service must do. It fails or throws if the adapter does not. */
export interface ConformanceCase<Services> {
  readonly name: string;
  readonly run: Effect.Effect<void, unknown, Services | Scope.Scope>;
}
