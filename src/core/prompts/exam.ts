import { code, fenced } from '../dossier/markdown.ts';
import { clip } from '../text.ts';
import { EXAM_LIMITS, type ExamFailure } from '../work/exam-paper.ts';
import type { Work } from '../work/state.ts';
import { boundedList, render } from './render.ts';
import failuresTemplate from './templates/exam-failures.md?raw';
import examinerTemplate from './templates/examiner.md?raw';
import { type Attachment, fillPrompt } from './work.ts';

/** `changed` are the test-side files that the candidate has added or edited. No other word of the executor is in it. */
export const examinerPrompt = (work: Work, brief: string, changed: ReadonlyArray<string>): string =>
  fillPrompt(examinerTemplate, work, brief, {
    changed: boundedList(changed),
    mostFiles: EXAM_LIMITS.files,
    mostKib: EXAM_LIMITS.fileBytes / 1024,
  });

const MOST_DETAILED = 20;
const MESSAGES_CHARS = 16_000;
const SOURCES_CHARS = 24_000;

/** The part of a reviewer's prompt on the examiner's failing tests. `whole` holds all that may be cut from it. */
export function examSection(
  failures: ReadonlyArray<ExamFailure>,
  files: ReadonlyArray<Attachment>,
  whole: string,
): string {
  const detailed = failures.slice(0, MOST_DETAILED);
  const shown = files.filter(({ path }) => detailed.some(({ paths }) => paths.includes(path)));
  return render(failuresTemplate, {
    failures: detailed.map(({ name, message }) => ({
      name: JSON.stringify(name),
      message: fenced(clip(message, Math.floor(MESSAGES_CHARS / Math.max(4, detailed.length)))),
    })),
    others: boundedList(failures.slice(MOST_DETAILED).map(({ name }) => JSON.stringify(name))),
    files: shown.map(({ path, text }) => ({
      path: code(path),
      text: fenced(clip(text, Math.floor(SOURCES_CHARS / shown.length))),
    })),
    whole,
  }).trim();
}

/** The failures and then the files, with nothing cut. */
export const examText = (failures: ReadonlyArray<ExamFailure>, files: ReadonlyArray<Attachment>): string =>
  [
    ...failures.map(({ name, message }) => `--- Failed: ${name} ---\n${message.trimEnd()}`),
    ...files.map(({ path, text }) => `--- ${path} ---\n${text.trimEnd()}`),
  ].join('\n\n');
