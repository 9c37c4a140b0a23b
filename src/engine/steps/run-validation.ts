import * as Effect from 'effect/Effect';
import { type Census, failuresIn, regressions } from '../../core/census/census.ts';
import { readCensus } from '../../core/census/read.ts';
import { hidesPasses, switchesFor } from '../../core/census/reporters.ts';
import { plain } from '../../core/plain.ts';
import { maskKnown, redact } from '../../core/redact.ts';
import type { Validation } from '../../core/spec/contract.ts';
import { clip } from '../../core/text.ts';
import { joinPath } from '../../core/tree.ts';
import { type Baseline, noWorse } from '../../core/validation/expectation.ts';
import { type Outcome, outcomeOf } from '../../core/validation/outcome.ts';
import { Runner } from '../../services/runner.ts';
import type { Session } from '../ledger/session.ts';
import type { Program } from '../program.ts';
import { activity } from '../progress.ts';
import type { Carried } from '../room/carry.ts';
import type { Room } from '../room/clean-room.ts';
import { launchOf } from '../room/launch.ts';
import { clearReports, readReports } from '../room/reports.ts';
import type { SetupFailure } from '../room/setup.ts';

/** The census is read from more of the output than is stored. */
const READ_BYTES = 8 * 1024 * 1024;
const STORED_CHARS = 512 * 1024;

export interface Job {
  readonly session: Session;
  readonly carried: Carried;
  readonly room: Room;
  readonly validation: Validation;
  /** The same validation on the base. `null` on the base itself. */
  readonly baseline: Baseline | null;
  /** The validations that have run in this room before it, and whose products it may need. */
  readonly after: ReadonlyArray<Validation>;
}

export interface Ran extends Outcome {
  readonly output: string;
  readonly census: Census | null;
  readonly durationMs: number;
  /** The tests that failed in an earlier attempt, if the last one passed. */
  readonly flakyTests: ReadonlyArray<string> | null;
}

const attempt = ({ session, carried, room, validation, baseline }: Job): Program<Ran> =>
  Effect.gen(function* () {
    const folder = joinPath(room.top, session.work.spec.directory, validation.cwd);
    yield* clearReports(folder, validation.report);
    const ran = yield* (yield* Runner).run({
      ...(yield* launchOf(session.work, room, validation)),
      appendEnv: switchesFor(validation.command),
      owner: session.id,
      timeoutMs: validation.timeout_ms,
      keepBytes: READ_BYTES,
    });
    yield* session.checkIntact();
    // The room's path means nothing to a reader, and would send the agent to the wrong copy.
    const relative = (text: string): string =>
      text.replaceAll(`file://${room.top}/`, '').replaceAll(`${room.top}/`, '').replaceAll(room.top, '.');
    // A test's name may hold a secret. Masking by shape could spoil what the census reads, and so comes later.
    const readable = (text: string): string => maskKnown(relative(text), carried.secrets);
    const output = readable(ran.output);
    const reports = (yield* readReports(folder, validation.report)).map(readable);
    const failuresOnly = ran.exitCode !== 0 && hidesPasses(validation.command);
    const census = readCensus({ output, truncated: ran.truncated, reports, failuresOnly });
    const outcome = outcomeOf(ran, validation.timeout_ms);
    const judged = validation.expect === 'no-worse' && baseline ? noWorse(outcome, census, baseline) : outcome;
    return {
      ...judged,
      detail: redact(judged.detail, carried.secrets),
      output: clip(redact(plain(output), carried.secrets), STORED_CHARS),
      census,
      durationMs: Math.round(ran.durationMs),
      flakyTests: null,
    };
  });

/** A test that passed on the base and fails now is run again before it is called a regression. */
const deservesAnotherRun = ({ status, census }: Ran, { baseline }: Job): boolean =>
  status === 'failed' && !!census && !!baseline?.census && regressions(baseline.census, census).length > 0;

const notSetUp = ({ detail, output }: SetupFailure): Ran => ({
  status: 'setup_failed',
  detail: `could not run: ${detail}`,
  output,
  census: null,
  durationMs: 0,
  flakyTests: null,
});

/** For a try that changed a file which was there before it. No copy is kept, so all is made again. */
const rebuild = (job: Job): Program<SetupFailure | null> =>
  Effect.gen(function* () {
    const failed = yield* job.room.reset;
    for (const validation of failed ? [] : job.after) {
      yield* attempt({ ...job, validation, baseline: null });
      yield* job.room.tidy;
    }
    return failed;
  });

/** Runs one validation in a room, as often as its `retries` allow. Each try starts from what the first one found. */
export const runValidation = (job: Job): Program<Ran> =>
  Effect.gen(function* () {
    const { room, validation, carried, baseline } = job;
    if (room.setupFailure) return notSetUp(room.setupFailure);
    if (!validation.retries && !baseline?.census) return yield* attempt(job);
    let rollBack = yield* room.checkpoint;
    let ran = yield* attempt(job);
    const retries = Math.max(validation.retries, deservesAnotherRun(ran, job) ? 1 : 0);
    for (let retry = 1; retry <= retries && ran.status !== 'passed'; retry++) {
      yield* activity(`running ${validation.id} again`);
      if (!(yield* rollBack)) {
        const failed = yield* rebuild(job);
        if (failed) return notSetUp(failed);
        rollBack = yield* room.checkpoint;
      }
      const again = yield* attempt(job);
      const still = new Set(failuresIn(again.census).map(({ name }) => name));
      const recovered = failuresIn(ran.census).flatMap(({ name }) =>
        still.has(name) ? [] : [redact(name, carried.secrets)],
      );
      ran = {
        ...again,
        durationMs: ran.durationMs + again.durationMs,
        flakyTests: again.status === 'passed' ? recovered : null,
      };
    }
    return ran;
  });
