import fc from 'fast-check';
import { ACTS } from './acts.ts';
import { type Act, type LedgerScript, OUTCOMES, type SampleLedger } from './script.ts';
import { scriptedLedger } from './scripted-ledger.ts';
import { PLAIN_CONTRACT } from './work-spec.ts';

/** The first value comes up most, and the others shrink to it. */
const mostly = <const All extends readonly [unknown, ...unknown[]]>(
  ...[usual, ...others]: All
): fc.Arbitrary<All[number]> => fc.oneof({ withCrossShrink: true }, fc.constant(usual), fc.constantFrom(...others));

const listOf = <A>(item: fc.Arbitrary<A>, maxLength: number): fc.Arbitrary<A[]> =>
  fc.array(item, { maxLength, size: 'max' });

const CONTRACTS = [
  `${PLAIN_CONTRACT}  - expect: red-first\n- VAL-2: \`npm run lint\`\n  - reuse: never\n`,
  `${PLAIN_CONTRACT}- VAL-2: \`npm run secret\`\n  - held-out: true\n## Completion Checklist\n- [ ] It is documented.\n`,
];

const WORKFLOWS = [
  '## Execution\n- max_iterations: 2\n## Review\n- budget: 2\n',
  '## Execution\n- max_tokens: 3000\n## Handoff\n- merge: squash\n',
  '## Execution\n- max_time: 4m\n',
  '## Review\n- test_changes: reviewer\n',
];

/** Acts that belong together. Left to chance, they would seldom meet. */
const EPISODES: ReadonlyArray<ReadonlyArray<Act>> = [
  ['run'],
  ['run', 'approve'],
  ['run', 'reopen'],
  ['run', 'merge_killed'],
  ['run', 'move_base', 'merge'],
  ['run', 'conflict_base', 'merge', 'run'],
  ['run', 'approve', 'merge', 'archive'],
];

const episodes = fc.oneof(
  fc.constantFrom(...EPISODES),
  fc.constantFrom(...ACTS).map((act) => [act]),
);

const scripts: fc.Arbitrary<LedgerScript> = fc.record({
  // Every start of a ledger is one too, since a process can die after any line.
  until: fc.integer({ min: 1, max: 300 }),
  acts: listOf(episodes, 6).map((each) => each.flat()),
  contract: mostly(undefined, ...CONTRACTS),
  workflow: mostly(undefined, ...WORKFLOWS),
  baseline: mostly('failed', 'failed', 'passed'),
  passes: listOf(mostly(...OUTCOMES.passes), 4),
  validations: listOf(mostly(...OUTCOMES.validations), 4),
  guards: listOf(mostly(...OUTCOMES.guards), 8),
  reviews: listOf(mostly(...OUTCOMES.reviews), 3),
});

/** Has fast-check report a counterexample in these words, and not as pages of JSON. */
export const shownAs = <A extends object>(value: A, words: () => string): A =>
  Object.defineProperty(value, fc.toStringMethod, { value: words });

/** Ledgers of works in every status. A counterexample prints as the call of `scriptedLedger` that makes it again. */
export const validLedgers = (): fc.Arbitrary<SampleLedger> =>
  scripts.map((script) => shownAs(scriptedLedger(script), () => `scriptedLedger(${JSON.stringify(script)})`));
