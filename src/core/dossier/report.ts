import type { Issue } from '../issue.ts';
import type { Advice } from '../prompts/advice.ts';
import { plural, shortId } from '../text.ts';
import { caveatsOf } from '../work/caveats.ts';
import { ciOf } from '../work/ci.ts';
import type { Work } from '../work/state.ts';
import { bullets, code, inline, page, section } from './markdown.ts';
import { checkTable, describeReview, findingsSection, requirementTable, safeguardTable } from './review.ts';

const MOST_FILES = 200;

export type Recommendation = 'READY FOR HUMAN REVIEW' | 'DO NOT MERGE' | 'MERGED';

export interface Standing {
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
export const renderReport = (work: Work, { recommendation, obstacles, files, advice }: Standing): string =>
  page(
    `# ${inline(work.spec.title)}`,
    `**${recommendation}**`,
    `${code(work.id)}, on ${code(work.branch)} from ${code(work.baseBranch)}, ${work.iterations ? `after ${plural(work.iterations, 'pass', 'passes')} of the agent` : 'with no pass by Assay'}.`,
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
