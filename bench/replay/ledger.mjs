// What a work's ledger says of its guards and of its suite.
import { readFileSync } from 'node:fs';

/** The guards' verdicts and the runs of the suite on a candidate, each with the number of its pass. */
export function readLedger(file) {
  const ledger = { verdicts: [], runs: [] };
  let pass = 0;
  for (const line of readFileSync(file, 'utf8').trimEnd().split('\n')) {
    const { type, data } = JSON.parse(line);
    if (type === 'pass_started') pass += 1;
    if (type === 'guard_recorded') ledger.verdicts.push({ pass, ...data });
    if (type === 'validation_recorded' && data.purpose === 'candidate') ledger.runs.push({ pass, ...data });
  }
  return ledger;
}

/** Witnesses are those of the first pass, and mutants the first that were tried: a declaration clears later ones. */
export const factsOf = ({ verdicts, runs }) => ({
  witnesses: verdicts.find(({ guard, pass }) => guard === 'witness' && pass === 1)?.witnesses ?? [],
  mutants: verdicts.find(({ mutants }) => mutants?.tried.length > 0)?.mutants,
  suite_ms: runs.find(({ status, reused }) => status === 'passed' && !reused)?.duration_ms,
  objections: verdicts
    .filter(({ outcome }) => outcome !== 'pass')
    .map(({ pass, guard, outcome, concerns }) => ({
      pass,
      guard,
      outcome,
      concerns: concerns.map(({ message }) => message),
    })),
});
