// biome-ignore-all lint/suspicious/noControlCharactersInRegex: control characters are what this file removes

/** Cursor and colour commands; titles, links and other strings; the short escapes. None spans a line. */
const SEQUENCES = /(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b[ -/]*[0-~]/g;

/** Controls other than tab and line feed, and the characters that override the direction of text. */
const UNSAFE = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** Stands for a byte of a file's name that is not UTF-8. */
const STRAY_BYTE = /[\udc80-\udcff]/gu;

/** Writes such bytes as `\xe9`, since text that leaves Assay as UTF-8 cannot hold them. */
export const spellBytes = (text: string): string =>
  text.replace(STRAY_BYTE, (stray) => `\\x${stray.charCodeAt(0).toString(16).slice(2)}`);

/** Text that can only be read by a terminal, never obeyed. */
export const plain = (text: string): string => spellBytes(text.replace(SEQUENCES, '').replace(UNSAFE, ''));
