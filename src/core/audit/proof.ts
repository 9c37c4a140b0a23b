import type { WorkSpec } from '../spec/work-spec.ts';
import { type Events, ofType, type Violation } from './violation.ts';

/** What was recorded between the last change to the rules and the merge. */
interface Grounds {
  readonly spec: WorkSpec;
  readonly before: Events;
  readonly standing: Events;
}

function untested({ spec, standing }: Grounds, tree: string, inherited: ReadonlyArray<string>): ReadonlyArray<string> {
  const results = ofType(standing, 'validation_recorded').filter(({ data }) => data.tree === tree);
  const own = [...spec.contract.validations, ...spec.workflow.validations].filter(({ held_out }) => !held_out);
  const failed = [...own.map(({ id }) => id), ...inherited]
    .filter((id) => results.findLast(({ data }) => data.id === id)?.data.status !== 'passed')
    .map((id) => `${id} has not passed on ${tree}`);
  const hidden = ofType(standing, 'held_out_recorded').findLast(({ data }) => data.tree === tree);
  return spec.held_out && hidden?.data.failed.length !== 0
    ? [...failed, `the held-out checks have not passed on ${tree}`]
    : failed;
}

function unguarded({ spec, before, standing }: Grounds, tree: string): ReadonlyArray<string> {
  return spec.workflow.guards.flatMap(({ name }) => {
    const verdict = ofType(standing, 'guard_recorded').findLast(
      ({ data }) => data.guard === name && data.tree === tree,
    );
    const standings = verdict?.data.concerns.map((concern) => concern.standing) ?? [];
    if (
      !verdict ||
      verdict.data.outcome === 'fail' ||
      standings.includes('forbidden') ||
      standings.includes('undeclared')
    ) {
      return `${name} has not passed ${tree}`;
    }
    if (verdict.data.outcome === 'pass' && !standings.includes('approvable')) return [];
    const reviewerMay = name === 'test_integrity' && spec.workflow.review.test_changes === 'reviewer';
    const approved = ofType(before, 'approval_given').some(
      (given) =>
        given.data.guard === name &&
        given.data.subject === verdict.data.subject &&
        (given.data.by === 'operator' || (reviewerMay && standing.includes(given))),
    );
    return approved ? [] : `nobody has approved what ${name} found`;
  });
}

function unreviewed({ spec, standing }: Grounds, tree: string): ReadonlyArray<string> {
  const review = ofType(standing, 'review_recorded').findLast(({ data }) => data.tree === tree);
  if (!review && spec.review_waived) return [];
  const obligations = [...spec.contract.requirements, ...spec.contract.checklist, ...spec.policies];
  if (review?.data.result !== 'PASS' || !obligations.every(({ id }) => review.data.met.includes(id))) {
    return [`no review has passed ${tree}`];
  }
  const reopened = ofType(standing, 'work_reopened').some(({ seq }) => seq > review.seq);
  return reopened ? ['the work was reopened after its review'] : [];
}

/** What is unproven about the merge, if there was one. */
export function unproven(events: Events): ReadonlyArray<Violation> {
  const [merged] = ofType(events, 'work_merged');
  if (!merged) return [];
  const violations = (messages: ReadonlyArray<string>): ReadonlyArray<Violation> =>
    messages.map((message) => ({ invariant: 'evidence', seq: merged.seq, message }));

  const before = events.filter(({ seq }) => seq < merged.seq);
  const asked = ofType(before, 'work_created', 'work_amended').at(-1);
  const candidate = ofType(before, 'tree_captured', 'base_merged').at(-1)?.data.candidate.tree;
  if (!asked || !candidate) return violations(['the work was merged without a candidate']);

  const grounds = { spec: asked.data.spec, before, standing: before.filter(({ seq }) => seq > asked.seq) };
  const announced = ofType(before, 'merge_started').at(-1)?.data;
  const landing = merged.data.by === 'assay' ? announced?.to : { commit: merged.data.commit, tree: candidate };
  return violations([
    ...(landing?.commit === merged.data.commit ? [] : ['another commit landed than was announced']),
    ...[...new Set([candidate, landing?.tree ?? candidate])].flatMap((tree) =>
      untested(grounds, tree, (tree === announced?.to.tree && announced.inherited) || []),
    ),
    ...unguarded(grounds, candidate),
    ...unreviewed(grounds, candidate),
  ]);
}
