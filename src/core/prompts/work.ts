import { code, fenced, fitsSpan } from '../dossier/markdown.ts';
import { checkTable, describeFinding, renderConcerns } from '../dossier/review.ts';
import { MUTANTS, PATTERNS, WITNESS } from '../guards/proof.ts';
import { fails, type GuardVerdict } from '../guards/verdict.ts';
import { ALWAYS_PROTECTED } from '../places.ts';
import { confinesChecks, type Obligation, type PolicyItem, type Validation, validationsOf } from '../spec/work-spec.ts';
import { clip, some } from '../text.ts';
import { pathsOf } from '../tree.ts';
import { excerpt } from '../validation/outcome.ts';
import { caveatsOf, checksOf, testChangesOf } from '../work/evidence.ts';
import { EXAM_FAILED, failsExam, isExamined } from '../work/exam.ts';
import { evidenceIssues, failedGuardsOf, isWaivable, reviewerRequest, verdictsOf } from '../work/gate.ts';
import { presetOf, workFolder } from '../work/layout.ts';
import { toleratedIn } from '../work/left-out.ts';
import { remarksOf } from '../work/proof.ts';
import type { Advice, ValidationResult } from '../work/records.ts';
import { declaredObligations, dueInReview, type Finding, protectedPathsOf, type Work } from '../work/state.ts';
import { bounded, boundedList, render } from './render.ts';
import askAgainTemplate from './templates/ask-again.md?raw';
import executorTemplate from './templates/executor.md?raw';
import plannerTemplate from './templates/planner.md?raw';
import reviewerTemplate from './templates/reviewer.md?raw';
import task from './templates/task.md?raw';

const BRIEF_CHARS = 16_000;

const POLICY_KINDS: Readonly<Record<PolicyItem['kind'], string>> = {
  must: 'must',
  must_not: 'must not',
  checklist: 'check',
};

const named = ({ id, text }: Obligation): string => `${id}: ${text}`;

function describe({ id, command, cwd, covers }: Validation): string {
  const notes = [cwd && `in ${code(cwd)}`, covers.length && `covers ${covers.join(', ')}`].filter(Boolean);
  const shown = fitsSpan(command) ? code(command) : `\n${fenced(command, 'sh')}\n`;
  return `${id}: ${shown}${notes.length ? ` (${notes.join('; ')})` : ''}`;
}

/** Fills a template. Every template can use the fields of the task, and include it as `{{> task}}`. */
export function fillPrompt(template: string, work: Work, brief: string, fields: object): string {
  const { contract, policies } = work.spec;
  const view = {
    id: work.id,
    dossier: workFolder(work),
    names: presetOf(work.spec),
    brief: fenced(clip(brief, BRIEF_CHARS), 'markdown'),
    requirements: boundedList(contract.requirements.map(named)),
    checklist: boundedList(contract.checklist.map(named)),
    policies: boundedList(policies.map(({ id, kind, text }) => `${id} (${POLICY_KINDS[kind]}): ${text}`)),
    validations: boundedList(validationsOf(work.spec).map(describe)),
    previous: work.lastPass?.summary ? fenced(work.lastPass.summary) : '',
    ...fields,
  };
  return render(template, view, { task });
}

export const plannerPrompt = (work: Work, brief: string, advice: ReadonlyArray<Advice>): string =>
  fillPrompt(plannerTemplate, work, brief, { advice: bounded(advice) });

const MOST_FAILURES = 5;
const GLOBS_CHARS = 2000;
const FAILURES_CHARS = 12_000;

/** A text too large for a prompt, and the file in which the agent finds it. */
export interface Attachment {
  readonly path: string;
  readonly text: string;
}

const isUntouched = (work: Work): boolean => work.iterations === 0 && work.candidate?.tree === work.base?.tree;

/** The failed results whose output the next pass is shown: the candidate's, or before any change the base's. */
export const failuresToShow = (work: Work): ReadonlyArray<ValidationResult> =>
  checksOf(work)
    .flatMap(({ before, after }) => (isUntouched(work) ? before : after) ?? [])
    .filter(({ status }) => status !== 'passed')
    .slice(0, MOST_FAILURES);

/** A check may well fail for want of a file that git ignores. */
function problemsOf(work: Work): ReadonlyArray<string> {
  const problems = evidenceIssues(work).map(({ message }) => message);
  const absent = problems.length ? pathsOf(toleratedIn(work)) : [];
  if (failsExam(work)) problems.push(EXAM_FAILED);
  return absent.length ? [...problems, `The clean copy lacks ${some(absent, 20)}.`] : problems;
}

/** A whole review of a pull request fits. */
export const FINDINGS_CHARS = 48_000;

function toldOf({ source, requirement, message, origin }: Finding): string {
  if (origin) return origin.log ? `${message}\n${fenced(origin.log)}` : message;
  return `From the ${source}${requirement ? `, on ${requirement}` : ''}: ${message}`;
}

/** Its size depends on the task and on what is wrong now, never on the number of passes. */
export function executorPrompt(
  work: Work,
  brief: string,
  failures: ReadonlyArray<{ readonly result: ValidationResult; readonly log: Attachment }>,
  advice: ReadonlyArray<Advice>,
): string {
  const { contract, workflow } = work.spec;
  const guard = (wanted: string): ReadonlyArray<string> | undefined =>
    workflow.guards.find(({ name }) => name === wanted)?.paths;
  const globs = (list: ReadonlyArray<string>): string => clip(list.map(code).join(', '), GLOBS_CHARS);
  const protectedPaths = guard('protected_paths');
  const found = (isShown: (verdict: GuardVerdict) => boolean): string =>
    clip(
      renderConcerns(failedGuardsOf(work).flatMap((each) => (isShown(each) ? each.concerns.filter(fails) : []))),
      FAILURES_CHARS,
    );
  return fillPrompt(executorTemplate, work, brief, {
    advice: bounded(advice),
    concerns: found((verdict) => !isWaivable(verdict)),
    unproven: found(isWaivable),
    needsProof: Boolean(guard(WITNESS) ?? guard(MUTANTS)),
    mutants: Boolean(guard(MUTANTS)),
    patterns: Boolean(guard(PATTERNS)),
    unwitnessed: work.unwitnessed.length ? fenced(clip(JSON.stringify(work.unwitnessed), FAILURES_CHARS), 'json') : '',
    mayChange: globs(contract.may_change),
    protectedPaths: protectedPaths && globs([...ALWAYS_PROTECTED, ...protectedPathsOf(work), ...protectedPaths]),
    governance: globs(contract.governance),
    sensitive: globs(guard('architecture_guard') ?? []),
    heldOut: work.spec.held_out !== null || isExamined(work),
    offline: confinesChecks(workflow) && !workflow.execution.network,
    pass: work.iterations + 1,
    problems: isUntouched(work) ? '' : boundedList(problemsOf(work)),
    failures: failures.map(({ result, log }) => ({
      id: result.id,
      detail: result.detail,
      atBase: result.purpose === 'base',
      output: fenced(excerpt(log.text, FAILURES_CHARS / Math.max(2, failures.length))),
      path: log.path,
    })),
    findings: boundedList(work.findings.map(toldOf), FINDINGS_CHARS),
  });
}

const DIFF_CHARS = 40_000;
const CHECKS_CHARS = 12_000;

/** `fromBase` are the changed files that the reviewer's copy has as they were. `exam` is an `examSection`. */
export const reviewerPrompt = (
  work: Work,
  brief: string,
  diff: Attachment,
  advice: ReadonlyArray<Advice>,
  fromBase: ReadonlyArray<string> = [],
  exam = '',
): string =>
  fillPrompt(reviewerTemplate, work, brief, {
    advice: bounded(advice),
    checks: clip(checkTable(work), CHECKS_CHARS),
    caveats: boundedList(caveatsOf(work)),
    testChanges: boundedList(testChangesOf(work).map(({ path, change }) => `${path} (${change})`)),
    concerns: clip(renderConcerns(verdictsOf(work).flatMap(({ concerns }) => concerns)), CHECKS_CHARS),
    exam,
    remarks: boundedList(remarksOf(work)),
    unwitnessed: boundedList(declaredObligations(work).map(named)),
    toAccept: boundedList(reviewerRequest(work)?.paths ?? []),
    findings: boundedList(work.findings.map(describeFinding), FINDINGS_CHARS),
    diff: fenced(clip(diff.text, DIFF_CHARS), 'diff'),
    diffPath: diff.path,
    fromBase: boundedList(fromBase),
    obligations: dueInReview(work).join(', '),
  });

const ANSWER_CHARS = 8000;
const FAULT_CHARS = 1000;

/** Every turn is a new thread, so the first prompt is repeated. */
export const askAgainPrompt = (prompt: string, answer: string, fault: string): string =>
  render(askAgainTemplate, {
    prompt: prompt.trimEnd(),
    fault: clip(fault, FAULT_CHARS),
    answer: answer.trim() && fenced(clip(answer, ANSWER_CHARS)),
  });
