export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** The median of what each of `takes` gives. They take turns, so that a change in the machine's load meets all alike. */
export function alternating(rounds, takes) {
  const samples = Array.from({ length: rounds }, (_, round) => takes.map((take) => take(round)));
  return takes.map((_, at) => median(samples.map((round) => round[at])));
}
