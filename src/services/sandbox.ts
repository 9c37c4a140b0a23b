import * as Effect from 'effect/Effect';
import type * as Scope from 'effect/Scope';
import type { AssayError } from '../core/errors.ts';
import type { Clues, NeededGrant } from '../core/sandbox/diagnose.ts';
import type { Policy, SandboxRequest } from '../core/sandbox/policy.ts';
import type { Runner, RunnerService } from './runner.ts';

/** One policy, in force for as long as its scope lasts. */
export interface Confinement {
  readonly policy: Policy;
  /** Fails with `sandbox_unavailable` if the sandbox does not start. The program never runs without it. */
  readonly run: RunnerService['run'];
  /** What the last run seems to have failed for, of all that the policy keeps from it. */
  readonly diagnose: (clues: Clues) => Effect.Effect<ReadonlyArray<NeededGrant>, AssayError>;
}

/** Confines checks, Setup and agents. */
export interface SandboxService {
  /** Shows that a sandbox starts and that a forbidden write fails, and names its program. Else `sandbox_unavailable`. */
  readonly probe: Effect.Effect<string, AssayError, Runner>;
  /** Makes the private folders and the cache. An agent that brings a sandbox of its own needs only these and the policy. */
  readonly open: (request: SandboxRequest) => Effect.Effect<Confinement, AssayError, Runner | Scope.Scope>;
}

export class Sandbox extends Effect.Tag('assay/Sandbox')<Sandbox, SandboxService>() {}
