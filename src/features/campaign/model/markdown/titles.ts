import { titleKey } from '../../../../core/documents/markdown.ts';
import { bare, codeSpans } from '../../../../core/documents/markdown-inline.ts';
import { isCommandLike } from '../../../../core/documents/misplaced.ts';
import { readVerification } from '../verification.ts';

const CODE = String.raw`[A-Z]{1,12}-\d+`;
const SEPARATOR = String.raw`\s{0,8}[:：.)–—]|\s{1,8}-+\s`;
const WITH_ID = [
  new RegExp(
    String.raw`^(?:feature|task)[\s#:]+\[?(?<id>F\d+|${CODE}|\d+(?:\.\d+)*)\]?(?:${SEPARATOR}|\s|$)(?<name>.*)`,
    'is',
  ),
  new RegExp(String.raw`^(?:\d+[.)]\s)?[[\x60]?(?<id>F\d+)[\]\x60]?(?:${SEPARATOR}|\s|$)(?<name>.*)`, 'is'),
  // Without its separator or bracket, this would be a name such as "UTF-8 support".
  new RegExp(String.raw`^\[?(?<id>${CODE})(?:\]?(?:${SEPARATOR})|\])(?<name>.*)`, 's'),
  /^(?<name>.*\S)\s[([](?<id>F\d+)[)\]]$/s,
];
const NUMBERED = /^(?<id>\d+)[.):]\s(?<name>.*)/s;

const withoutBold = (text: string): string => text.replace(/\*\*(?![/*])|^__|__(?=$|[\s:])/g, '');

interface Title {
  readonly id: string;
  readonly name: string;
  /** A mere number does not count: any section may have one. */
  readonly hasId: boolean;
}

export function titleIn(text: string): Title {
  const title = withoutBold(text).replace(/^\[[ xX]\]\s*/, '');
  const withId = WITH_ID.map((pattern) => pattern.exec(title)?.groups).find(Boolean);
  const { id = '', name = title.replace(/^feature\s?[:–—]/i, '') } = withId ?? NUMBERED.exec(title)?.groups ?? {};
  return { id, name: bare(name), hasId: withId !== undefined };
}

const BEFORE_CHECK = /(?:[:：–—(]|\s-|[\s(–—-]{1,4}(?:verify|run):?)\s{0,4}$/i;

/** Cuts an item before the commands with which it ends. */
export function splitItem(text: string): { readonly title: string; readonly check: string } {
  const leadsIn = (start: number) => BEFORE_CHECK.test(withoutBold(text.slice(Math.max(0, start - 20), start)));
  const span = codeSpans(text).find(({ start }) => leadsIn(start));
  const check = span ? text.slice(span.start).replace(/`\)$/, '`') : '';
  if (!span || readVerification(check).commands.length === 0) return { title: text, check: '' };
  return { title: withoutBold(text.slice(0, span.start)).replace(BEFORE_CHECK, '').replace(/:$/, ''), check };
}

export const endsInCommand = (text: string): boolean =>
  readVerification(splitItem(text).check).commands.some(isCommandLike);

const LISTS =
  /^(?:(?:campaign|project|implementation|feature) )?(?:plan|campaign|feature|task|todo|checklist|roadmap)$/;
const REMARKS =
  /^(?:(?:non )?goal|objective|overview|summary|introduction|background|context|note|risk|assumption|constraint|reference|appendix|(?:open )?question|(?:out of )?scope|dependencie|verification|definition of done)$/;

/** Whether a heading is about the plan as a whole. */
export const isRemark = (text: string): boolean => REMARKS.test(titleKey(text));

export const namesSomething = (text: string): boolean => !isRemark(text) && !LISTS.test(titleKey(text));
