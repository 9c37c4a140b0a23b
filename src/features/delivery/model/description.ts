// A pull request's description: the evidence, and then the repository's template.

import { inert } from '../../../core/dossier/inert.ts';
import { bullets, code, inline, section } from '../../../core/dossier/markdown.ts';
import {
  checkTable,
  describeReview,
  renderConcerns,
  requirementTable,
  safeguardTable,
} from '../../../core/dossier/review.ts';
import { shellWord } from '../../../core/shell/quote.ts';
import { plural } from '../../../core/text.ts';
import { caveatsOf, checksOf, isProven, testChangesOf } from '../../../core/work/evidence.ts';
import { requestsOf, toApprove } from '../../../core/work/gate.ts';
import type { Work } from '../../../core/work/state.ts';
import { MOST_BODY_CHARS } from './forge.ts';

const BEGIN = '<!-- assay evidence -->';
const END = '<!-- end of assay evidence -->';

/** With these, a description stays under `MOST_BODY_CHARS`. */
const SECTION_CHARS = 4500;
const APPROVAL_CHARS = 12_000;
const TEMPLATE_CHARS = 12_000;
const MOST_TESTS = 40;

/** Whole lines, so that no row or code span is left open. */
function shortened(text: string): string {
  if (text.length <= SECTION_CHARS) return text;
  return `${text.slice(0, Math.max(0, text.lastIndexOf('\n', SECTION_CHARS)))}\n\nThe dossier has the rest.`;
}

function testChanges(work: Work): string {
  const changes = testChangesOf(work);
  const lines = changes.slice(0, MOST_TESTS).map(({ path, change }) => {
    const reason = work.declarations.find((each) => each.path === path)?.reason;
    return `${code(path)}: ${change}${reason ? `. Reason given: ${inline(reason)}` : ''}`;
  });
  const more = changes.length > MOST_TESTS ? [`And ${plural(changes.length - MOST_TESTS, 'more file')}.`] : [];
  return shortened(bullets([...lines, ...more])) || 'None.';
}

function approvals(work: Work): string {
  const requests = requestsOf(work);
  if (!requests.length) return '';
  const whole = requests
    .map((verdict) => `### ${inline(verdict.guard)}\n\n${renderConcerns(toApprove(verdict), verdict.omitted)}`)
    .join('\n\n');
  const brief = shortened(bullets(requests.flatMap(toApprove).map(({ message }) => inline(message))));
  const text = whole.length <= APPROVAL_CHARS ? whole : brief;
  return section('Awaits approval', 'An approving review from someone who may write grants these.', text);
}

/** What Assay saw for itself. `fork` is the address of the repository that has the evidence, if that is another. */
export function renderProof(work: Work, fork: string | null): string {
  const { directory } = work.spec;
  const verify = [work.id, ...(directory ? ['--project-root', directory] : []), ...(fork ? ['--from', fork] : [])];
  const doubt = isProven(work) ? 'Nothing that Assay knows of.' : 'The checks do not show all that was asked for.';
  return [
    section('Evidence', shortened(requirementTable(work)), shortened(checkTable(work))),
    section('Changes to tests', testChanges(work)),
    section('Not proven', shortened(bullets(caveatsOf(work).map(inline))) || doubt),
    approvals(work),
    '<details><summary>Safeguards and review</summary>',
    shortened(safeguardTable(work)),
    `Independent review: ${describeReview(work)}`,
    '</details>',
    `To run the checks again in a clone of this branch: ${code(`assay work verify ${verify.map(shellWord).join(' ')}`)}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

const blockOf = (proof: string): string => `${BEGIN}\n\n${inert(proof)}\n\n${END}`;

/** A description with fresh evidence, and the rest as people left it. `null` if it has no place for that. */
export function withEvidence(body: string, proof: string): string | null {
  const lines = body.split(/\r?\n/);
  const [first, last] = [lines.indexOf(BEGIN), lines.lastIndexOf(END)];
  if (first < 0 || last < first) return null;
  const fresh = [...lines.slice(0, first), blockOf(proof), ...lines.slice(last + 1)].join('\n');
  return fresh.length <= MOST_BODY_CHARS ? fresh : null;
}

/** In the order in which the forges look. */
const TEMPLATE_FOLDERS = ['.forgejo', '.gitea', '.github', '', 'docs'];

/** Where a template may lie, by the folders to list. */
export const TEMPLATE_PLACES: ReadonlyArray<string> = TEMPLATE_FOLDERS.flatMap((folder) => [
  folder,
  ...['PULL_REQUEST_TEMPLATE', 'pull_request_template'].map((name) => (folder ? `${folder}/${name}` : name)),
]);

/** The default template or, in a folder of them, the only one. */
export function templateAmong(paths: ReadonlyArray<string>): string | null {
  for (const folder of TEMPLATE_FOLDERS) {
    const stem = `${folder && `${folder}/`}pull_request_template`;
    const named = paths.find((path) => [`${stem}.md`, `${stem}.txt`, stem].includes(path.toLowerCase()));
    const several = paths.filter((path) => path.toLowerCase().startsWith(`${stem}/`) && /\.md$/i.test(path));
    const found = named ?? (several.length === 1 ? several[0] : undefined);
    if (found) return found;
  }
  return null;
}

const FRONT_MATTER = /^---\n[\s\S]*?\n---\n/;
/** Only a heading is captured, and none within code or a comment. */
const HEADING = /^(?:```|~~~)[\s\S]*?^(?:```|~~~)|<!--[\s\S]*?-->|^(#{1,6} .*|\*\*[^*\n]+\*\*:?)[ \t]*$/gm;
/** A line that is left for the number, such as `Fixes # (issue)`. */
const ISSUE_BLANK = /^[ \t]*(?:[-*] )?(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +#.*$/im;

const NOT_PROSE = /check\s?list|type|kind|break|screenshot|release note/i;
const ABOUT_TESTS = /\btest|verif|validat|\bqa\b/i;
const ABOUT_ISSUE = /issue|ticket|related|link/i;
const ABOUT_CHANGE = /summary|descri|what|why|change|overview|motivation|context|purpose/i;

/** Puts each text under the first heading that asks for it, and gives back those for which none does. No box is ticked. */
function fill(template: string, answers: ReadonlyArray<readonly [RegExp, string]>): readonly [string, string[]] {
  const left = new Map(answers);
  const filled = template.replace(HEADING, (found, heading?: string) => {
    const topic = heading && !NOT_PROSE.test(heading) && answers.find(([asks]) => asks.test(heading))?.[0];
    const text = topic && left.get(topic);
    if (topic) left.delete(topic);
    return text ? `${found}\n\n${text}\n` : found;
  });
  return [filled, [...left.values()]];
}

export interface DescriptionParts {
  readonly work: Work;
  readonly proof: string;
  /** What changed and why, in plain text. */
  readonly summary: string;
  /** Such as `#12`. */
  readonly issue: string | null;
  readonly template: string | null;
}

export function renderDescription({ work, proof, summary, issue, template }: DescriptionParts): string {
  const closes = issue ? `Closes ${issue}` : '';
  const about = inert(
    shortened(
      summary
        .split(/\n\s*\n/)
        .map(inline)
        .filter(Boolean)
        .join('\n\n'),
    ),
  );
  const commands = checksOf(work).map(({ validation }) => code(validation.command));
  const tested = inert(`Assay ran these on this tree, with the results above:\n\n${shortened(bullets(commands))}`);
  const typed = (template ?? '')
    .replace(/^\uFEFF/, '')
    .replaceAll('\r\n', '\n')
    .replace(FRONT_MATTER, '');
  // A number that a template gives as an example must close nothing.
  const form = inert(typed.replace(ISSUE_BLANK, '')).slice(0, TEMPLATE_CHARS).toWellFormed();
  const [filled, unplaced] = fill(form, [
    [ABOUT_TESTS, tested],
    [ABOUT_ISSUE, issue ?? ''],
    [ABOUT_CHANGE, about],
  ]);
  return [blockOf(proof), closes, unplaced.includes(about) && section('Summary', about), filled.trim()]
    .filter(Boolean)
    .join('\n\n');
}
