import { code, fenced } from '../dossier/markdown.ts';
import type { Issue } from '../issue.ts';
import type { Workflow } from '../spec/workflow.ts';
import { clip } from '../text.ts';
import { boundedList, faultList, render } from './render.ts';
import template from './templates/adapter.md?raw';

const ANSWER_CHARS = 40_000;

/** An answer that could not be used, and why. */
export interface Rejected {
  readonly answer: string;
  readonly issues: ReadonlyArray<Issue>;
}

export function adapterPrompt(document: string, workflow: Workflow, rejected?: Rejected): string {
  const view = {
    document: fenced(document, 'markdown'),
    standing: boundedList(workflow.validations.map(({ id, command }) => `${id}: ${code(command)}`)),
    rejected: rejected && {
      answer: fenced(clip(rejected.answer, ANSWER_CHARS)),
      issues: faultList(rejected.issues),
    },
  };
  return render(template, view);
}
