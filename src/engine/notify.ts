import * as Cause from 'effect/Cause';
import * as Effect from 'effect/Effect';
import * as Exit from 'effect/Exit';
import type { AssayError } from '../core/errors.ts';
import { type Issue, issue } from '../core/issue.ts';
import { maskKnown } from '../core/redact.ts';
import type { Notify } from '../core/spec/config.ts';
import { joinPath } from '../core/tree.ts';
import { outcomeOf } from '../core/validation/outcome.ts';
import { type Notice, noticeOf } from '../core/work/notice.ts';
import type { Work } from '../core/work/state.ts';
import { Runner } from '../services/runner.ts';
import { Webhook } from '../services/webhook.ts';
import { fromFeatures } from './feature.ts';
import { readNotify } from './inputs/notify.ts';
import type { Session } from './ledger/session.ts';
import { secretFinder } from './mask.ts';
import type { Program } from './program.ts';
import { note } from './progress.ts';
import { operatorCheckout } from './room/carry.ts';
import { shellLine } from './room/setup.ts';
import { maskedIssues, withSecrets } from './secrets.ts';

const TIMEOUT_MS = 10_000;

type Issues = ReadonlyArray<Issue>;

const undelivered = (what: string): Issues => [
  issue('io_failed', `The notification was not delivered: ${what}.`, 'Check [notify] in the settings under .assay/.'),
];

const runCommand = (cwd: string, command: NonNullable<Notify['command']>, notice: Notice): Program<Issues> =>
  Effect.gen(function* () {
    const ran = yield* (yield* Runner).run({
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
    const secrets = yield* secretFinder(null)([JSON.stringify(notice)]);
    const safe: Notice = JSON.parse(JSON.stringify(notice), (_, each) =>
      typeof each === 'string' ? maskKnown(each, secrets) : each,
    );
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
