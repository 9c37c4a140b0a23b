import * as Effect from 'effect/Effect';
import { command, flag } from '../../../commands/frame/command.ts';
import { WORK_FLAG } from '../../../commands/parameters.ts';
import { withProgress } from '../../../commands/render/progress.ts';
import { columns, paragraphs } from '../../../commands/render/table.ts';
import { quote } from '../../../core/documents/source.ts';
import { errorOf } from '../../../core/errors.ts';
import { issue } from '../../../core/issue.ts';
import { currentWork } from '../../../engine/operations/work/current.ts';
import { planParallel } from '../operations/parallel.ts';
import { replyOf } from './reply.ts';

const isFor = (name: string, claim: string): boolean => claim.startsWith(`${name}:`);

export const parallelPlan = command({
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
      const stray = claims
        .filter((claim) => !names.some((name) => isFor(name, claim)))
        .map((claim) => issue('usage', `The claim ${quote(claim)} names no worker.`, hint));
      if (stray.length) return yield* errorOf(stray);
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
