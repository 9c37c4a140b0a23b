import * as Effect from 'effect/Effect';
import { type AssayError, failure } from '../core/errors.ts';
import { Home, type HomeService } from '../services/home.ts';

export const requireHome: Effect.Effect<HomeService, AssayError> = Effect.gen(function* () {
  const hint = 'Provide the `Home` service, or use the live layer.';
  return (yield* Home) ?? (yield* failure('not_found', 'This engine has no ASSAY_HOME.', hint));
});
