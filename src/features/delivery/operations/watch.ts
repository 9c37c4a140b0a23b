// Looking at the forge again and again: at the open pull requests, and at the issues that have a label.

import * as Effect from 'effect/Effect';
import * as FiberMap from 'effect/FiberMap';
import type { Issue } from '../../../core/issue.ts';
import type { WorkId } from '../../../core/primitives.ts';
import type { WorkSummary } from '../../../core/work/status.ts';
import { readState } from '../../../engine/ledger/writer.ts';
import { listWorks } from '../../../engine/operations/work/list.ts';
import type { Program } from '../../../engine/program.ts';
import { note } from '../../../engine/progress.ts';
import { DELIVERIES } from '../model/delivery.ts';
import { type IntakeRequest, takeIssue } from './intake.ts';
import { type ForgeSite, withForge } from './locate.ts';
import type { RoundLimits, Visiting } from './rounds.ts';
import { syncAt } from './sync.ts';
import { baseBranchFor, issueId } from './task.ts';

export const DEFAULT_INTERVAL_MS = 60_000;

export interface Polling {
  /** Look once, finish what that finds, and return. Otherwise it goes on until it is interrupted. */
  readonly once?: boolean;
  /** How many works may run at a time. The default is one. */
  readonly jobs?: number;
  readonly interval_ms?: number;
}

/** Where one work or issue was left. */
export interface Visit {
  readonly id: WorkId;
  /** The address of its pull request. */
  readonly pull: string | null;
  /** What keeps it from going on. */
  readonly issues: ReadonlyArray<Issue>;
}

interface Job {
  readonly id: WorkId;
  /** `null` if there was nothing to do. */
  readonly visit: Program<Omit<Visit, 'id'> | null>;
}

/** One job's failure stops no other, and a long run does not keep new jobs from being found. */
const poll = (
  find: Program<ReadonlyArray<Job>>,
  { once, jobs = 1, interval_ms = DEFAULT_INTERVAL_MS }: Polling,
): Program<ReadonlyArray<Visit>> =>
  Effect.gen(function* () {
    const visit = ({ id, visit: act }: Job): Program<ReadonlyArray<Visit>> =>
      Effect.match(act, {
        onSuccess: (left) => (left ? [{ id, ...left }] : []),
        onFailure: ({ issues }) => [{ id, pull: null, issues }],
      });
    const first = yield* find;
    if (once) return (yield* Effect.forEach(first, visit, { concurrency: jobs })).flat();

    const told = new Map<string, string>();
    const tell = (about: string, issues: ReadonlyArray<Issue>): Effect.Effect<void> => {
      const text = issues[0] ? `${about}: ${issues[0].message} ${issues[0].hint}` : '';
      const isNew = text && told.get(about) !== text;
      told.set(about, text);
      return isNew ? note(text) : Effect.void;
    };
    const slots = yield* Effect.makeSemaphore(jobs);
    const running = yield* FiberMap.make<WorkId>();
    const loop = Effect.gen(function* () {
      for (let found = first; ; ) {
        for (const job of found) {
          const visited = Effect.flatMap(visit(job), ([left]) => tell(job.id, left?.issues ?? []));
          yield* FiberMap.run(running, job.id, slots.withPermits(1)(visited), { onlyIfMissing: true });
        }
        yield* Effect.sleep(interval_ms);
        const looked = yield* Effect.either(find);
        yield* tell('The forge', looked._tag === 'Left' ? looked.left.issues : []);
        found = looked._tag === 'Left' ? [] : looked.right;
      }
    });
    // A fault of Assay's own in a job ends the whole.
    return yield* Effect.as(Effect.raceFirst(loop, Effect.orDie(FiberMap.join(running))), []);
  }).pipe(Effect.scoped);

/** A kill can keep a pull request from the work's own ledger, or leave its merge half recorded. */
const needsLook = ({ id, pull, status }: WorkSummary): Program<boolean> => {
  if (status === 'archived' || status === 'abandoned') return Effect.succeed(false);
  if (pull && status !== 'merged') return Effect.succeed(true);
  return readState(DELIVERIES, id).pipe(
    Effect.map((known) => (status === 'merged' ? known.pull?.state === 'open' : Boolean(known.pull || known.opening))),
    // Its own visit says what is wrong, and the others go on.
    Effect.orElseSucceed(() => true),
  );
};

const openPulls = (site: ForgeSite, limits: Visiting): Program<ReadonlyArray<Job>> =>
  Effect.gen(function* () {
    const published = yield* Effect.filter((yield* listWorks).works, needsLook);
    return published.toReversed().map(({ id }) => ({
      id,
      visit: Effect.map(syncAt(site, id, limits), ({ pull, issues }) => ({ pull: pull.url, issues })),
    }));
  });

export interface WatchRequest extends Polling, RoundLimits {}

/** `syncPull` for each open work that has a pull request. */
export const watchPulls = ({ once, jobs, interval_ms, ...limits }: WatchRequest = {}): Program<ReadonlyArray<Visit>> =>
  withForge((site) => poll(openPulls(site, { ...limits, isUnattended: !once }), { once, jobs, interval_ms }));

/** Turns each open issue that has the label into a pull request, once. */
export const intake = ({
  once,
  jobs,
  interval_ms = DEFAULT_INTERVAL_MS,
  ...request
}: IntakeRequest & Polling): Program<ReadonlyArray<Visit>> =>
  withForge((site) =>
    Effect.gen(function* () {
      // Once, since the operator may well switch branches meanwhile.
      const base = yield* baseBranchFor(request.base);
      const find = Effect.map(site.client.issuesLabelled(request.label), (found) =>
        found.map(({ number }) => ({
          id: issueId(number),
          visit: takeIssue(site, number, { ...request, base }, interval_ms),
        })),
      );
      return yield* poll(find, { once, jobs, interval_ms });
    }),
  );
