import * as Effect from 'effect/Effect';
import type * as Scope from 'effect/Scope';
import type { YieldWrap } from 'effect/Utils';

/** One thing that every adapter of a service must do. It fails or throws if the adapter does not. */
export interface ConformanceCase<Services> {
  readonly name: string;
  readonly run: Effect.Effect<void, unknown, Services | Scope.Scope>;
}

export type Steps<Services> = Generator<
  YieldWrap<Effect.Effect<unknown, unknown, Services | Scope.Scope>>,
  void,
  never
>;

/** Declares cases, each of which is handed what `subject` gives. */
export const casesOf =
  <Subject, Services>(subject: Effect.Effect<Subject, never, Services>) =>
  (name: string, steps: (subject: Subject) => Steps<Services>): ConformanceCase<Services> => ({
    name,
    run: Effect.flatMap(subject, (given) => Effect.gen(() => steps(given))),
  });
