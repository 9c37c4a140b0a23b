import * as Effect from 'effect/Effect';
import { type CommandSet, command, flag, type Reply } from '../../../commands/frame/command.ts';
import { WORK_FLAG } from '../../../commands/parameters.ts';
import { withProgress } from '../../../commands/render/progress.ts';
import { columns, listed, paragraphs } from '../../../commands/render/table.ts';
import { quote } from '../../../core/documents/source.ts';
import { errorOf } from '../../../core/errors.ts';
import { issue } from '../../../core/issue.ts';
import { plural, some } from '../../../core/text.ts';
import { currentWork } from '../../../engine/operations/work/list.ts';
import { closeParallel, type ParallelStatus, parallelStatus, planParallel } from '../operations/parallel.ts';

const SHOWN_PATHS = 20;

/** Whatever else a command says, changes outside the claims are shown. */
function replyOf({ issues, ...status }: ParallelStatus, text: string): Reply {
  const outside = [...status.workers, { ...status.integrator, name: '(integrator)' }]
    .filter(({ outside_claims }) => outside_claims.length)
    .map(({ name, outside_claims }) => `${name}: ${some(outside_claims, SHOWN_PATHS)}`);
  return { data: status, text: paragraphs(text, listed('Changed outside the claims:', outside)), issues };
}

const isFor = (name: string, claim: string): boolean => claim.startsWith(`${name}:`);

const parallelPlan = command({
  name: 'parallel plan',
  summary: 'Give each worker a branch, a worktree, a prompt and paths of its own',
  example: 'assay parallel plan --worker api --worker web --claim api:src/api --claim web:src/web',
  flags: {
    worker: flag.repeated('NAME', 'A worker; at least two'),
    claim: flag.repeated('NAME:PATH', "A file or folder that only this worker may change, from the project's root"),
    workId: WORK_FLAG,
  },
  run: ({ worker: names, claim: claims, workId }) =>
    Effect.gen(function* () {
      const hint = 'Write it as NAME:PATH, and add --worker NAME.';
      const unowned = claims
        .filter((claim) => !names.some((name) => isFor(name, claim)))
        .map((claim) => issue('usage', `The claim ${quote(claim)} names no worker.`, hint));
      if (unowned.length) return yield* errorOf(unowned);
      const workers = names.map((name) => ({
        name,
        claims: claims.filter((claim) => isFor(name, claim)).map((claim) => claim.slice(name.length + 1)),
      }));
      const status = yield* withProgress(planParallel(yield* currentWork(workId), { workers }));
      const places = status.workers.map(({ name, worktree, prompt_path }) => [name, worktree, prompt_path]);
      const integrator = ['(integrator)', status.integrator.checkout ?? '', status.integrator.prompt_path];
      return replyOf(
        status,
        paragraphs(
          `${status.work_id} is split. Start an agent in each checkout, with its prompt; the integrator goes last.`,
          columns([['WORKER', 'CHECKOUT', 'PROMPT'], ...places, integrator]),
        ),
      );
    }),
});

const parallelStatusCommand = command({
  name: 'parallel status',
  summary: "Show each worker's changes, and fail if its worktree is gone or on another branch",
  example: 'assay parallel status',
  flags: { workId: WORK_FLAG },
  run: ({ workId }) =>
    Effect.gen(function* () {
      const status = yield* parallelStatus(yield* currentWork(workId));
      const rows = status.workers.map(({ name, state, branch, claims, changed, unmerged }) => [
        name,
        state.replace('_', ' '),
        branch,
        some(claims),
        plural(changed.length, 'file') + (unmerged ? ', not merged' : ''),
      ]);
      return replyOf(
        status,
        paragraphs(
          `The parallel plan of ${status.work_id} is ${status.closed ? 'closed' : 'open'}.`,
          columns([['WORKER', 'STATE', 'BRANCH', 'CLAIMS', 'CHANGED'], ...rows]),
        ),
      );
    }),
});

const parallelClose = command({
  name: 'parallel close',
  summary: 'Record that the workers are done, and the work is ready and inside their claims',
  example: 'assay parallel close',
  flags: { workId: WORK_FLAG },
  run: ({ workId }) =>
    Effect.gen(function* () {
      const id = yield* currentWork(workId);
      const status = yield* closeParallel(id);
      const unmerged = status.workers.filter((worker) => worker.unmerged).map(({ branch }) => branch);
      return replyOf(
        status,
        paragraphs(
          `Closed the parallel plan of ${id}. Nothing was merged or removed.`,
          listed('These branches have commits that the work lacks:', unmerged),
          `Land the work with \`assay branch merge ${id}\`; \`assay work prune ${id}\` frees the workers' worktrees.`,
        ),
      );
    }),
});

export const parallelCommands: CommandSet = {
  groups: {
    parallel: 'Split one work between workers whom you start yourself',
  },
  commands: [parallelPlan, parallelStatusCommand, parallelClose],
};
