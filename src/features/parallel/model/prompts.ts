import { code } from '../../../core/dossier/markdown.ts';
import { boundedList } from '../../../core/prompts/render.ts';
import { fillPrompt } from '../../../core/prompts/task.ts';
import type { Work } from '../../../core/work/state.ts';
import type { Worker } from './split.ts';
import integratorTemplate from './templates/integrator.md?raw';
import workerTemplate from './templates/worker.md?raw';

const roster = (workers: ReadonlyArray<Worker>): string =>
  boundedList(workers.map(({ name, branch, claims }) => `${name}, on ${code(branch)}: ${claims.map(code).join(', ')}`));

export const workerPrompt = (work: Work, brief: string, worker: Worker, all: ReadonlyArray<Worker>): string =>
  fillPrompt(workerTemplate, work, brief, {
    name: worker.name,
    branch: code(worker.branch),
    root: code([worker.worktree, work.spec.directory].filter(Boolean).join('/')),
    claims: boundedList(worker.claims.map(code)),
    others: roster(all.filter(({ name }) => name !== worker.name)),
  });

export const integratorPrompt = (work: Work, brief: string, workers: ReadonlyArray<Worker>): string =>
  fillPrompt(integratorTemplate, work, brief, { branch: code(work.branch), workers: roster(workers) });
