import { codeSpans, rewrite, unwrap } from '../../../core/documents/markdown-inline.ts';

/** A code span, with the words between it and its neighbours. */
export interface CodeInProse {
  readonly code: string;
  readonly before: string;
  readonly after: string;
}

export const spansIn = (text: string): ReadonlyArray<CodeInProse> =>
  codeSpans(text).map(({ start, end, inner }, index, all) => ({
    code: unwrap(text.slice(inner.start, inner.end).replace(/ ?\\\n/g, '\n')),
    before: text.slice(all[index - 1]?.end ?? 0, start),
    after: text.slice(end, all[index + 1]?.start),
  }));

export const isSeparator = (text: string): boolean => text.replace(/\b(?:and|then)\b|[\s,;.&+]/g, '') === '';

/** Whether a text is a list of code spans and no more. */
export const isOnlyCode = (text: string): boolean =>
  text.includes('`') && isSeparator(rewrite(text, codeSpans(text), () => ' '));
