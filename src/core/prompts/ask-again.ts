import { fenced } from '../dossier/markdown.ts';
import { clip } from '../text.ts';
import { render } from './render.ts';
import template from './templates/ask-again.md?raw';

const ANSWER_CHARS = 8000;
const FAULT_CHARS = 1000;

/** Every turn is a new thread, so the first prompt is repeated. */
export const askAgainPrompt = (prompt: string, answer: string, fault: string): string =>
  render(template, {
    prompt: prompt.trimEnd(),
    fault: clip(fault, FAULT_CHARS),
    answer: answer.trim() && fenced(clip(answer, ANSWER_CHARS)),
  });
