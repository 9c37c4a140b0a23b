import * as Effect from 'effect/Effect';
import { type Census, failuresIn, regressions } from '../../core/census/census.ts';
import { readCensus } from '../../core/census/read.ts';
import { hidesPasses, switchesFor } from '../../core/census/reporters.ts';
import { matcher, reachOf } from '../../core/globs.ts';
import type { CommitId, TreeId } from '../../core/primitives.ts';
import { maskKnown, redact } from '../../core/redact.ts';
import { type NeededGrant, withNote } from '../../core/sandbox/diagnose.ts';
import type { SetupCommand, Validation } from '../../core/spec/work-spec.ts';
import { clip, plain } from '../../core/text.ts';
import { joinPath, pathsOf, relativeTo } from '../../core/tree.ts';
import { type Baseline, noWorse, outcomeOf, type ProcessOutcome } from '../../core/validation/outcome.ts';
import { Files } from '../../services/files.ts';
import { Git } from '../../services/git.ts';
import { pathsInReach, presentIn } from '../files.ts';
import type { Program } from '../program.ts';
import { activity } from '../progress.ts';
import { enterCleanRoom, type Room, type SetupFailure, type SyncedRoom } from './clean-room.ts';
import { type CommandContext, takePorts } from './confine.ts';
import { type LaunchContext, launchOf, scriptsOf, shellIn } from './launch.ts';

const REPORT_BYTES = 64 * 1024 * 1024;
const BUILD_FILE = /^(?:pom\.xml|(?:build|settings)\.gradle(?:\.kts)?)$/;
const USUAL_REPORTS = ['**/target/{surefire,failsafe}-reports/TEST-*.xml', '**/build/test-results/**/TEST-*.xml'];

/** Reports that lie among a project's sources are fixtures. */
const isUsualReport = matcher([...USUAL_REPORTS, '!**/src/*/resources', '!**/node_modules']);

const usualReports = (folder: string): Program<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    if (!(yield* Files.children(folder)).some((name) => BUILD_FILE.test(name))) return [];
    return (yield* Files.list(folder)).filter(isUsualReport);
  });

const namedReports = (folder: string, report: string): Program<ReadonlyArray<string>> =>
  Effect.map(pathsInReach(folder, report), (paths) => {
    const { base } = reachOf(report);
    // A whole folder may hold other things too, such as Surefire's text summaries.
    const wanted = matcher([base === report ? '**/*.{xml,tap}' : report.slice(base.length)]);
    return paths.filter((path) => (path === base ? base === report : wanted(relativeTo(base, path) ?? path)));
  });

const reportPaths = (folder: string, report: string | null): Program<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const names = yield* report === null ? usualReports(folder) : namedReports(folder, report);
    const found = (yield* presentIn(folder, names)).filter(({ kind }) => kind === 'file' || kind === 'link');
    return found.map(({ path }) => joinPath(folder, path));
  });

/** Comes before a run, so that neither a stale report nor a committed one can be taken for its result. */
export const clearReports = (folder: string, report: string | null): Program<void> =>
  Effect.flatMap(reportPaths(folder, report), (paths) => (paths.length ? Files.remove(paths) : Effect.void));

/** The texts of a validation's `report:` files or, without one, of the reports that Maven and Gradle write unasked. */
export const readReports = (folder: string, report: string | null): Program<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const contents = yield* Effect.forEach(yield* reportPaths(folder, report), (path) =>
      Files.read(path, REPORT_BYTES),
    );
    return contents.flatMap((content) => (content ? [new TextDecoder().decode(content)] : []));
  });

/** The census is read from more of the output than is stored. */
const READ_BYTES = 8 * 1024 * 1024;
const STORED_CHARS = 512 * 1024;

export interface CheckToRun {
  readonly validation: Validation;
  /** The same validation on the base, for `no-worse` and for telling a flaky test from a regression. */
  readonly baseline?: Baseline | null;
}

/** Plain data. The limits of each check, its timeout and retries, are in its validation. */
export interface ChecksRequest extends Omit<LaunchContext, 'afterProcess' | 'trackedPaths'> {
  readonly tree: TreeId;
  /** The commit that git sees before the tree. */
  readonly parent: CommitId;
  /** The commit whose files show which languages the project uses. The default is `parent`. */
  readonly layoutFrom?: string | null;
  readonly setup: ReadonlyArray<SetupCommand>;
  /** In order: one may need what those before it built. */
  readonly checks: ReadonlyArray<CheckToRun>;
  /** The tree holds files that an agent, who can read the room, must not see. They stay no longer than the run. */
  readonly isSecret?: boolean;
  /** Find out whether the last check leaves files, too. That costs a look at the whole room. */
  readonly tidyAfterLast?: boolean;
}

/** Secrets are masked in all of it. */
export interface CheckResult extends ProcessOutcome {
  readonly output: string;
  readonly census: Census | null;
  readonly durationMs: number;
  /** The tests that failed in an earlier attempt, if the last one passed. */
  readonly flakyTests: ReadonlyArray<string> | null;
  /** What it seems to have failed for, of all that the sandbox keeps from it. */
  readonly withheld: ReadonlyArray<NeededGrant>;
  /** It left files, such as a build, that the checks after it may need. */
  readonly leftFiles: boolean;
}

/** How a caller follows a run. A hook that fails ends it. */
export interface CheckHooks<Check> extends Pick<CommandContext, 'afterProcess'> {
  /** Lends a place that holds the tree, instead of a clean room. */
  readonly inRoom?: <A>(use: (room: Room) => Program<A>) => Program<A>;
  /** A clean room that is already synced to the tree. */
  readonly synced?: SyncedRoom;
  /** Unless this fails, every check is given the status `setup_failed`. */
  readonly onSetupFailure?: (failed: SetupFailure) => Program<void>;
  readonly onStart?: (check: Check) => Program<void>;
  readonly onResult?: (check: Check, result: CheckResult) => Program<void>;
}

interface Job extends CheckToRun {
  readonly context: LaunchContext;
  readonly room: Room;
  /** The checks that have run in this room before it. */
  readonly after: ReadonlyArray<CheckToRun>;
}

type Ran = Omit<CheckResult, 'leftFiles'>;

const attempt = ({ context, room, validation, baseline }: Job): Program<Ran> =>
  Effect.gen(function* () {
    const { owner, directory, carried, afterProcess = Effect.void } = context;
    const folder = joinPath(room.top, directory, validation.cwd);
    yield* clearReports(folder, validation.report);
    const launch = yield* launchOf(context, room, validation);
    const shell = yield* shellIn(context, room);
    const ran = yield* shell.run({
      ...launch,
      appendEnv: switchesFor(validation.command),
      owner,
      timeoutMs: validation.timeout_ms,
      keepBytes: READ_BYTES,
    });
    yield* afterProcess;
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
    const diagnose = (scripts: ReadonlyArray<{ readonly text: string }>): Program<ReadonlyArray<NeededGrant>> =>
      shell.diagnose({
        output: plain(relative(ran.output)),
        command: validation.command,
        scripts: scripts.map(({ text }) => text),
        cwd: folder,
      });
    const withheld =
      judged.status === 'passed' ? [] : yield* Effect.flatMap(scriptsOf(context, room.top, validation), diagnose);
    return {
      ...judged,
      withheld,
      detail: redact(judged.detail, carried.secrets),
      output: clip(redact(withNote(plain(output), withheld), carried.secrets), STORED_CHARS),
      census,
      durationMs: Math.round(ran.durationMs),
      flakyTests: null,
    };
  }).pipe(Effect.scoped);

/** A test that passed on the base and fails now is run again before it is called a regression. */
const deservesAnotherRun = ({ status, census }: Ran, { baseline }: Job): boolean =>
  status === 'failed' && !!census && !!baseline?.census && regressions(baseline.census, census).length > 0;

const notSetUp = ({ detail, output, withheld }: SetupFailure): Ran => ({
  withheld,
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
    for (const { validation } of failed ? [] : job.after) {
      yield* attempt({ ...job, validation, baseline: null });
      yield* job.room.tidy;
    }
    return failed;
  });

/** Runs one validation in a room, as often as its `retries` allow. Each try starts from what the first one found. */
const runWithRetries = (job: Job): Program<Ran> =>
  Effect.gen(function* () {
    const { room, validation, context, baseline } = job;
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
        still.has(name) ? [] : [redact(name, context.carried.secrets)],
      );
      ran = {
        ...again,
        durationMs: ran.durationMs + again.durationMs,
        flakyTests: again.status === 'passed' ? recovered : null,
      };
    }
    return ran;
  });

/** Runs these checks on this tree, and gives a result for each. It needs no work, and records nothing. */
export const runChecks = <Check extends CheckToRun>(
  request: ChecksRequest & { readonly checks: ReadonlyArray<Check> },
  { afterProcess, inRoom, synced, onSetupFailure, onStart, onResult }: CheckHooks<Check> = {},
): Program<ReadonlyArray<CheckResult>> =>
  Effect.gen(function* () {
    const { tree, parent, layoutFrom = parent, setup, isSecret, tidyAfterLast = false } = request;
    const checks: ReadonlyArray<Check> = request.checks;
    if (!checks.length) return [];
    const trackedPaths = layoutFrom ? pathsOf(yield* Git.files(layoutFrom)) : [];
    const context = { ...request, afterProcess, trackedPaths };
    yield* takePorts(context);
    const runAll = (room: Room): Program<ReadonlyArray<CheckResult>> =>
      Effect.gen(function* () {
        if (room.setupFailure && onSetupFailure) yield* onSetupFailure(room.setupFailure);
        const results: CheckResult[] = [];
        for (const [at, check] of checks.entries()) {
          if (onStart) yield* onStart(check);
          const ran = yield* runWithRetries({ ...check, context, room, after: checks.slice(0, at) });
          const result = { ...ran, leftFiles: (at < checks.length - 1 || tidyAfterLast) && (yield* room.tidy) };
          if (onResult) yield* onResult(check, result);
          results.push(result);
        }
        return results;
      });
    if (inRoom && !isSecret) return yield* inRoom(runAll);
    const room = yield* enterCleanRoom(context, setup, tree, parent, synced);
    return yield* isSecret ? Effect.ensuring(runAll(room), Effect.ignore(room.vacate)) : runAll(room);
  }).pipe(Effect.scoped);
