import type { Concern, GuardVerdict } from '../guards/verdict.ts';
import { describeSandbox } from '../sandbox/describe.ts';
import { plural, shortId, some } from '../text.ts';
import { type CheckEvidence, caveatsOf, checksOf, evidenceOf, isProven, testChangesOf } from '../work/evidence.ts';
import { describeExam, examViewOf } from '../work/exam.ts';
import { approvalOf, isWaivable, verdictsOf } from '../work/gate.ts';
import { EVIDENCE_FOLDER, presetOf } from '../work/layout.ts';
import { describeProof, remarksOf } from '../work/proof.ts';
import type { ValidationResult } from '../work/records.ts';
import { currentReview, type Finding, type Work } from '../work/state.ts';
import { heldOutStatus, obstacles } from '../work/status.ts';
import { bullets, code, fenced, inline, page, section, table } from './markdown.ts';

/** Several broken tests often share one rewrite or one reason, which is then worth reading once. */
export const withoutRepeats = (concerns: ReadonlyArray<Concern>): ReadonlyArray<Concern> =>
  concerns.map((each, at) => {
    const isRepeat = (field: 'failure' | 'rewrite' | 'reason'): boolean =>
      concerns.slice(0, at).some((earlier) => earlier[field] === each[field]);
    return {
      ...each,
      failure: isRepeat('failure') ? '' : each.failure,
      rewrite: isRepeat('rewrite') ? '' : each.rewrite,
      // Among several reasons, a test without its own would seem to have its neighbour's.
      reason: isRepeat('reason') && concerns.every(({ reason }) => reason === each.reason) ? null : each.reason,
    };
  });

/** Each concern with its failure, its rewrite and the reason that was given. */
export const renderConcerns = (concerns: ReadonlyArray<Concern>, omitted = 0): string =>
  [
    ...withoutRepeats(concerns).flatMap(({ standing, message, paths, failure, rewrite, reason }) => [
      inline(
        standing === 'undeclared' && paths.length && !message.startsWith(paths[0] ?? '')
          ? `${message} Changed: ${some(paths, 10)}.`
          : message,
      ),
      failure && fenced(failure),
      rewrite && fenced(rewrite, 'diff'),
      reason && `Reason given: ${inline(reason)}`,
    ]),
    omitted > 0 && `And ${plural(omitted, 'more concern')}.`,
  ]
    .filter(Boolean)
    .join('\n\n');

/** A guard's outcome in a few words, with who approved it and why. */
function describeVerdict(work: Work, verdict: GuardVerdict): string {
  const approval = approvalOf(work, verdict);
  if (verdict.outcome === 'fail' && !(approval && isWaivable(verdict))) return 'failed';
  if (verdict.outcome === 'pass' && verdict.mutants?.tried.length === 0) return 'none tried';
  if (verdict.outcome === 'pass')
    return verdict.concerns.length ? 'passed, as the contract allows the change' : 'passed';
  return approval ? `approved by the ${approval.by}: ${approval.reason}` : 'needs approval';
}

interface EvidenceFile {
  /** Relative to the dossier. */
  readonly name: string;
  readonly hash: string;
}

const logName = ({ id }: ValidationResult): string => `${EVIDENCE_FOLDER}/${id.replace(/[^\p{L}\d._-]/gu, '_')}.log`;

/** The output behind the candidate's results, which travels with the branch. */
export const evidenceFiles = (work: Work): ReadonlyArray<EvidenceFile> =>
  checksOf(work).flatMap(({ after }) => (after ? [{ name: logName(after), hash: after.log }] : []));

export const describeFinding = ({ source, requirement, message, answeredIn }: Finding): string =>
  `${requirement ? `${requirement}: ` : ''}${message} (${source}; ${answeredIn ? `answered in pass ${answeredIn}` : 'open'})`;

export const findingsSection = ({ findings }: Work): string =>
  section('Findings', bullets(findings.map((finding) => inline(describeFinding(finding)))));

function verdict(work: Work): string {
  if (work.abandoned) return '**Abandoned.**';
  if (work.merged) return `**Merged** as ${code(shortId(work.merged.commit))}.`;
  const reasons = obstacles(work).map(({ code: name, message }) => `${code(name)}: ${inline(message)}`);
  if (reasons.length) return `**Not ready to merge.**\n\n${bullets(reasons)}`;
  return `**${presetOf(work.spec).lands ? 'Ready to merge' : 'Complete'}** at tree ${code(shortId(work.candidate?.tree ?? ''))}, on local evidence${isProven(work) ? '' : ' that does not prove it all'}.`;
}

export const requirementTable = (work: Work): string =>
  table(
    ['Requirement', 'Checks', 'Before', 'After', 'Review', 'Proof'],
    evidenceOf(work).map(({ id, text, checks, before, after, met, proof }) => [
      inline(`${id}: ${text}`),
      inline(checks.join(', ')) || 'none',
      before ?? '-',
      after ?? '-',
      met === null ? '-' : met ? 'met' : 'not met',
      proof ? inline(describeProof(proof)) : '-',
    ]),
  );

export function describeResult(result: ValidationResult | null): string {
  const { passed = 0, failed = 0 } = result?.census?.totals ?? {};
  return result ? `${result.detail}${passed + failed ? ` (${passed}/${passed + failed})` : ''}` : 'not run';
}

export function describeBefore({ before, withNewTests }: Pick<CheckEvidence, 'before' | 'withNewTests'>): string {
  if (!withNewTests || (withNewTests.status === 'passed') === (before?.status === 'passed'))
    return describeResult(before);
  const colour = withNewTests.status === 'passed' ? 'green' : 'red';
  return `${describeResult(before)}; ${colour} ${withNewTests.purpose === 'new_tests' ? 'with the new tests' : 'when run again'}`;
}

/** The guards, the held-out checks, the exam, the changes to tests and the sandbox, a line each. */
export function safeguardsOf(work: Work): ReadonlyArray<readonly [name: string, outcome: string]> {
  const heldOut = heldOutStatus(work);
  const exam = examViewOf(work);
  const changes = testChangesOf(work).map(({ path, change }) => `${path} (${change})`);
  const sandbox = describeSandbox(work.spec.workflow);
  return [
    ...verdictsOf(work).map((verdict) => [verdict.guard, describeVerdict(work, verdict)] as const),
    ...(heldOut ? [['held-out checks', heldOut.replace('_', ' ')] as const] : []),
    ...(exam ? [['examiner', describeExam(exam)] as const] : []),
    ...(changes.length ? [['changes to tests', some(changes, 12)] as const] : []),
    ...(sandbox && work.base ? [['sandbox', sandbox] as const] : []),
  ];
}

export const safeguardTable = (work: Work): string =>
  table(
    ['Safeguard', 'Outcome'],
    safeguardsOf(work).map((row) => row.map(inline)),
  );

export const checkTable = (work: Work, linked = false): string =>
  table(
    ['Check', 'Command', 'Before', 'After'],
    checksOf(work).map(({ validation, before, after, withNewTests }) => [
      after && linked ? `[${inline(validation.id)}](${logName(after)})` : inline(validation.id),
      code(validation.command),
      inline(describeBefore({ before, withNewTests })),
      inline(describeResult(after)),
    ]),
  );

export function describeReview(work: Work): string {
  const review = currentReview(work);
  return review
    ? `${review.result}${review.imported ? ' (imported)' : ''}: ${inline(review.summary)}`
    : 'None for this tree.';
}

export function renderReview(work: Work): string {
  return page(
    `# Review: ${inline(work.spec.title)}`,
    requirementTable(work),
    safeguardTable(work),
    verdict(work),
    section('Not proven', bullets(caveatsOf(work).map(inline))),
    section('Remarks', bullets(remarksOf(work).map(inline))),
    ...verdictsOf(work).map(({ guard, concerns, omitted }) =>
      section(`Concerns of ${inline(guard)}`, renderConcerns(concerns, omitted)),
    ),
    section('Checks', checkTable(work, true)),
    section('Independent review', describeReview(work)),
    findingsSection(work),
    'Rendered from `events.jsonl`; edits are not kept.',
  );
}
