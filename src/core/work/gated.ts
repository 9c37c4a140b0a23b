// A work that `assay gate` made is driven by that command, so its hints name that one.

import type { Issue, IssueCode } from '../issue.ts';
import { shellWord } from '../shell/quote.ts';
import type { Gated } from '../spec/work-spec.ts';
import { shortId } from '../text.ts';
import type { Work } from './state.ts';

export const gateCommand = ({ args }: Pick<Gated, 'args'>, fix = false): string =>
  ['assay gate', ...args.map(shellWord), ...(fix ? ['--fix'] : [])].join(' ');

/** The branch that a reader knows the work by. A gated work's own exists only while it runs. */
export const shownBranch = (own: string, gated?: Pick<Gated, 'branch' | 'commit'>): string =>
  gated ? (gated.branch ?? shortId(gated.commit)) : own;

/** The candidate is the executor's, and not yet on the branch that was judged. */
export const holdsRepair = ({ spec, byHand, iterations }: Work): boolean =>
  spec.gated !== undefined && !byHand && iterations > 0;

/** Whatever the user ran, these say that the commits have to change. */
const FAULTS: ReadonlyArray<IssueCode> = ['validation_failed', 'guard_failed', 'review_failed', 'findings_open'];

const OF_BASE = 'If the base has that file, the change must be committed there.';

function hintFor(work: Work, gated: Gated, { code, hint }: Issue, fix: boolean): string {
  const [again, repair] = [gateCommand(gated, fix), gateCommand(gated, true)];
  const isFault = FAULTS.includes(code);
  const reworded = hint
    .replaceAll(`\`assay work review ${work.id}\``, () => `\`${again}\``)
    .replaceAll(`\`assay work check ${work.id}\``, () => `\`${again}\``)
    .replaceAll(`\`assay work resume ${work.id}`, () => `\`${isFault ? repair : again}`)
    .replaceAll(' --run-repair-loop`', () => `\`, then \`${repair}\``)
    .replace(', or accept it as it is with', '. If no test can show it, as with a refactor, accept it with')
    .replace('Fix that and run', 'Commit a fix and run')
    .replaceAll(` on ${work.branch} `, () => ` on ${gated.branch ?? 'the branch'} `);
  if (reworded.includes('`assay gate')) {
    const isAllowed = work.spent.failedReviews <= work.spec.workflow.review.budget;
    if (code !== 'review_failed' || !isAllowed) return reworded;
  }
  const choice = `Commit a fix and run \`${gateCommand(gated)}\`, or have the agent make one with \`${repair}\`.`;
  if (code === 'approval_needed') return `${reworded} Then run \`${again}\` again.`;
  if (code === 'review_failed') return choice;
  return code === 'validation_failed' ? `${reworded} ${choice}` : reworded;
}

/** Leaves the issues of any other work as they are. `fix` is whether the user is having the commits repaired. */
export function inGateTerms(work: Work, issues: ReadonlyArray<Issue>, fix = holdsRepair(work)): ReadonlyArray<Issue> {
  const { gated } = work.spec;
  if (!gated) return issues;
  return issues.map((each) => {
    const hint = hintFor(work, gated, each, fix);
    const namesSettings =
      /WORKFLOW\.md|config\.toml|"## (Guard Modules|Sandbox)"/.test(hint) && !hint.endsWith(OF_BASE);
    return { ...each, hint: namesSettings ? `${hint} ${OF_BASE}` : hint };
  });
}
