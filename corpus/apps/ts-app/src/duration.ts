/** A working day has eight hours. */
const MINUTES: Record<string, number> = { d: 480, h: 60, m: 1 };

export function parseDuration(text: string): number {
  const match = /^(\d+)([dhm])$/.exec(text.trim());
  if (!match) throw new RangeError(`Not a duration: ${text}`);
  return Number(match[1]) * MINUTES[match[2]];
}

/** Hours and minutes, to the nearest minute, without a part that is zero. */
export function formatDuration(minutes: number): string {
  const hours = Math.floor(minutes / 60);
  const rest = Math.round(minutes % 60);
  return `${hours ? `${hours}h` : ''}${rest ? `${rest}m` : ''}`;
}
