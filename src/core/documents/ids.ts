import { LIMITS } from './limits.ts';
import { type Label, labelOf } from './markdown/inline.ts';
import type { Line } from './markdown/lines.ts';
import { type Problems, quote } from './problems.ts';

/** The ID with which a line begins, if it is unmistakably one: `REQ-1`, `VAL-lint`, `AC-2`. */
export function evidentId(text: string): string | null {
  const label = labelOf(text);
  if (!label || !(/^(REQ|VAL)[-_]?\d/i.test(label.name) || /^(REQ-|VAL-|[A-Z]{1,12}-\d)/.test(label.name))) return null;
  // A wrapped sentence may go on with an ID, but not with an ID and a separator.
  return /[:：–—]|\s-/.test(text.slice(0, label.restAt)) ? label.name : null;
}

/** The IDs of one document. They are the same whatever their case. */
export class Ids {
  readonly #problems: Problems;
  readonly #lines = new Map<string, number>();

  constructor(problems: Problems) {
    this.#problems = problems;
  }

  has(id: string): boolean {
    return this.#lines.has(id.toUpperCase());
  }

  /** Reads and takes the ID with which an item begins. */
  claim({ text, line }: Line, example: string): Label | null {
    const label = labelOf(text);
    if (!label) {
      this.#problems.add(line, `The item ${quote(text)} has no ID.`, `Write it as "- ${example}".`);
      return null;
    }
    const id = label.name;
    const earlier = this.#lines.get(id.toUpperCase());
    if (id.length > LIMITS.idChars) {
      const message = `The ID ${quote(id)} is longer than ${LIMITS.idChars} characters.`;
      this.#problems.add(line, message, 'Shorten it.', 'limit_exceeded');
      return null;
    }
    if (earlier !== undefined) {
      this.#problems.add(line, `The ID ${id} is already used on line ${earlier}.`, 'Give each item an ID of its own.');
    }
    this.#lines.set(id.toUpperCase(), earlier ?? line);
    return label;
  }
}
