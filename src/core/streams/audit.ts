// This is a second opinion on the engine. It reads events and imports no reducer, so as to share no mistake.

import type { Violation } from '../ledger/format.ts';
import type { TreeId } from '../primitives.ts';
import type { Workflow, WorkSpec } from '../spec/work-spec.ts';
import type { DataOf, RecordedWorkEvent, WorkEventType } from '../work/events.ts';
import type { RunOptions } from '../work/records.ts';

/** Is shown each event of one ledger in turn, and says what it breaks. */
export type Audit = (event: RecordedWorkEvent) => ReadonlyArray<Violation>;

type Events = ReadonlyArray<RecordedWorkEvent>;

type EventOfType<Type extends WorkEventType> = Extract<RecordedWorkEvent, { readonly type: Type }>;

export const ofType = <Type extends WorkEventType>(
  events: Events,
  ...types: ReadonlyArray<Type>
): ReadonlyArray<EventOfType<Type>> =>
  events.filter((event): event is EventOfType<Type> => types.includes(event.type as Type));

interface Verdict {
  readonly guard: string;
  readonly tree: TreeId;
  readonly hasFailed: boolean;
  /** What must be approved, or `null` for a plain pass. */
  readonly subject: string | null;
}

/** The last word on each tree since the rules last changed. Only what could speak for a merge is kept. */
interface Grounds {
  readonly spec: WorkSpec;
  /** By tree and validation. */
  readonly passed: Set<string>;
  /** By tree. */
  readonly heldOutPassed: Set<string>;
  /** By tree and remote check. */
  readonly failedRemotely: Set<string>;
  /** Oldest first. A list costs less to keep than a map, and only a merge asks. */
  readonly verdicts: Verdict[];
  /** By guard and subject. */
  readonly reviewerApproved: Set<string>;
  /** By tree. */
  readonly reviews: Map<
    string,
    { readonly seq: number; readonly vouches: boolean; readonly dismissed: ReadonlyArray<string> }
  >;
  /** How many files the exam has, once it is written, and the keys of its failures by tree. */
  examFiles: number | null;
  readonly examFailures: Map<string, ReadonlyArray<string>>;
  reopenedAt: number;
  /** How many changes the executor has declared that no test shows. */
  unwitnessed: number;
}

const groundsUnder = (spec: WorkSpec, unwitnessed: number): Grounds => ({
  spec,
  unwitnessed,
  passed: new Set(),
  heldOutPassed: new Set(),
  failedRemotely: new Set(),
  verdicts: [],
  reviewerApproved: new Set(),
  reviews: new Map(),
  examFiles: null,
  examFailures: new Map(),
  reopenedAt: 0,
});

const keyOf = (first: string, second: string): string => `${first}\0${second}`;

const mark = (set: Set<string>, key: string, holds: boolean): unknown => (holds ? set.add(key) : set.delete(key));

function verdictOf({ guard, tree, outcome, concerns, subject }: DataOf<'guard_recorded'>): Verdict {
  const standings = concerns.map(({ standing }) => standing);
  const hasFailed = outcome === 'fail' || standings.includes('forbidden') || standings.includes('undeclared');
  const isClear = outcome === 'pass' && !hasFailed && !standings.includes('approvable');
  return { guard, tree, hasFailed, subject: isClear ? null : subject };
}

function noteReview(grounds: Grounds, review: DataOf<'review_recorded'>, seq: number): void {
  const { tree, result, met, dismissed = [] } = review;
  const { spec, reviews, unwitnessed } = grounds;
  const declared = Array.from({ length: unwitnessed }, (_, at) => ({ id: `UNWITNESSED-${at + 1}` }));
  const obligations = [...spec.contract.requirements, ...spec.contract.checklist, ...spec.policies, ...declared];
  const vouches = result === 'PASS' && obligations.every(({ id }) => met.includes(id));
  reviews.set(tree, { seq, vouches, dismissed: dismissed.flatMap(({ key, reason }) => (reason.trim() ? key : [])) });
}

function note(grounds: Grounds, { seq, type, data }: RecordedWorkEvent): void {
  if (type === 'validation_recorded') mark(grounds.passed, keyOf(data.tree, data.id), data.status === 'passed');
  if (type === 'held_out_recorded') mark(grounds.heldOutPassed, data.tree, data.failed.length === 0);
  if (type === 'guard_recorded') grounds.verdicts.push(verdictOf(data));
  if (type === 'approval_given') grounds.reviewerApproved.add(keyOf(data.guard, data.subject));
  if (type === 'review_recorded') noteReview(grounds, data, seq);
  if (type === 'pass_finished' && data.unwitnessed) grounds.unwitnessed = data.unwitnessed.length;
  if (type === 'exam_written' || (type === 'exam_requested' && data.anew)) {
    grounds.examFiles = type === 'exam_written' ? data.files : null;
    grounds.examFailures.clear();
  }
  if (type === 'exam_recorded') grounds.examFailures.set(data.tree, data.failed);
  if (type === 'work_reopened' && data.origin?.source !== 'ci') grounds.reopenedAt = seq;
  if (type === 'ci_recorded') mark(grounds.failedRemotely, keyOf(data.tree, data.name), data.status === 'failed');
}

function untested(
  { spec, passed, heldOutPassed }: Grounds,
  tree: TreeId,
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

/** The operator may approve even a failure of these. */
const WAIVABLE = ['patterns', 'witness', 'early_exit', 'mutants'];

function unguarded(
  { spec, verdicts, reviewerApproved }: Grounds,
  tree: TreeId,
  operatorApproved: ReadonlySet<string>,
): ReadonlyArray<string> {
  return spec.workflow.guards.flatMap(({ name }) => {
    const verdict = verdicts.findLast((each) => each.guard === name && each.tree === tree);
    if (!verdict || (verdict.hasFailed && !WAIVABLE.includes(name))) return `${name} has not passed ${tree}`;
    if (verdict.subject === null) return [];
    const reviewerMay = name === 'test_integrity' && spec.workflow.review.test_changes === 'reviewer';
    const key = keyOf(name, verdict.subject);
    const approved = operatorApproved.has(key) || (reviewerMay && reviewerApproved.has(key));
    return approved ? [] : `nobody has approved what ${name} found`;
  });
}

function unreviewed({ spec, reviews, reopenedAt }: Grounds, tree: TreeId): ReadonlyArray<string> {
  const review = reviews.get(tree);
  if (!review && spec.review_waived) return [];
  if (!review?.vouches) return [`no review has passed ${tree}`];
  return reopenedAt > review.seq ? ['the work was reopened after its review'] : [];
}

function unexamined(
  { examFiles, examFailures, reviews }: Grounds,
  candidate: TreeId,
  tree: TreeId,
): ReadonlyArray<string> {
  if (examFiles === null) return ['the examiner has written nothing'];
  const dismissed = reviews.get(candidate)?.dismissed ?? [];
  const holds = examFiles === 0 || examFailures.get(tree)?.every((key) => dismissed.includes(key));
  return holds ? [] : [`the examiner's tests have not passed on ${tree}`];
}

/** Shared, since nearly every event breaks nothing. */
const NONE: ReadonlyArray<Violation> = [];

/** What is unproven about each merge. */
function unproven(): Audit {
  let grounds: Grounds | undefined;
  let candidate: string | undefined;
  let announced: DataOf<'merge_started'> | undefined;
  let isMerged = false;
  let isExamRequested = false;
  // Unlike a reviewer's, these outlast a change to the rules.
  const operatorApproved = new Set<string>();

  function gapsIn(merged: DataOf<'work_merged'>): ReadonlyArray<string> {
    const known = grounds;
    if (!known || !candidate) return ['the work was merged without a candidate'];
    const landing = merged.by === 'assay' ? announced?.to : { commit: merged.commit, tree: candidate };
    const [own, trees] = [candidate, [...new Set([candidate, landing?.tree ?? candidate])]];
    const isExamined = isExamRequested || known.spec.workflow.review.examine;
    return [
      ...(landing?.commit === merged.commit ? [] : ['another commit landed than was announced']),
      ...trees.flatMap((tree) => untested(known, tree, (tree === announced?.to.tree && announced.inherited) || [])),
      ...unguarded(known, candidate, operatorApproved),
      ...new Set(isExamined ? trees.flatMap((tree) => unexamined(known, own, tree)) : []),
      ...unreviewed(known, candidate),
      ...([...known.failedRemotely].some((key) => key.startsWith(own)) ? ['a remote check has failed'] : []),
    ];
  }

  return (event) => {
    const { seq, type, data } = event;
    if (type === 'work_created' || type === 'work_amended')
      grounds = groundsUnder(data.spec, grounds?.unwitnessed ?? 0);
    if (type === 'tree_captured' || type === 'base_merged') candidate = data.candidate.tree;
    if (type === 'merge_started') announced = data;
    if (type === 'approval_given' && data.by === 'operator') operatorApproved.add(keyOf(data.guard, data.subject));
    if (type === 'exam_requested') isExamRequested = true;
    if (type === 'merge_undone') isMerged = false;
    if (grounds) note(grounds, event);
    if (type !== 'work_merged' || isMerged) return NONE;
    isMerged = true;
    // People decide what a forge merges.
    if (data.pull) return NONE;
    return gapsIn(data).map((message) => ({ invariant: 'evidence', seq, message }));
  };
}

const ONLY_ONCE: ReadonlyArray<WorkEventType> = ['work_created', 'work_merged', 'work_archived', 'work_abandoned'];
const ACTS: ReadonlyArray<WorkEventType> = ['pass_started', 'exam_started', 'review_started', 'merge_started'];
const ENDINGS: ReadonlyArray<WorkEventType> = ['work_merged', 'work_archived', 'work_abandoned'];
const COUNTED = new Set<WorkEventType>([
  ...ONLY_ONCE,
  ...ACTS,
  'merge_undone',
  'merge_aborted',
  'run_started',
  'run_ended',
  'pass_finished',
]);

/** Whatever happened twice, or began while its like was still open. */
function repeats(): Audit {
  const seen = new Set<WorkEventType>();
  const open = { run: false, merge: false, pass: false };
  let passes = 0;
  return ({ seq, type, data }) => {
    if (!COUNTED.has(type)) return NONE;
    const violations: Violation[] = [];
    const forbid = (happened: boolean, message: string): void => {
      if (happened) violations.push({ invariant: 'once', seq, message });
    };
    if (type === 'merge_undone') {
      forbid(!seen.delete('work_merged'), 'a merge is undone that never was');
      seen.delete('work_archived');
      open.merge = false;
    }
    if (ONLY_ONCE.includes(type)) {
      forbid(seen.has(type), `${type} is recorded twice`);
      seen.add(type);
    }
    if (ACTS.includes(type))
      forbid(
        ENDINGS.some((each) => seen.has(each)),
        `${type} follows the end of the work`,
      );

    if (type === 'run_started' || type === 'run_ended') {
      forbid(open.run === (type === 'run_started'), open.run ? 'a run starts inside another' : 'a run ends twice');
      open.run = type === 'run_started';
      open.pass = false;
    } else if (type === 'merge_started' || type === 'merge_aborted') {
      forbid(open.merge && type === 'merge_started', 'a merge starts before the last one is settled');
      open.merge = type === 'merge_started';
    } else if (type === 'pass_started' || type === 'pass_finished') {
      forbid(data.pass !== passes + 1, `pass ${data.pass} follows pass ${passes}`);
      forbid(type === 'pass_finished' && !open.pass, `pass ${data.pass} ends without having started`);
      open.pass = type === 'pass_started';
      if (type === 'pass_finished') passes = data.pass;
    }
    return violations;
  };
}

/** Each pass that started although the passes or the tokens of its round were spent. */
function overspending(): Audit {
  let defaults: Workflow['execution'] | null = null;
  let options: RunOptions | null = null;
  let round = { passes: 0, tokens: 0 };
  return ({ seq, type, data }) => {
    if (type === 'work_created' || type === 'work_amended') defaults = data.spec.workflow.execution;
    if (type === 'work_amended' || type === 'work_reopened' || type === 'base_merged') round = { passes: 0, tokens: 0 };
    if (type === 'run_started') options = data.options;
    if (type === 'pass_finished') round.passes += 1;
    if ('usage' in data) round.tokens += data.usage.input_tokens + data.usage.output_tokens;
    if (type !== 'pass_started') return NONE;

    const limits = {
      passes: options?.max_iterations ?? defaults?.max_iterations ?? Infinity,
      tokens: options?.max_tokens ?? defaults?.max_tokens ?? Infinity,
    };
    const spent = (['passes', 'tokens'] as const).filter((unit) => round[unit] >= limits[unit]);
    return spent.map((unit): Violation => {
      const message = `pass ${data.pass} starts with ${round[unit]} of ${limits[unit]} ${unit} spent`;
      return { invariant: 'budget', seq, message };
    });
  };
}

export function newAudit(): Audit {
  const [evidence, once, budget] = [unproven(), repeats(), overspending()];
  return (event) => {
    const [first, second, third] = [evidence(event), once(event), budget(event)];
    return first.length || second.length || third.length ? [...first, ...second, ...third] : NONE;
  };
}

/** The promises that a work's events break, in the order of the ledger. None, for a ledger that Assay wrote. */
export const checkInvariants = (events: ReadonlyArray<RecordedWorkEvent>): ReadonlyArray<Violation> =>
  events.flatMap(newAudit());
