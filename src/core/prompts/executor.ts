import { renderConcerns } from '../dossier/concerns.ts';
import { code, fenced } from '../dossier/markdown.ts';
import { fails } from '../guards/verdict.ts';
import { ALWAYS_PROTECTED } from '../places.ts';
import { clip, some } from '../text.ts';
import { pathsOf } from '../tree.ts';
import { excerpt } from '../validation/excerpt.ts';
import { checksOf } from '../work/evidence.ts';
import { evidenceIssues } from '../work/gate.ts';
import { verdictsOf } from '../work/guarding.ts';
import { toleratedIn } from '../work/left-out.ts';
import type { ValidationResult } from '../work/records.ts';
import type { Work } from '../work/state.ts';
import { type Advice, bounded } from './advice.ts';
import { boundedList } from './render.ts';
import { fillPrompt } from './task.ts';
import template from './templates/executor.md?raw';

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
  return absent.length ? [...problems, `The clean copy lacks ${some(absent, 20)}.`] : problems;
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
  const concerns = verdictsOf(work).flatMap((verdict) => verdict.concerns.filter(fails));
  return fillPrompt(template, work, brief, {
    advice: bounded(advice),
    concerns: clip(renderConcerns(concerns), FAILURES_CHARS),
    mayChange: globs(contract.may_change),
    protectedPaths: protectedPaths && globs([...ALWAYS_PROTECTED, ...workflow.protected_paths, ...protectedPaths]),
    governance: globs(contract.governance),
    sensitive: globs(guard('architecture_guard') ?? []),
    heldOut: work.spec.held_out !== null,
    pass: work.iterations + 1,
    problems: isUntouched(work) ? '' : boundedList(problemsOf(work)),
    failures: failures.map(({ result, log }) => ({
      id: result.id,
      detail: result.detail,
      atBase: result.purpose === 'base',
      output: fenced(excerpt(log.text, FAILURES_CHARS / Math.max(2, failures.length))),
      path: log.path,
    })),
    findings: boundedList(
      work.findings.map(
        ({ source, requirement, message }) =>
          `From the ${source}${requirement ? `, on ${requirement}` : ''}: ${message}`,
      ),
    ),
  });
}
