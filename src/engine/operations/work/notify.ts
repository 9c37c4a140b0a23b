import * as Cause from 'effect/Cause';
import * as Effect from 'effect/Effect';
import * as Exit from 'effect/Exit';
import { parseNotify } from '../../../core/documents/config.ts';
import type { Source } from '../../../core/documents/source.ts';
import type { AssayError } from '../../../core/errors.ts';
import { type Issue, issue } from '../../../core/issue.ts';
import { CONFIG_FILES } from '../../../core/places.ts';
import { maskKnown } from '../../../core/redact.ts';
import type { Notify } from '../../../core/spec/config.ts';
import { joinPath, pathsOf, relativeTo } from '../../../core/tree.ts';
import { outcomeOf } from '../../../core/validation/outcome.ts';
import { type Notice, noticeOf } from '../../../core/work/notice.ts';
import type { Work } from '../../../core/work/state.ts';
import { Git } from '../../../services/git.ts';
import { Project } from '../../../services/project.ts';
import { Runner } from '../../../services/runner.ts';
import { Webhook } from '../../../services/webhook.ts';
import { shellLine } from '../../checks/clean-room.ts';
import { fromFeatures } from '../../feature.ts';
import { readSource } from '../../files.ts';
import { byExecutor } from '../../git/trees.ts';
import { readableWorks } from '../../ledger/history.ts';
import type { Session } from '../../ledger/session.ts';
import { operatorCheckout } from '../../privacy/carry.ts';
import { maskJson, secretFinder } from '../../privacy/mask.ts';
import { orRefuse, type Program } from '../../program.ts';
import { note } from '../../progress.ts';
import { maskedIssues, withSecrets } from '../../secrets.ts';
import { projectLayers } from '../../settings.ts';
import { restoreOperatorFiles } from '../../steps/operator-files.ts';

/** The work whose branch a checkout is on, and whose executor may therefore have written to it. */
const occupantOf = (checkout: string, baseBranch: string, likely?: Work): Program<Work | null> =>
  Effect.gen(function* () {
    const { branch } = yield* Git.head(checkout);
    if (likely && branch === likely.branch) return likely;
    if (branch === baseBranch) return null;
    return (yield* readableWorks).find((other) => other.branch === branch) ?? null;
  });

/** Whether a file in a work's checkout is known not to be its executor's doing. */
const isOperators = (work: Work, checkout: string, path: string): Program<boolean> =>
  Effect.gen(function* () {
    if (!work.base || !work.candidate || work.checkout?.loose.includes(path)) return true;
    if (work.uncaptured) return false;
    const changes = yield* byExecutor(work, yield* Git.changes(work.base.tree, work.candidate.tree));
    if (pathsOf(changes).includes(path)) return false;
    // Nothing tells who wrote a file that git ignores.
    const [seen] = yield* Git.read(yield* Git.snapshot(checkout, []), [path]);
    return seen !== null;
  });

/** `[notify]` as the operator wrote it. Assay runs that command unconfined, so no agent may have a say in it. */
const notifyIn = (checkout: string, directory: string, occupant: Work | null, unsettled: boolean): Program<Notify> =>
  Effect.gen(function* () {
    const [shared, local] = CONFIG_FILES;
    const path = joinPath(directory, shared);
    const onDisk = (name: string): Program<Source | null> =>
      unsettled ? Effect.succeed(null) : readSource(joinPath(checkout, directory, name), name);
    const trusted = !occupant || (!unsettled && (yield* isOperators(occupant, checkout, path)));
    const [text] = !trusted && occupant.base ? yield* Git.read(occupant.base.commit, [path]) : [];
    const layers = [trusted ? yield* onDisk(shared) : text ? { file: shared, text } : null, yield* onDisk(local)];
    return yield* orRefuse(parseNotify(layers.filter((layer) => layer !== null)));
  });

/** The command runs in a checkout that may hold the judged commits, so it is dropped if it names a file of theirs. */
const gatedNotify = (work: Work): Program<Notify> =>
  Effect.gen(function* () {
    const notify = yield* orRefuse(parseNotify(yield* projectLayers));
    const line = [notify.command ?? []].flat().join(' ');
    const changes = line && work.base && work.candidate ? yield* Git.changes(work.base.tree, work.candidate.tree) : [];
    const named = pathsOf(changes).find((path) => line.includes(relativeTo(work.spec.directory, path) ?? path));
    if (named) yield* note(`The [notify] command is not run, since the commits change ${named}.`);
    return named ? { ...notify, command: null } : notify;
  });

const readNotify = (session: Session): Program<Notify> =>
  Effect.gen(function* () {
    const { work } = session;
    if (work.spec.gated) return yield* gatedNotify(work);
    const checkout = yield* operatorCheckout(work);
    const occupant = yield* occupantOf(checkout, work.baseBranch, work);
    // A killed run has not put back what its last pass did to the uncommitted settings.
    if (occupant === work) yield* restoreOperatorFiles(session, checkout);
    const unsettled = occupant !== work && occupant?.uncaptured === 'executor';
    return yield* notifyIn(checkout, work.spec.directory, occupant, unsettled);
  });

/** The same, for a run that is no single work's. */
export const readProjectNotify = (baseBranch: string): Program<Notify> =>
  Effect.gen(function* () {
    const { checkout, directory } = yield* Project;
    const occupant = yield* occupantOf(checkout, baseBranch);
    return yield* notifyIn(checkout, directory, occupant, occupant?.uncaptured === 'executor');
  });

const TIMEOUT_MS = 10_000;

type Issues = ReadonlyArray<Issue>;

const undelivered = (what: string): Issues => [
  issue('io_failed', `The notification was not delivered: ${what}.`, 'Check [notify] in the settings under .assay/.'),
];

const runCommand = (cwd: string, command: NonNullable<Notify['command']>, notice: Notice): Program<Issues> =>
  Effect.gen(function* () {
    const ran = yield* Runner.run({
      argv: typeof command === 'string' ? shellLine(command) : command,
      cwd,
      env: {
        ASSAY_EVENT: notice.event,
        ASSAY_WORK_ID: notice.work_id,
        ASSAY_TITLE: notice.title,
        ASSAY_STATUS: notice.status,
        ASSAY_TEXT: notice.text,
      },
      stdin: `${JSON.stringify(notice)}\n`,
      owner: notice.work_id,
      timeoutMs: TIMEOUT_MS,
    });
    const { status, detail } = outcomeOf(ran, TIMEOUT_MS);
    return status === 'passed' ? [] : undelivered(`the command ${detail}`);
  }).pipe(Effect.catchAll(({ code }) => Effect.succeed(undelivered(`the command could not be run (${code})`))));

const post = (url: string, notice: Notice): Program<Issues> =>
  Effect.gen(function* () {
    const delivery = yield* (yield* Webhook).post({ url, json: JSON.stringify(notice), timeoutMs: TIMEOUT_MS });
    if (delivery === 'timed_out') return undelivered('the webhook did not answer in time');
    if (delivery === 'unreachable') return undelivered('the webhook could not be reached');
    return delivery < 300 ? [] : undelivered(`the webhook answered ${delivery}`);
  });

/** Why a run broke off. `resume` is the command that goes on with it. */
export function reasonsIn(resume: string, cause: Cause.Cause<AssayError>): Issues {
  const issues = [...Cause.failures(cause)].flatMap((error) => error.issues);
  if (issues.length) return issues;
  const hint = `Go on with \`${resume}\`.`;
  return Cause.isDie(cause)
    ? [issue('internal_error', 'A fault in Assay ended the run.', hint)]
    : [issue('interrupted', 'The run was interrupted.', hint)];
}

/** Gives a warning for each way that failed. */
export const deliver = ({ command, webhook, on }: Notify, cwd: string, notice: Notice): Program<Issues> =>
  Effect.gen(function* () {
    if (!on.includes(notice.event) || !(command || webhook)) return [];
    const json = JSON.stringify(notice);
    const secrets = yield* secretFinder(null)([json]);
    const safe: Notice = JSON.parse(maskJson(json, (text) => maskKnown(text, secrets)));
    return [...(command ? yield* runCommand(cwd, command, safe) : []), ...(webhook ? yield* post(webhook, safe) : [])];
  });

const announce = (work: Work, notify: Notify, reasons: Issues): Program<Issues> =>
  Effect.gen(function* () {
    if (yield* Effect.exists(yield* fromFeatures('notifiesFor'), (notifiesFor) => notifiesFor(work))) return [];
    const cwd = joinPath(yield* operatorCheckout(work), work.spec.directory);
    return yield* deliver(notify, cwd, noticeOf(work, yield* maskedIssues(reasons)));
  });

/** Performs a run, and tells the operator how it ended, whichever way that is. */
export const notifying = (session: Session, run: Program<Issues>): Program<{ issues: Issues; warnings: Issues }> =>
  Effect.flatMap(readNotify(session), (notify) =>
    withSecrets(
      Effect.uninterruptibleMask((interruptible) =>
        Effect.gen(function* () {
          const before = session.history.events.length;
          const exit = yield* Effect.exit(interruptible(run));
          if (Exit.isFailure(exit)) {
            const warnings = yield* announce(
              session.work,
              notify,
              reasonsIn(`assay work resume ${session.id}`, exit.cause),
            );
            // An error has no room for warnings.
            for (const { message } of warnings) yield* note(message);
            return yield* Effect.failCause(exit.cause);
          }
          const events = session.history.events.slice(before);
          const idle = events.every(({ type }) => type === 'run_started' || type === 'run_ended');
          return { issues: exit.value, warnings: idle ? [] : yield* announce(session.work, notify, exit.value) };
        }),
      ),
      notify.webhook ? [notify.webhook] : [],
    ),
  );
