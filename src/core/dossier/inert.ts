import { plain } from '../text.ts';

/** It is invisible, and allows no line break. */
const WORD_JOINER = '\u2060';

/** Markdown lets a sign be written as an entity. */
const AT = '@|&(?:commat|#0*64|#x0*40);';
const MENTION = new RegExp(String.raw`(?<![\p{L}\d])(?:${AT})(?=[\p{L}\d_&])`, 'giu');

const VERB = 'clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|reopen(?:s|ed|ing)?|implement(?:s|ed|ing)?';
const BETWEEN = String.raw`(?:[\s:*_~\x60[(<\\]|&nbsp;|issues?\b){1,200}`;
const LINK = String.raw`[^[\]\n]{0,200}\]\(`;
const REFERENCE = String.raw`[\w./\\-]{0,200}(?:[#!]\d|&#|&num;)|gh-\d|https?:|www\.|(?<=\[)${LINK}`;

/** Each matches the first letter of words that a program would obey. */
const ORDERS = [
  // To a forge: close or reopen `#1`, `owner/name#1`, `!1`, `GH-1` or an address.
  String.raw`(?<![\p{L}\d])(?=(?:${VERB})${BETWEEN}(?:${REFERENCE})).`,
  // To CI: `[skip ci]`, `[actions skip]`, `[no ci]`, `***NO_CI***` and their kin.
  String.raw`s(?<=\[[\w\s-]{0,30}s)(?=kip[\w\s-]{0,30}\])`,
  String.raw`n(?<=(?:\[\s{0,9}|\*\*\*)n)(?=o[\s_-]*ci\b)`,
  // Trailers that credit, vouch, release or switch checks off.
  String.raw`(?<![\w\u2060-])(?=(?:[a-z-]{1,40}-by|assay-[\w-]{1,40}|(?:skip|request)-checks|on-behalf-of|change-id|release-as|breaking[\s-]changes?)\s*:).`,
  // To a bot that reads comments: `/close`, `/approve` and their kin.
  String.raw`/(?<=(?:^|\n)[ \t]{0,9}/)(?=[a-z][\w-]{0,40}(?:\s|$))`,
  // A work whose commit is said to be reverted may be open again.
  String.raw`t(?=his\s+reverts\s+commit\b)`,
];
const ORDER = new RegExp(ORDERS.join('|'), 'giu');

/**
 * Words of an agent or an issue that read as they are, while they mention nobody, close nothing, forge no trailer and
 * switch off no CI. A forge may make a commit of a pull request's words, so the same goes for those.
 */
export const inert = (text: string): string =>
  plain(text).replace(MENTION, `$&${WORD_JOINER}`).replace(ORDER, `$&${WORD_JOINER}`);
