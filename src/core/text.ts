// biome-ignore-all lint/suspicious/noControlCharactersInRegex: control characters are what this file removes

/** Cursor and colour commands; titles, links and other strings; the short escapes. None spans a line. */
const SEQUENCES = /(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b[ -/]*[0-~]/g;

/** Controls other than tab and line feed, and the characters that override the direction of text. */
const UNSAFE = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** Stands for a byte of a file's name that is not UTF-8. */
const INVALID_BYTE = /[\udc80-\udcff]/gu;

/** Writes such bytes as `\xe9`, since text that leaves Assay as UTF-8 cannot hold them. */
export const spellBytes = (text: string): string =>
  text.replace(INVALID_BYTE, (byte) => `\\x${byte.charCodeAt(0).toString(16).slice(2)}`);

/** Text that can only be read by a terminal, never obeyed. */
export const plain = (text: string): string => spellBytes(text.replace(SEQUENCES, '').replace(UNSAFE, ''));

/** Keeps the head and the tail of a long text, where the command and its verdict usually are. */
export function clip(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  const headChars = Math.floor(maxChars / 3);
  const omitted = `\n[… ${text.length - maxChars} characters left out …]\n`;
  return (text.slice(0, headChars) + omitted + text.slice(headChars - maxChars)).toWellFormed();
}

/** The text on one line, cut at the end if it is long. */
export function oneLine(text: string, maxChars = 200): string {
  const line = text
    .slice(0, maxChars * 8)
    .replace(/\s+/g, ' ')
    .trim();
  return line.length <= maxChars ? line : `${line.slice(0, maxChars - 1).toWellFormed()}…`;
}

/** Not `toLocaleString`, which takes longer to get ready than a short command takes to run. */
const grouped = (count: number): string => String(count).replace(/(?<!\..*)\B(?=(\d{3})+\b)/g, ',');

export const plural = (count: number, noun: string, nouns = `${noun}s`): string =>
  `${grouped(count)} ${count === 1 ? noun : nouns}`;

export const percentage = (share: number): string => `${(100 * share).toFixed(1)}%`;

/** The first few names, and how many more there are. */
export function some(names: ReadonlyArray<string>, most = 5): string {
  const more = names.length - most;
  return names.slice(0, most).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

export const shortId = (id: string): string => id.slice(0, 10);

/** A moment as part of a name, such as `20300101T090000Z`. */
export const timeStamp = (ms: number): string => new Date(ms).toISOString().replace(/[-:]|\.\d+/g, '');

export const timeOf = (at: string): string => at.slice(0, 19).replace('T', ' ');

const SAID_CHARS = 600;

/** Ends a sentence with what someone said, if they said anything. */
export const said = (text: string): string => (text.trim() ? `: ${oneLine(text, SAID_CHARS)}` : '.');
