import * as Effect from 'effect/Effect';
import type { Work } from '../../core/work/state.ts';
import { Runner, type RunResult } from '../../services/runner.ts';
import type { Program } from '../program.ts';
import type { Launch } from './launch.ts';

const PROBE_TIMEOUT_MS = 60_000;

/** Asks a program a short question before a validation depends on it. */
export const probe = ({ id }: Pick<Work, 'id'>, launch: Launch): Program<RunResult> =>
  Effect.flatMap(Runner, (runner) => runner.run({ ...launch, owner: id, timeoutMs: PROBE_TIMEOUT_MS }));
