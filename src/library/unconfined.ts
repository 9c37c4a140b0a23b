// For the demos and the smoke test, which run only Assay's own scripts and so may do without a sandbox.
import * as Effect from 'effect/Effect';
import { Sandbox } from '../services/sandbox.ts';
import { type AssayOptions, unlocatedLayer } from './live.ts';

/** The part of a workflow that confines nothing. */
export const UNCONFINED = '## Execution\n- validation_sandbox: off\n\n## Sandbox\n- agents: off\n';

/** `null` where a sandbox starts. `root` is any folder that holds no program. */
export const whyNoSandbox = (options: Required<Pick<AssayOptions, 'root' | 'env'>>): Effect.Effect<string | null> =>
  Sandbox.probe.pipe(
    Effect.provide(unlocatedLayer(options)),
    Effect.match({
      onSuccess: () => null,
      // Any other trouble is the run's to report.
      onFailure: ({ code, message }) => (code === 'sandbox_unavailable' ? message : null),
    }),
  );
