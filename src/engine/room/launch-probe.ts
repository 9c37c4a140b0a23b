import * as Effect from 'effect/Effect';
import { Runner, type RunResult } from '../../services/runner.ts';
import type { Program } from '../program.ts';
import type { Launch } from './launch.ts';

const PROBE_TIMEOUT_MS = 60_000;

/** Asks a program a short question before a validation depends on it. */
export const probe = (owner: string, launch: Launch): Program<RunResult> =>
  Effect.flatMap(Runner, (runner) => runner.run({ ...launch, owner, timeoutMs: PROBE_TIMEOUT_MS }));
