// What the evidence says of whether the tests hold the change.
import { matcher } from '../globs.ts';
import { MUTANTS, type Mutation, PROOF_GUARDS, type TriedMutant, WITNESS, type Witness } from '../guards/proof.ts';
import { type GuardVerdict, TEST_INTEGRITY } from '../guards/verdict.ts';
import { hasGuard } from '../spec/work-spec.ts';
import { oneLine, plural, some } from '../text.ts';
import { approvalOf, requestsOf, unguarded, verdictsOf } from './gate.ts';
import type { Work } from './state.ts';

const verdictOf = (work: Work, name: string): GuardVerdict | undefined =>
  verdictsOf(work).find(({ guard }) => guard === name);

/** `null` unless the guard has looked for them. */
export const witnessesOf = (work: Work): ReadonlyArray<Witness> | null => verdictOf(work, WITNESS)?.witnesses ?? null;

const mutationOf = (work: Work): Mutation | null => verdictOf(work, MUTANTS)?.mutants ?? null;

/**
 * The work that lands a campaign lists under `May Change` what was declared or approved in its features, and nobody is
 * asked about that again. An operator's own `May Change` excuses nothing from proof.
 */
export const settledInFeatures = ({ spec }: Work): ((path: string) => boolean) =>
  matcher(spec.campaign?.feature === null ? spec.contract.may_change : []);

export interface RequirementProof {
  /** Those of its checks that fail without the change. */
  readonly witnesses: ReadonlyArray<Witness>;
  /** Of the work's mutants, those that its checks noticed, and those together with the survivors. */
  readonly mutants: { readonly noticed: number; readonly tried: number };
  /** Old tests were rewritten, and prove nothing until that is approved. */
  readonly awaits_approval: boolean;
}

/** Where several requirements share a check, a test that has one's ID in its name speaks for that one. */
function testsFor(id: string, { tests }: Witness): ReadonlyArray<string> {
  const words = (text: string): string => `-${text.toLowerCase().replace(/[^\p{L}\d]+/gu, '-')}-`;
  const own = tests.filter((name) => words(name).includes(words(id)));
  return own.length ? own : tests;
}

export function proofOf(work: Work, id: string, checks: ReadonlyArray<string>): RequirementProof | null {
  const witnesses = witnessesOf(work);
  if (!witnesses || !checks.length) return null;
  const tried = (mutationOf(work)?.tried ?? []).filter(({ noticed_by }) => !noticed_by || checks.includes(noticed_by));
  return {
    witnesses: witnesses.flatMap((each) => (checks.includes(each.check) ? { ...each, tests: testsFor(id, each) } : [])),
    mutants: { noticed: tried.filter(({ noticed_by }) => noticed_by).length, tried: tried.length },
    awaits_approval: requestsOf(work).some(({ guard }) => guard === TEST_INTEGRITY),
  };
}

const NAME_CHARS = 60;

export function describeProof({ witnesses, mutants, awaits_approval }: RequirementProof): string {
  const names = witnesses.flatMap(({ check, tests }) =>
    tests.length ? tests.map((name) => `"${oneLine(name, NAME_CHARS)}"`) : check,
  );
  const noticed = mutants.tried
    ? `${mutants.noticed} of ${plural(mutants.tried, 'mutant')} noticed`
    : 'no mutant tried';
  const by = awaits_approval ? 'once the changed tests are approved' : `by ${some(names, 2)}`;
  return `${names.length ? `witnessed ${by}` : 'no witness'}; ${noticed}`;
}

export const describeMutant = ({ path, line, function: name, description }: TriedMutant): string =>
  `${path}:${line}, in ${name}: ${description}`;

export const survivorsOf = (work: Work): ReadonlyArray<TriedMutant> =>
  mutationOf(work)?.tried.filter(({ noticed_by }) => !noticed_by) ?? [];

/** What blocks nothing, and a reviewer should weigh. */
export const remarksOf = (work: Work): ReadonlyArray<string> => [
  ...survivorsOf(work).map((mutant) => `No test noticed this mutant of ${describeMutant(mutant)}.`),
  ...verdictsOf(work).flatMap(({ remarks = [] }) => remarks),
];

/** Where somebody's word stands in for a test. */
export const excusesOf = (work: Work): ReadonlyArray<string> => [
  ...work.unwitnessed.map(
    ({ paths, reason }) =>
      `The agent declares that no test shows its change to ${some(paths)}: ${oneLine(reason, 400)}`,
  ),
  ...verdictsOf(work).flatMap((verdict) => {
    if (!PROOF_GUARDS.includes(verdict.guard)) return [];
    return verdict.concerns.flatMap(({ standing, message }) => {
      if (standing === 'allowed') return `Declared or approved in a feature: ${oneLine(message, 400)}`;
      return approvalOf(work, verdict) ? `Approved by the operator: ${oneLine(message, 400)}` : [];
    });
  }),
];

/** Whether a guard of proof objects or has yet to be asked, or no mutant shows some changed code to be tested. */
export const isProofInDoubt = (work: Work): boolean =>
  unguarded(work).some((name) => PROOF_GUARDS.includes(name)) ||
  verdictsOf(work).some(({ guard, outcome }) => PROOF_GUARDS.includes(guard) && outcome !== 'pass') ||
  Boolean(mutationOf(work)?.untried.length);

/** What the guards of proof did not show. */
export function gapsOf(work: Work): ReadonlyArray<string> {
  const survivors = survivorsOf(work).map(({ path, line }) => `${path}:${line}`);
  const off = PROOF_GUARDS.filter((name) => !hasGuard(work.spec, name));
  return [
    ...excusesOf(work),
    ...(survivors.length
      ? [`No test noticed ${plural(survivors.length, 'mutant')}, at ${some([...new Set(survivors)])}.`]
      : []),
    ...(mutationOf(work)?.untried ?? []),
    ...(off.length ? [`${off.join(', ')} ${off.length > 1 ? 'are' : 'is'} off: the new code may be untested.`] : []),
  ];
}
