import { plain } from '../../core/plain.ts';
import type { Style } from './terminal.ts';

const CODES: Readonly<Record<Style, readonly [on: number, off: number]>> = {
  bold: [1, 22],
  dim: [2, 22],
  red: [31, 39],
  green: [32, 39],
  yellow: [33, 39],
  cyan: [36, 39],
};

export interface Painter {
  readonly paint: (style: Style, text: string) => string;
  /** What may be written: plain text, and with `colour` the styles that `paint` gave it. */
  readonly render: (text: string, colour: boolean) => string;
}

/** Styles travel as escapes that carry a random key, which tells them from any that came with an agent's text. */
export function makePainter(): Painter {
  const key = Math.floor(Math.random() * Number.MAX_SAFE_INTEGER);
  const marks = new RegExp(`\x1b\\[${key};(\\d+)m`);
  return {
    paint: (style, text) => CODES[style].map((code) => `\x1b[${key};${code}m`).join(text),
    render: (text, colour) =>
      text
        .split(marks)
        .map((piece, at) => (at % 2 === 0 ? plain(piece) : colour ? `\x1b[${piece}m` : ''))
        .join(''),
  };
}
