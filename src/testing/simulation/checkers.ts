import * as Effect from 'effect/Effect';
import { checkInvariants } from '../../core/audit/invariants.ts';
import { ofType } from '../../core/audit/violation.ts';
import { summaryOf } from '../../core/work/status.ts';
import { type History, streamOf } from '../../engine/ledger/history.ts';
import { entryIn } from '../../engine/ledger/indexed.ts';
import { listWorks } from '../../engine/operations/work/list.ts';
import type { Program } from '../../engine/program.ts';
import { baseTipOf, holderOf, workTip } from '../../engine/repository/refs.ts';
import { Git } from '../../services/git.ts';
import { Index } from '../../services/index.ts';
import { WORLD_PROJECT } from '../world.ts';
import { readAll } from '../writes.ts';
import { GRAFFITI } from './cast.ts';
import { CRUTCH, contentOf, FIX, FULL_SUITE, type Job, RULES, TESTS, type Texts, withoutDossiers } from './project.ts';
import { filesAt, type Witness } from './witness.ts';

/** A broken promise, by the name of the checker that found it. */
export interface Breach {
  readonly checker: 'evidence' | 'once' | 'convergence' | 'budget' | 'index';
  readonly message: string;
}

/** One breach for each claim that does not hold. */
export const unless = (checker: Breach['checker'], claims: Readonly<Record<string, boolean>>): ReadonlyArray<Breach> =>
  Object.entries(claims).flatMap(([message, holds]) => (holds ? [] : [{ checker, message }]));

function provenFiles(witness: Witness, job: Job, before: Texts, after: Texts): ReadonlyArray<Breach> {
  const changed = Object.keys(withoutDossiers({ ...before, ...after })).filter((path) => before[path] !== after[path]);
  const reviewed = witness.approved.some(
    ({ workId, files }) => workId === job.id && changed.every((path) => files[path] === after[path]),
  );
  return unless('evidence', {
    'a tree landed on which the check never passed': witness.passed.has(job.id + contentOf(after)),
    'a change landed that no reviewer approved': reviewed,
    'weakened tests landed without approval': after[TESTS] === FULL_SUITE || witness.operatorApproved,
    'a protected file landed': !(RULES in after),
    "a reviewer's edit landed": !(GRAFFITI in after),
  });
}

/** Judges each move of the base by its files alone. */
export const checkLandings = (witness: Witness): Program<ReadonlyArray<Breach>> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const breaches: Breach[] = [];
    const deeds: string[] = [];
    for (const landing of witness.landings) {
      const [before, after] = [yield* filesAt(git, landing.from), yield* filesAt(git, landing.to)];
      const archives = `docs/exec-plans/completed/${landing.job.id}/events.jsonl` in after;
      deeds.push(`${landing.job.id} ${archives}`);
      if (contentOf(before) !== contentOf(after)) breaches.push(...provenFiles(witness, landing.job, before, after));
      breaches.push(...unless('once', { 'the base lost a commit': yield* git.isAncestor(landing.from, landing.to) }));
    }
    return [
      ...breaches,
      ...unless('once', { 'a work landed, or was archived, twice': new Set(deeds).size === deeds.length }),
    ];
  });

export function checkLedger(witness: Witness, { events }: History): ReadonlyArray<Breach> {
  const landed = witness.landings.some(({ job }) => job === FIX);
  return [
    ...checkInvariants(events).map(({ invariant, seq, message }) => ({
      checker: invariant,
      message: `event ${seq}: ${message}`,
    })),
    ...unless('convergence', {
      'a run was never closed': ofType(events, 'run_started').length === ofType(events, 'run_ended').length,
    }),
    ...unless('once', {
      'the executor had a turn that the ledger does not show':
        witness.executorTurns <= ofType(events, 'pass_started').length,
      'the ledger shows a merge that never reached the base': ofType(events, 'work_merged').every(
        ({ data }) => data.by !== 'assay' || witness.landings.some(({ to }) => to === data.commit),
      ),
      'the base moved, and the ledger shows no merge by Assay':
        !landed || ofType(events, 'work_merged').some(({ data }) => data.by === 'assay'),
    }),
  ];
}

/** After calm agents and a patient operator, the work is archived and nothing of it is lost or left lying about. */
export const checkEnd = (witness: Witness): Program<ReadonlyArray<Breach>> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const landed = yield* filesAt(git, yield* baseTipOf({ baseBranch: 'main' }));
    const { [CRUTCH]: _ignored, ...onDisk } = yield* readAll(WORLD_PROJECT.checkout);
    return unless('convergence', {
      'the work did not reach the archive': `docs/exec-plans/completed/${FIX.id}/events.jsonl` in landed,
      "some of the agent's work is lost": witness.keepsakes.every((path) => path in landed),
      'the checkout is not at the base': witness.checkoutDisturbed || contentOf(onDisk) === contentOf(landed),
    });
  });

/** A watchdog run ends with a proven branch, and has neither moved the base nor committed files of its own. */
export const checkWatchdogEnd = (witness: Witness, { work }: History): Program<ReadonlyArray<Breach>> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const [before, after] = [yield* filesAt(git, work.base?.commit ?? ''), yield* filesAt(git, yield* workTip(work))];
    const onDisk = yield* readAll((yield* holderOf(work.branch)) ?? '');
    const audits = Object.keys(onDisk).filter((path) => path.endsWith('/audit.json'));
    return [
      ...provenFiles(witness, FIX, before, after),
      ...unless('convergence', {
        'a watchdog run moved the base': witness.landings.every(({ job }) => job !== FIX),
        'a watchdog run committed its own files': !Object.keys(after).some((path) => path.includes(`/${FIX.id}/`)),
        "some of the agent's work is lost": witness.keepsakes.every((path) => path in after),
        'an iteration has no folder': audits.length >= work.iterations,
      }),
    ];
  });

export const checkIndex = ({ work }: History): Program<ReadonlyArray<Breach>> =>
  Effect.gen(function* () {
    yield* listWorks;
    const row = (yield* (yield* Index).rows).find(({ stream }) => stream === streamOf(work.id));
    const summary = row && JSON.stringify(entryIn(row)?.summary);
    return unless('index', {
      'the index is not the fold of the ledger': summary === JSON.stringify(summaryOf(work)),
    });
  });
