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

const SAID_CHARS = 600;

/** Ends a sentence with what someone said, if they said anything. */
export const said = (text: string): string => (text.trim() ? `: ${oneLine(text, SAID_CHARS)}` : '.');
