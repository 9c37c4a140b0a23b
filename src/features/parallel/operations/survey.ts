import * as Effect from 'effect/Effect';
import type { CommitId } from '../../../core/primitives.ts';
import { joinPath, pathsOf } from '../../../core/tree.ts';
import { inAnyDossier } from '../../../core/work/layout.ts';
import { isFinished, type Work } from '../../../core/work/state.ts';
import type { Prunable } from '../../../engine/feature.ts';
import { branchRef, holderOf, pinRef, tipOf } from '../../../engine/git/refs.ts';
import { planRemoval } from '../../../engine/git/set-aside.ts';
import { readState } from '../../../engine/ledger/writer.ts';
import { workDiff } from '../../../engine/operations/work/read.ts';
import type { Program } from '../../../engine/program.ts';
import { Git } from '../../../services/git.ts';
import { Project } from '../../../services/project.ts';
import { unclaimed } from '../model/shares.ts';
import { SPLITS, type Split, type SplitStatus, type SplitWorker, type WorkerStatus } from '../model/split.ts';

/** Outside the repository, so that prompts dirty no checkout. Without a worker, the integrator's. */
export const promptPath = (id: string, worker?: string): Program<string> =>
  Effect.map(Project, ({ workspace }) =>
    joinPath(workspace, 'parallel', id, worker ? `worker-${worker}.md` : 'integrator.md'),
  );

/** Whether the work holds a commit. Its pin stands in for a branch that was removed after landing. */
const holds = (work: Work, commit: CommitId): Program<boolean> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const tip = (yield* tipOf(work.branch)) ?? (yield* git.resolve(pinRef(work.id, 'candidate')));
    return tip !== null && (yield* git.isAncestor(commit, tip));
  });

const surveyWorker = (work: Work, { base }: Split, worker: SplitWorker): Program<WorkerStatus> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const { prepared, loose, ...planned } = worker;
    const { directory } = work.spec;
    const checkout = (yield* git.checkouts).find(({ path }) => path === worker.worktree);
    const tip = (yield* tipOf(worker.branch)) ?? base;
    const absence = !prepared
      ? 'unprepared'
      : !checkout
        ? 'missing'
        : checkout.branch !== worker.branch && 'off_branch';
    const disk = absence ? tip : yield* git.snapshot(worker.worktree, loose);
    const uncommitted = pathsOf(yield* git.changes(tip, disk));
    const changed = pathsOf(yield* git.changes(base, disk)).filter((path) => !inAnyDossier(directory, path));
    return {
      ...planned,
      state: absence || (uncommitted.length ? 'dirty' : 'clean'),
      prompt_path: yield* promptPath(work.id, worker.name),
      changed,
      uncommitted,
      outside_claims: unclaimed(directory, worker.claims, changed),
      unmerged: tip !== base && !(yield* holds(work, tip)),
    };
  });

/** Holds a plan against what git finds now. Changes nothing. */
export const survey = (work: Work, split: Split): Program<SplitStatus> =>
  Effect.gen(function* () {
    const claims = split.workers.flatMap((worker) => worker.claims);
    return {
      work_id: work.id,
      closed: split.closedAt !== null,
      base: split.base,
      integrator: {
        branch: work.branch,
        checkout: yield* holderOf(work.branch),
        prompt_path: yield* promptPath(work.id),
        outside_claims: unclaimed(work.spec.directory, claims, (yield* workDiff(work.id)).files),
      },
      workers: yield* Effect.forEach(split.workers, (worker) => surveyWorker(work, split, worker)),
    };
  });

/** The workers of a closed plan or a finished work. A branch goes only if the work holds all its commits. */
export const prunableWorkers = (work: Work): Program<ReadonlyArray<Prunable>> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const split = yield* Effect.orElseSucceed(readState(SPLITS, work.id), () => null);
    if (!split || !(split.closedAt || isFinished(work))) return [];
    const findings: Prunable[] = [];
    for (const worker of split.workers) {
      const { state, worktree, unmerged } = yield* surveyWorker(work, split, worker);
      if (state !== 'missing' && state !== 'unprepared') {
        const removal =
          state === 'off_branch'
            ? { because: 'it is on another branch' }
            : yield* planRemoval(work, worktree, worker.loose);
        findings.push({ kind: 'worktree', name: worktree, work: work.id, ...removal });
        if ('because' in removal) continue;
      }
      const inUse = state !== 'clean' && (yield* holderOf(worker.branch));
      if (inUse || !(yield* tipOf(worker.branch))) continue;
      const item = { kind: 'branch', name: worker.branch, work: work.id } as const;
      const remove = git.setRef(branchRef(worker.branch), null);
      findings.push(unmerged ? { ...item, because: `it holds commits that ${work.id} lacks` } : { ...item, remove });
    }
    return findings;
  });
