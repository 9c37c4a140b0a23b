import { clip } from '../text.ts';

const ADVICE_CHARS = 16_000;

/** Something that an agent or a reader may find useful. It binds nobody, and no gate reads it. */
export interface Advice {
  readonly heading: string;
  /** Markdown, in which other people's words are already escaped. */
  readonly text: string;
}

/** Shares a fixed allowance, so that a prompt does not grow with what the project has learned. */
export const bounded = (advice: ReadonlyArray<Advice>): ReadonlyArray<Advice> =>
  advice.map(({ heading, text }) => ({ heading, text: clip(text, Math.floor(ADVICE_CHARS / advice.length)) }));
