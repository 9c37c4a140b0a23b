import * as Either from 'effect/Either';
import { type Issue, type IssueCode, issue } from '../issue.ts';
import { oneLine } from '../text.ts';
import type { Parsed } from './source.ts';

/** Gathers what is wrong with one document, so that its author can mend everything at once. */
export class Problems {
  readonly #file: string;
  readonly #found: Array<{ line: number; issue: Issue }> = [];

  constructor(file: string) {
    this.#file = file;
  }

  add(line: number, message: string, hint: string, code: IssueCode = 'invalid_input'): void {
    this.#found.push({ line, issue: issue(code, `${this.#file}:${line}: ${message}`, hint) });
  }

  /** The value if nothing was wrong, or else the problems in the order of their lines. */
  or<A>(value: A): Parsed<A> {
    if (this.#found.length === 0) return Either.right(value);
    return Either.left(this.#found.toSorted((a, b) => a.line - b.line).map((found) => found.issue));
  }
}

/** The author's words as a message shows them. */
export const quote = (text: string): string => `"${oneLine(text, 60).replace(/\p{Cc}/gu, '\uFFFD')}"`;
