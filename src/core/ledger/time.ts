let [latest, earlier] = [
  { at: '', ms: Number.NaN },
  { at: '', ms: Number.NaN },
];

/** `Date.parse`, which is slow. Reading a ledger asks for each time thrice in a row, so the last two are remembered. */
export function millisecondsOf(at: string): number {
  if (at === latest.at) return latest.ms;
  if (at === earlier.at) return earlier.ms;
  earlier = latest;
  latest = { at, ms: Date.parse(at) };
  return latest.ms;
}
