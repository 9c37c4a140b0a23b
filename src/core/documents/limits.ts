/** What one document may hold. Past any of these it is refused with `limit_exceeded`. */
export const LIMITS = {
  documentBytes: 4 * 1024 * 1024,
  lines: 50_000,
  /** List items, sub-items included. */
  items: 10_000,
  /** Lists and quotes within one another. */
  nesting: 16,
  idChars: 64,
  commandChars: 32_000,
  pathChars: 1024,
  /** Timers overflow just under 25 days. */
  durationMs: 24 * 24 * 3_600_000,
} as const;
