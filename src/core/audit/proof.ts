import type { WorkSpec } from '../spec/work-spec.ts';
import type { DataOf, RecordedWorkEvent } from '../work/events.ts';
import type { Audit } from './violation.ts';

/** The last word on each tree since the rules last changed. Only what could speak for a merge is kept. */
interface Grounds {
  readonly spec: WorkSpec;
  /** By tree and validation. */
  readonly passed: Set<string>;
  /** By tree. */
  readonly heldOutPassed: Set<string>;
  /** By tree and guard: what must be approved, or `null` for a plain pass. */
  readonly guarded: Map<string, string | null>;
  /** By guard and subject. */
  readonly reviewerApproved: Set<string>;
  /** By tree. */
  readonly reviews: Map<string, { readonly seq: number; readonly vouches: boolean }>;
  reopenedAt: number;
}

const groundsUnder = (spec: WorkSpec): Grounds => ({
  spec,
  passed: new Set(),
  heldOutPassed: new Set(),
  guarded: new Map(),
  reviewerApproved: new Set(),
  reviews: new Map(),
  reopenedAt: 0,
});

const keyOf = (first: string, second: string): string => `${first}\0${second}`;

const mark = (set: Set<string>, key: string, holds: boolean): unknown => (holds ? set.add(key) : set.delete(key));

function noteVerdict(
  { guarded }: Grounds,
  { guard, tree, outcome, concerns, subject }: DataOf<'guard_recorded'>,
): void {
  const standings = concerns.map(({ standing }) => standing);
  const key = keyOf(tree, guard);
  if (outcome === 'fail' || standings.includes('forbidden') || standings.includes('undeclared')) guarded.delete(key);
  else guarded.set(key, outcome === 'pass' && !standings.includes('approvable') ? null : subject);
}

function noteReview({ spec, reviews }: Grounds, { tree, result, met }: DataOf<'review_recorded'>, seq: number): void {
  const obligations = [...spec.contract.requirements, ...spec.contract.checklist, ...spec.policies];
  reviews.set(tree, { seq, vouches: result === 'PASS' && obligations.every(({ id }) => met.includes(id)) });
}

function note(grounds: Grounds, { seq, type, data }: RecordedWorkEvent): void {
  if (type === 'validation_recorded') mark(grounds.passed, keyOf(data.tree, data.id), data.status === 'passed');
  if (type === 'held_out_recorded') mark(grounds.heldOutPassed, data.tree, data.failed.length === 0);
  if (type === 'guard_recorded') noteVerdict(grounds, data);
  if (type === 'approval_given') grounds.reviewerApproved.add(keyOf(data.guard, data.subject));
  if (type === 'review_recorded') noteReview(grounds, data, seq);
  if (type === 'work_reopened') grounds.reopenedAt = seq;
}

function untested(
  { spec, passed, heldOutPassed }: Grounds,
  tree: string,
  inherited: ReadonlyArray<string>,
): ReadonlyArray<string> {
  const own = [...spec.contract.validations, ...spec.workflow.validations].filter(({ held_out }) => !held_out);
  const failed = [...own.map(({ id }) => id), ...inherited]
    .filter((id) => !passed.has(keyOf(tree, id)))
    .map((id) => `${id} has not passed on ${tree}`);
  return spec.held_out && !heldOutPassed.has(tree)
    ? [...failed, `the held-out checks have not passed on ${tree}`]
    : failed;
}

function unguarded(
  { spec, guarded, reviewerApproved }: Grounds,
  tree: string,
  operatorApproved: ReadonlySet<string>,
): ReadonlyArray<string> {
  return spec.workflow.guards.flatMap(({ name }) => {
    const subject = guarded.get(keyOf(tree, name));
    if (subject === undefined) return `${name} has not passed ${tree}`;
    if (subject === null) return [];
    const reviewerMay = name === 'test_integrity' && spec.workflow.review.test_changes === 'reviewer';
    const key = keyOf(name, subject);
    const approved = operatorApproved.has(key) || (reviewerMay && reviewerApproved.has(key));
    return approved ? [] : `nobody has approved what ${name} found`;
  });
}

function unreviewed({ spec, reviews, reopenedAt }: Grounds, tree: string): ReadonlyArray<string> {
  const review = reviews.get(tree);
  if (!review && spec.review_waived) return [];
  if (!review?.vouches) return [`no review has passed ${tree}`];
  return reopenedAt > review.seq ? ['the work was reopened after its review'] : [];
}

/** What is unproven about each merge. */
export function unproven(): Audit {
  let grounds: Grounds | undefined;
  let candidate: string | undefined;
  let announced: DataOf<'merge_started'> | undefined;
  let isMerged = false;
  // Unlike a reviewer's, these outlast a change to the rules.
  const operatorApproved = new Set<string>();

  function doubts(merged: DataOf<'work_merged'>): ReadonlyArray<string> {
    const known = grounds;
    if (!known || !candidate) return ['the work was merged without a candidate'];
    const landing = merged.by === 'assay' ? announced?.to : { commit: merged.commit, tree: candidate };
    return [
      ...(landing?.commit === merged.commit ? [] : ['another commit landed than was announced']),
      ...[...new Set([candidate, landing?.tree ?? candidate])].flatMap((tree) =>
        untested(known, tree, (tree === announced?.to.tree && announced.inherited) || []),
      ),
      ...unguarded(known, candidate, operatorApproved),
      ...unreviewed(known, candidate),
    ];
  }

  return (event) => {
    const { seq, type, data } = event;
    if (type === 'work_created' || type === 'work_amended') grounds = groundsUnder(data.spec);
    if (type === 'tree_captured' || type === 'base_merged') candidate = data.candidate.tree;
    if (type === 'merge_started') announced = data;
    if (type === 'approval_given' && data.by === 'operator') operatorApproved.add(keyOf(data.guard, data.subject));
    if (type === 'merge_undone') isMerged = false;
    if (grounds) note(grounds, event);
    if (type !== 'work_merged' || isMerged) return [];
    isMerged = true;
    return doubts(data).map((message) => ({ invariant: 'evidence', seq, message }));
  };
}
