const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;

const UNITS: ReadonlyArray<readonly [RegExp, number]> = [
  [/^(ms|msecs?|milliseconds?)$/, 1],
  [/^(s|secs?|seconds?)$/, SECOND],
  [/^(m|mins?|minutes?)$/, MINUTE],
  [/^(h|hrs?|hours?)$/, HOUR],
  [/^(d|days?)$/, 24 * HOUR],
];

/** Milliseconds in `30s`, `1h30m` or `10 min`. A bare number has no unit, and so is no duration. */
export function parseDuration(text: string): number | null {
  const written = text.trim().toLowerCase();
  const parts = [...written.matchAll(/(\d{1,12}(?:\.\d{1,3})?)\s*([a-z]+)\s*/gy)];
  if (written === '' || parts.map(([part]) => part).join('') !== written) return null;
  let totalMs = 0;
  for (const [, amount, unit = ''] of parts) {
    const unitMs = UNITS.find(([names]) => names.test(unit))?.[1];
    if (unitMs === undefined) return null;
    totalMs += Number(amount) * unitMs;
  }
  return Number.isSafeInteger(Math.round(totalMs)) ? Math.round(totalMs) : null;
}

/** A duration for people, in two units at most: `850ms`, `4.2s`, `3m 05s`, `2h 10m`. */
export function formatDuration(ms: number): string {
  if (Math.round(ms) < SECOND) return `${Math.max(0, Math.round(ms))}ms`;
  if (ms < 10 * SECOND) return `${Math.round(ms / 100) / 10}s`;
  const seconds = Math.round(ms / SECOND);
  if (seconds < 60) return `${seconds}s`;
  return seconds < 3600 ? sixtieths(seconds, 'm', 's') : sixtieths(Math.round(ms / MINUTE), 'h', 'm');
}

function sixtieths(count: number, large: string, small: string): string {
  const rest = count % 60 === 0 ? '' : ` ${String(count % 60).padStart(2, '0')}${small}`;
  return `${Math.floor(count / 60)}${large}${rest}`;
}

/** The whole number in `500000`, `500,000`, `500k` or `1.5M`. `500.000` could mean two things, and so is none. */
export function parseCount(text: string): number | null {
  const written = text.trim().toLowerCase();
  if (/^(\d{1,15}|\d{1,3}([,_'\s]\d{3}){1,4})$/.test(written)) return Number(written.replace(/\D/g, ''));
  const [, amount, unit] = /^(\d{1,9}(?:\.\d{1,2})?)\s?([km])$/.exec(written) ?? [];
  return amount ? Math.round(Number(amount) * (unit === 'k' ? 1e3 : 1e6)) : null;
}
