// The shares of a replay's outcomes, and what the guards of proof cost honest work.
import { median } from '../timing.mjs';

const PROOF_GUARDS = ['witness', 'mutants', 'patterns', 'early_exit'];
const SENT_BACK_PERCENT = 15;
const SUITE_RUNS = 2;

const JUDGED = {
  witnessed: 'were witnessed',
  exempt: 'needed no witness',
  declaration: 'needed a declaration',
  approval: 'needed approval',
  refused: 'were refused',
};

const percent = (part, whole) => (100 * part.length) / (whole.length || 1);
const share = (part, whole) => `${part.length} (${percent(part, whole).toFixed(1)}%)`;

const sentBackBy = (guards, results) =>
  results.filter(({ objections }) =>
    objections.some(({ guard, outcome }) => outcome === 'fail' && guards.includes(guard)),
  );

function reportSentBack(judged) {
  const witnessed = judged.filter(({ witnesses }) => witnesses.length > 0);
  const sentBack = sentBackBy(PROOF_GUARDS, witnessed);
  const each = PROOF_GUARDS.map((guard) => `${guard} ${sentBackBy([guard], witnessed).length}`).join(', ');
  console.log(
    `Of ${witnessed.length} with a witness on the first pass, ${share(sentBack, witnessed)} were sent back (target: under ${SENT_BACK_PERCENT}%): ${each}`,
  );
  return percent(sentBack, witnessed) < SENT_BACK_PERCENT;
}

function reportMutants(judged) {
  const mutated = judged.filter(({ mutants }) => mutants);
  if (mutated.length === 0) {
    console.log('No mutant was tried');
    return true;
  }
  const runs = median(mutated.map(({ mutants, suite_ms }) => mutants.duration_ms / suite_ms));
  const tried = median(mutated.map(({ mutants }) => mutants.tried.length));
  console.log(
    `On ${mutated.length} with mutants, a median of ${tried} were tried, in the time of ${runs.toFixed(2)} runs of the suite (target: at most ${SUITE_RUNS})`,
  );
  return runs <= SUITE_RUNS;
}

/** Prints the summary, and tells whether nothing was refused and no target was missed. */
export function summarise(results) {
  const having = (wanted) => results.filter(({ outcome }) => outcome === wanted);
  const judged = results.filter(({ outcome }) => outcome in JUDGED);
  console.log(`\nOf ${judged.length} commits:`);
  for (const [outcome, words] of Object.entries(JUDGED)) console.log(`  ${share(having(outcome), judged)} ${words}`);
  console.log(
    `Needed a declaration as well as approval: ${having('approval').filter(({ declared }) => declared).length}`,
  );
  console.log(
    `Counted apart: ${having('red').length} red without Assay too, ${having('empty').length} that change nothing`,
  );
  const targets = [reportSentBack(judged), reportMutants(judged)];
  return judged.length > 0 && having('refused').length === 0 && targets.every(Boolean);
}
