import Mustache from 'mustache';
import type { Issue } from '../issue.ts';
import { clip } from '../text.ts';

const LIST_CHARS = 12_000;

/** A prompt is no HTML, so nothing is escaped. */
export const render = (template: string, view: object, partials: Record<string, string> = {}): string =>
  Mustache.render(template, view, partials, { escape: String });

/** A list of bounded size, however many items there are. */
export const boundedList = (items: ReadonlyArray<string>): string =>
  clip(items.map((item) => `- ${item.replaceAll('\n', '\n  ')}`).join('\n'), LIST_CHARS);

/** What was wrong with an agent's last answer. */
export const faultList = (issues: ReadonlyArray<Issue>): string =>
  boundedList(issues.map(({ message, hint }) => `${message} ${hint}`));
