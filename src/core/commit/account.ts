// What a work's record says of its change, as far as that is still true of the tree.

import { readableLines } from '../documents/markdown.ts';
import { titleOf } from '../documents/title.ts';
import { ofType } from '../streams/audit.ts';
import { plain, some } from '../text.ts';
import { type Change, pathsOf } from '../tree.ts';
import type { DataOf, RecordedWorkEvent } from '../work/events.ts';
import { checksOf } from '../work/evidence.ts';
import type { Work } from '../work/state.ts';
import { mainPaths } from './label.ts';
import type { Account } from './message.ts';
import { kindNamed, parseSubject } from './subject.ts';

const READ_CHARS = 20_000;
const TITLE_CHARS = 400;
const WHY_CHARS = 600;
const WHAT_CHARS = 1200;

/** A credit that an agent or a commit's author ends with, and what a form leaves in an empty field. */
const NOISE = /^(?:[\w-]+-by:|_No response_$|[-*_=\s]+$)/i;

/** The prose and the lists that a Markdown text opens with, in whole sentences where it can. */
export function opening(text: string, mostChars: number = WHAT_CHARS): ReadonlyArray<string> {
  const blocks: string[] = [];
  for (const { role, text: line } of readableLines({ file: 'message', text: plain(text.slice(0, READ_CHARS)) })) {
    if (role === 'heading' && blocks.length) break;
    if (role === 'heading' || role === 'code' || role === 'row' || NOISE.test(line)) continue;
    const isInList = role === 'item' && blocks.at(-1)?.startsWith('- ');
    if (isInList || (role === 'wrap' && blocks.length)) blocks.push(`${blocks.pop()}${isInList ? '\n- ' : ' '}${line}`);
    else blocks.push(role === 'item' ? `- ${line}` : line);
  }
  const whole = blocks.join('\n\n');
  const head = whole.slice(0, mostChars);
  const cut = /^.{40,}(?:[.!?。](?=\s)|\S(?=\n))/s.exec(head)?.[0] ?? `${head.replace(/\s+\S*$/, '').toWellFormed()}…`;
  return (whole.length > mostChars ? cut : whole).split('\n\n').filter(Boolean);
}

/** A work's title, without the ID of its feature. */
export function plainTitle({ spec }: Work, title: string = spec.title): string {
  const id = `${spec.campaign?.feature}: `;
  return spec.campaign && title.startsWith(id) ? title.slice(id.length) : title;
}

/** For a commit on the work's own branch. */
export function accountOfCapture(work: Work, by: DataOf<'tree_captured'>['by']): Account {
  const { id, claim, lastPass } = work;
  if (by === 'hand') return { title: plainTitle(work) };
  if (by !== 'executor') return { title: `Take in changes to ${id}`, kind: 'chore' };
  if (!claim || !lastPass) return { title: `Keep the unfinished pass of ${id}`, kind: 'chore' };
  return { title: plainTitle(work), suffix: ` (pass ${lastPass.pass})`, body: opening(lastPass.summary) };
}

/** The last pass, if it finished the work and nobody has changed the files since. An earlier one may have been undone. */
function lastWord({ lastPass }: Work, events: ReadonlyArray<RecordedWorkEvent>): DataOf<'pass_finished'> | null {
  const since = events.slice(events.findLastIndex(({ type }) => type === 'pass_finished'));
  const [first, ...later] = ofType(since, 'tree_captured').map(({ data }) => data);
  const isEdited = later.some(({ by, substance }) => by !== 'base' && substance !== first?.substance);
  return lastPass?.claim === 'complete' && !isEdited ? lastPass : null;
}

/** A campaign's briefs go on to instruct the agent. */
function whyOf({ spec }: Work, brief: string): ReadonlyArray<string> {
  if (!spec.campaign) return opening(brief, WHY_CHARS);
  if (spec.campaign.feature) return opening(brief.split('\n## ', 1)[0] ?? '', WHY_CHARS);
  return opening(brief).filter((block) => block.startsWith('- '));
}

export interface FollowUp {
  readonly title: string;
  readonly why: string;
}

export function accountOf(
  { work, events }: { readonly work: Work; readonly events: ReadonlyArray<RecordedWorkEvent> },
  brief: string,
  changes: ReadonlyArray<Change>,
  followUp?: FollowUp,
): Account {
  const { spec } = work;
  const paths = pathsOf(changes);
  const pass = lastWord(work, events);
  const summary = opening(pass?.summary ?? '');
  const files = paths.length ? [`This changes ${some(paths)}.`] : [];
  if (followUp) {
    const body = [...opening(followUp.why, WHY_CHARS), ...(summary.length ? summary : files)];
    return { title: followUp.title, paths, body };
  }

  const uncut = titleOf(brief, TITLE_CHARS);
  const asked = plainTitle(work, uncut.startsWith(spec.title.replace(/…$/, '')) ? uncut : spec.title);
  const [offered = '', ...rest] = pass?.commit?.split('\n') ?? [];
  const isTyped = !spec.issue && kindNamed(parseSubject(asked).label) !== null;
  const isOwn = isTyped || !offered.trim();
  const described = opening(rest.join('\n'));
  // Only the summary of a first pass is about the whole change.
  const what = described.length ? described : [...summary, ...(summary.length && pass?.pass === 1 ? [] : files)];

  const why = whyOf(work, brief);

  const mends = checksOf(work).some(({ before, after }) => before?.status === 'failed' && after?.status === 'passed');
  const main = new Set(mainPaths(paths));
  const isNew = !!spec.campaign || changes.some(({ path, before }) => !before && main.has(path));
  return {
    title: isOwn ? asked : offered,
    // Only the operator may announce a breaking change, which can set off a major release.
    mayBreak: isTyped,
    isComplaint: isOwn && !!spec.issue,
    paths,
    ...(spec.issue && mends && !isNew && { kind: 'fix' }),
    likelyKind: isNew ? 'feat' : 'fix',
    body: [...(why.some((block) => block.includes(asked.replace(/…$/, ''))) ? [] : [asked]), ...why, ...what],
  };
}
