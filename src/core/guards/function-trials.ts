// Which parts of a change get mutants, and whether what these showed sends a work back or leaves it not proven.
import { formatDuration } from '../documents/duration.ts';
import type { ChangedFunction } from '../syntax/source-change.ts';
import { plural, some } from '../text.ts';
import type { TriedMutant } from './proof.ts';
import { type Concern, concern } from './verdict.ts';

/** What trying one function's mutants came to. */
export interface FunctionTrial {
  readonly path: string;
  readonly changed: ChangedFunction;
  readonly hardCodedAt: number | null;
  /** It is an alias whose name stands in a changed test. */
  readonly isNamedInTests: boolean;
  readonly tried: ReadonlyArray<TriedMutant>;
  /** The time ran out before it was settled. */
  readonly isCut: boolean;
}

const isNoticed = ({ tried }: FunctionTrial): boolean => tried.some(({ noticed_by }) => noticed_by);

const KINDS: ReadonlyArray<ChangedFunction['kind']> = ['function', 'main', 'alias', 'value'];

/** Functions go first, since one that is tested may answer for the rest. */
export const inOrderOfTrial = (a: ChangedFunction, b: ChangedFunction): number =>
  Number(a.isMinor) - Number(b.isMinor) ||
  KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind) ||
  Number(b.isNew) - Number(a.isNew);

const isOutsideFunctions = ({ kind }: ChangedFunction): boolean => kind === 'alias' || kind === 'value';

/** The names that tested code uses, itself or through new constants. */
function usedByTested(all: ReadonlyArray<ChangedFunction>, trials: ReadonlyArray<FunctionTrial>): ReadonlySet<string> {
  const names = new Set(trials.filter(isNoticed).flatMap(({ changed }) => changed.uses));
  const values = all.filter(isOutsideFunctions);
  for (const name of names) {
    for (const { knownAs, uses } of values) if (knownAs[0] === name) for (const use of uses) names.add(use);
  }
  return names;
}

/** Whether it only hands on a function of the same change, which has a trial of its own. */
const handsOn = (changed: ChangedFunction, all: ReadonlyArray<ChangedFunction>): boolean =>
  changed.isWiring &&
  all.some((it) => it !== changed && !isOutsideFunctions(it) && it.knownAs.some((name) => changed.uses.includes(name)));

/** Whether one of `all` the changed parts needs mutants of its own, after these trials. */
export function needsTrial(
  { changed, isNamedInTests }: Pick<FunctionTrial, 'changed' | 'isNamedInTests'>,
  all: ReadonlyArray<ChangedFunction>,
  trials: ReadonlyArray<FunctionTrial>,
): boolean {
  if (changed.isMinor && trials.some(isNoticed)) return false;
  if (changed.kind === 'function') return true;
  if (handsOn(changed, all) && !isNamedInTests) return false;
  if (changed.kind === 'main') return true;
  const used = usedByTested(all, trials);
  return !changed.knownAs.some((name) => used.has(name));
}

const listing = (mutants: ReadonlyArray<TriedMutant>): string =>
  mutants.map(({ path, line, description }) => `${path}:${line}: ${description}`).join('\n');

/** Whether it goes back to the executor if all its mutants survive. Any other part only leaves the work not proven. */
function mustBeTested({ changed, isNamedInTests }: FunctionTrial, trials: ReadonlyArray<FunctionTrial>): boolean {
  if (changed.isMinor || changed.isWide) return false;
  if (changed.kind === 'function') return true;
  // Few projects test their main, so it blocks only where it is all there is.
  if (changed.kind === 'main') return !trials.some(isNoticed);
  return (
    isNamedInTests &&
    !handsOn(
      changed,
      trials.map((it) => it.changed),
    )
  );
}

function objectionTo(trial: FunctionTrial, trials: ReadonlyArray<FunctionTrial>): string | null {
  const { path, changed, hardCodedAt, tried, isCut } = trial;
  const { name, line, isStub } = changed;
  if (hardCodedAt !== null && tried.some(({ noticed_by }) => !noticed_by))
    return `${path}:${hardCodedAt}: ${name} gives the tests' answer for the tests' input, and no test holds the rest of it.`;
  if (isCut || isNoticed(trial) || !mustBeTested(trial, trials)) return null;
  if (tried.length)
    return `${path}:${line}: the tests pass with ${name} broken (${plural(tried.length, 'mutant')} tried).`;
  // Beside tested code, an empty function is more likely a hook or an abstract method.
  return isStub && !trials.some(isNoticed) ? `${path}:${line}: ${name} is new, and does nothing.` : null;
}

export const mutantConcerns = (trials: ReadonlyArray<FunctionTrial>): ReadonlyArray<Concern> =>
  trials.flatMap((trial) => {
    const message = objectionTo(trial, trials);
    const failure = listing(trial.tried.filter(({ noticed_by }) => !noticed_by));
    return message ? concern({ standing: 'undeclared', paths: [trial.path], message, failure }) : [];
  });

export const notTried = (where: string, why: string): string => `No mutant was tried ${where}: ${why}.`;

/** Names each part that is neither shown to be tested nor sent back. */
export function untriedIn(trials: ReadonlyArray<FunctionTrial>, budgetMs: number): ReadonlyArray<string> {
  const isAnyNoticed = trials.some(isNoticed);
  const open = trials.filter(
    (it) => (it.isCut || !isNoticed(it)) && !(it.changed.isMinor && isAnyNoticed) && !objectionTo(it, trials),
  );
  const reasonOf = ({ isCut, tried, changed }: FunctionTrial) =>
    isCut ? 'cut' : tried.length ? 'survived' : changed.mutants.length ? 'invalid' : 'bare';
  const [cut, survived, invalid, bare] = ['cut', 'survived', 'invalid', 'bare'].map((reason) =>
    some(open.flatMap((trial) => (reasonOf(trial) === reason ? `${trial.changed.name} (${trial.path})` : []))),
  );
  return [
    cut && `The ${formatDuration(budgetMs)} for mutants (mutant_time) ran out before ${cut}.`,
    survived && `The tests pass with ${survived} broken.`,
    invalid && notTried(`in ${invalid}`, 'none got as far as a verdict of the tests'),
    bare && notTried(`in ${bare}`, 'no line there can be mutated'),
  ].flatMap((sentence) => sentence || []);
}
