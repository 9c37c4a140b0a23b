import type { Issue } from '../issue.ts';
import { type Contract, validationsOf, type WorkSpec } from '../spec/work-spec.ts';
import { plural, shortId, timeOf } from '../text.ts';
import type { RecordedWorkEvent } from '../work/events.ts';
import { caveatsOf } from '../work/evidence.ts';
import { assess, ciOf } from '../work/gate.ts';
import { shownBranch } from '../work/gated.ts';
import { isPreamble, narrate } from '../work/narrate.ts';
import type { Advice } from '../work/records.ts';
import type { Iteration } from '../work/replay.ts';
import type { Work } from '../work/state.ts';
import { viewOf } from '../work/status.ts';
import { bullets, code, commandItem, inline, page, section } from './markdown.ts';
import { checkTable, describeReview, findingsSection, requirementTable, safeguardTable } from './review.ts';

type Drawn = Pick<Contract, 'requirements' | 'validations'>;

/** The part of a contract that Assay drew up: requirements and plain validations. */
export const contractSections = ({ requirements, validations }: Drawn): ReadonlyArray<string> => [
  section('Requirement IDs', bullets(requirements.map(({ id, text }) => `${id}: ${inline(text)}`))),
  section('Validation IDs', bullets(validations.map(({ id, command }) => commandItem(id, command)))),
];

export const renderContract = (contract: Drawn): string => page('# Contract', ...contractSections(contract));

/** The plan that a work starts with. From then on it is the agent's and the operator's. */
export const renderPlan = (spec: WorkSpec): string =>
  page(
    `# Plan: ${inline(spec.title)}`,
    'Advisory: change it as you learn. The contract, not this plan, decides when the work is done.',
    section(
      'To achieve',
      bullets(
        [...spec.contract.requirements, ...spec.contract.checklist].map(({ id, text }) => `[ ] ${id}: ${inline(text)}`),
      ),
    ),
    section('To pass', bullets(validationsOf(spec).map(({ id, command }) => `[ ] ${id}: ${code(command)}`))),
    '## Notes',
  );

export const renderJournal = (work: Work, events: ReadonlyArray<RecordedWorkEvent>): string =>
  page(
    `# Journal: ${inline(work.id)}`,
    'Rendered from `events.jsonl`; edits are not kept. Times are UTC.',
    bullets(events.flatMap((event) => (isPreamble(event) ? [] : [`${timeOf(event.at)} ${inline(narrate(event))}`]))),
  );

const json = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

export const iterationFolder = (pass: number): string => `iteration-${String(pass).padStart(3, '0')}`;

/** The files of one iteration that the ledger alone gives, by name. */
export function iterationFiles({ pass, events, work }: Iteration): Readonly<Record<string, string>> {
  const { validations, held_out, exam, guards, test_changes, not_proven, review, candidate } = viewOf(work);
  const tree = candidate?.tree ?? null;
  const wrong = assess(work).map(({ code, message }) => inline(`${code}: ${message}`));
  return {
    'validation.json': json({ tree, validations, held_out, exam }),
    'inspection.json': json({ tree, guards, test_changes, not_proven }),
    'review.json': json({ tree, review }),
    'repair.md': page(
      `# After iteration ${pass}`,
      wrong.length ? bullets(wrong) : 'Nothing is left to repair.',
      findingsSection(work),
    ),
    'audit.json': json({
      events: events.map((event) => ({ seq: event.seq, at: event.at, type: event.type, text: narrate(event) })),
    }),
  };
}

const MOST_FILES = 200;

export type Recommendation = 'READY FOR HUMAN REVIEW' | 'DO NOT MERGE' | 'MERGED';

export interface ReportFacts {
  readonly recommendation: Recommendation;
  readonly obstacles: ReadonlyArray<Issue>;
  /** What the present tree changes from the base. */
  readonly files: ReadonlyArray<string>;
  readonly advice: ReadonlyArray<Advice>;
}

function describeCi(work: Work): string {
  const lines = ciOf(work).map(({ name, status, commit, url }) =>
    [`${inline(name)}: ${status} on ${code(shortId(commit))}`, url && code(url)].filter(Boolean).join(', '),
  );
  return bullets(lines) || 'None is recorded for this tree. The checks above ran on one machine only.';
}

/** A work for the person who must decide on it. */
export const renderReport = (work: Work, { recommendation, obstacles, files, advice }: ReportFacts): string =>
  page(
    `# ${inline(work.spec.title)}`,
    `**${recommendation}**`,
    `${code(work.id)}, on ${code(shownBranch(work.branch, work.spec.gated))} from ${code(work.baseBranch)}, ${work.iterations ? `after ${plural(work.iterations, 'pass', 'passes')} of the agent` : 'with no pass by Assay'}.`,
    section(
      'In the way',
      bullets(obstacles.map(({ code: name, message, hint }) => `${code(name)}: ${inline(`${message} ${hint}`)}`)),
    ),
    section('Requirements', requirementTable(work)),
    section('Checks', checkTable(work), safeguardTable(work)),
    section('Independent review', describeReview(work)),
    findingsSection(work),
    section('Remote CI', describeCi(work)),
    section('Not proven', bullets(caveatsOf(work).map(inline))),
    section(
      'Changed files',
      bullets(files.slice(0, MOST_FILES).map(code)),
      files.length > MOST_FILES ? `And ${plural(files.length - MOST_FILES, 'other')}.` : '',
    ),
    ...advice.map(({ heading, text }) => section(heading, text)),
  );
