/** It is invisible, and allows no line break. */
const WORD_JOINER = '\u2060';

const MENTION = /(?<![\p{L}\d])@(?=[\p{L}\d_])/gu;

/** A word by which a forge closes or reopens what follows it: `#1`, `owner/name#1`, `!1`, `GH-1` or an address. */
const ORDER =
  /(?<![\p{L}\d])(c|f|r)(?=(?:lose[sd]?|ix(?:e[sd])?|esolve[sd]?|eopen(?:s|ed)?)[\s:*_~`[(<\\]+(?:[\w./\\-]*[#!]\d|gh-\d|https?:|www\.))/giu;

/** Words of an agent or an issue that a forge will show as they are, while they mention nobody and close nothing. */
export const inert = (text: string): string =>
  text.replace(MENTION, `@${WORD_JOINER}`).replace(ORDER, `$1${WORD_JOINER}`);
