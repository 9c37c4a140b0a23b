// Words a commit's message in a repository's style.

import { inert } from '../dossier/inert.ts';
import { type Issue, issue } from '../issue.ts';
import { oneLine, plain } from '../text.ts';
import { kindOfPaths, kindOfWords, knownArea, labelFor, mainPaths, newArea } from './label.ts';
import { LINE_WIDTH, type Style } from './style.ts';
import { type Kind, kindNamed, parseSubject, type Subject } from './subject.ts';

/** What there is to say of a change. Its words may be anybody's, and must be free of secrets. */
export interface Account {
  readonly title: string;
  /** It names a fault, and not what was done about it. */
  readonly isComplaint?: boolean;
  /** Its `!` for a breaking change stands. */
  readonly mayBreak?: boolean;
  /** Ends the subject, however that is shortened. */
  readonly suffix?: string;
  readonly paths?: ReadonlyArray<string>;
  /** Where the title has no label that names one. */
  readonly kind?: Kind;
  /** Where neither the paths nor the words tell. */
  readonly likelyKind?: Kind;
  /** Paragraphs, and lists whose items begin with `- `. */
  readonly body?: ReadonlyArray<string>;
}

const SHORTEST_SUMMARY = 24;

function prefixOf(style: Style, typed: Subject, kind: Kind, all: ReadonlyArray<string>): string {
  const { form, labels, scopes, rules } = style;
  const paths = mainPaths(all);
  if (!form) return '';
  if (!style.namesKind) {
    const [known, fresh] = [knownArea(labels, paths), newArea(labels, paths)];
    const area = known && !fresh.includes(`${known}/`) ? known : fresh;
    const named = labels.includes(typed.label) ? typed.label : area || labels.find((label) => label === 'all');
    const label = named ?? (paths.some((path) => path.includes('/')) ? 'all' : labels[0]);
    return form === 'colon' ? `${label}: ` : `[${label}] `;
  }
  const label = labelFor(kind, style);
  if (form !== 'colon') return form === 'emoji' ? `${label} ` : `[${label}] `;
  const known = [typed.scope, typed.label].find((name) => scopes.includes(name)) ?? knownArea(scopes, paths);
  const fresh = rules?.scopes.length ? '' : newArea(scopes, paths).toLowerCase();
  const demanded = rules?.scope === 'required' ? (scopes[0] ?? 'all') : '';
  const scope = known ?? (style.needsScope ? fresh || demanded : '');
  const isWorthSaying = scope && (scope !== label || demanded);
  return `${label}${isWorthSaying ? `(${scope})` : ''}${typed.isBreaking ? '!' : ''}: `;
}

/** A name keeps its case. commitlint takes any capital for a sentence's, unless the name is quoted. */
function inCase(summary: string, { letter, rules, namesKind, form }: Style): string {
  const [word = ''] = /^[^\s,;:]*/.exec(summary) ?? [];
  const rest = summary.slice(word.length);
  const isName = !/^\p{L}(?:\p{Ll}|['’-]\p{L})*$/u.test(word);
  if (letter === 'upper') {
    const capital = word.replace(/^./u, (first) => first.toUpperCase());
    return (isName ? (rules && capital !== word ? `\`${word}\`` : word) : capital) + rest;
  }
  if (letter !== 'lower') return summary;
  if (!isName) return word.replace(/^./u, (first) => first.toLowerCase()) + rest;
  if (!(namesKind && form === 'colon' && /^\p{Lu}/u.test(word))) return summary;
  return (/^[A-Z]+s?$/.test(word) ? word.toLowerCase() : `\`${word}\``) + rest;
}

const CLAUSE = /(?:[,;:] | [-–—] | \(| (?:so that|because|since|instead of|rather than|in order to|such as) )/g;

/** Cuts at the end of a clause if it can, and else after a word. */
function shortened(text: string, width: number): string {
  if (text.length <= width) return text;
  const end = [...text.matchAll(CLAUSE)].findLast(({ index }) => {
    const head = text.slice(0, index);
    const isOpen = head.split('(').length !== head.split(')').length || head.split(/[`"]/).length % 2 === 0;
    return index <= width && index >= SHORTEST_SUMMARY && !isOpen;
  });
  if (end) return text.slice(0, end.index);
  const space = text.lastIndexOf(' ', width - 1);
  const head = text.slice(0, space > width / 2 ? space : width - 1).toWellFormed();
  return `${head.replace(/(?: (?:an?|the|and|or|of|to|in|on|for|with|that|when|if|is))+$/, '')}…`;
}

const REMEDY =
  /^(?:fix|correct|handle|prevent|avoid|stop|don't|do not|make|use|keep|remove|return|ensure|update|change|check|treat|reject|accept|ignore|skip)\b/i;

/** What follows the prefix. A label of the title's that the prefix does not stand for is kept. */
function summaryOf(style: Style, title: string, prefix: string, isFault: boolean): string {
  const { form, label, ticket, summary } = parseSubject(title);
  const isSpent = !form || (kindNamed(label) ? style.form !== null || isFault : prefix.includes(label));
  if (!style.form && (ticket || !isSpent)) return title;
  const text = isSpent ? summary : `${label}: ${summary}`;
  const saysFix = (style.form && style.namesKind) || REMEDY.test(text);
  const worded = inCase(isFault && !saysFix ? `Fix "${text}"` : text, style);
  // `fix: #12` would close that issue.
  return inert(prefix + worded) === prefix + inert(worded) ? worded : inCase(`address ${worded}`, style);
}

function subjectOf(style: Style, account: Account): string {
  const title = oneLine(plain(account.title), 400).replace(/^(?:(?:fixup|squash|amend)! )+|(?<!\.)[.。]$|[:;,]$/g, '');
  const typed = parseSubject(title);
  const { paths = [], likelyKind = 'fix', suffix = '' } = account;
  const kind = kindNamed(typed.label) ?? account.kind ?? kindOfPaths(paths) ?? kindOfWords(typed.summary) ?? likelyKind;
  const full = prefixOf(style, { ...typed, isBreaking: typed.isBreaking && !!account.mayBreak }, kind, paths);
  // A long path would leave the summary no room.
  const prefix = style.width - full.length < SHORTEST_SUMMARY && !style.rules ? full.replace(/[\w./-]*\//, '') : full;
  const summary = inert(summaryOf(style, title, prefix, !!account.isComplaint && kind === 'fix'));
  const end = `${style.form && typed.ticket ? ` (${typed.ticket})` : ''}${suffix}`;
  const room = Math.max(8, style.width - prefix.length - end.length - Number(style.hasStop) - Number(!!end));
  const text = inert(shortened(summary, room) + end);
  return `${prefix}${text}${style.hasStop && !/[.…?!]$/.test(text) ? '.' : ''}`;
}

/** The longest line that commitlint allows. Only a longer word is broken. */
const LONGEST_WORD = 96;

function wrapped(line: string): string {
  const indent = line.startsWith('- ') ? '  ' : '';
  // Git takes a line that begins with `#` for a comment.
  const words = line.split(/ (?!#)/).flatMap((word) => (word.includes('://') ? word : piecesOf(word)));
  const lines: string[] = [];
  for (const word of words) {
    const last = lines.at(-1);
    if (last === undefined) lines.push(word);
    else if (last === '-' || last.length + word.length < LINE_WIDTH) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(indent + word);
  }
  return lines.join('\n');
}

const piecesOf = (word: string): ReadonlyArray<string> =>
  word.length > LONGEST_WORD ? (word.match(/.{1,48}/gu) ?? []) : [word];

/** Letters and digits alone, to tell whether two texts say the same. */
const gist = (text: string): string => text.toLowerCase().replace(/[^\p{L}\d]/gu, '');

/** The subject and the body, without trailers. */
export function wordMessage(style: Style, account: Account): string {
  const subject = subjectOf(style, account);
  const said = [subject];
  for (const paragraph of account.body ?? []) {
    const isNew = !said.some((each) => gist(each).includes(gist(parseSubject(paragraph).summary)));
    if (isNew) said.push(paragraph);
  }
  const lines = said.slice(1).map((paragraph) => paragraph.replace(/^(?=#|---)/, 'See '));
  const body = inert(lines.join('\n\n'))
    .split('\n')
    .map((line) => wrapped(line.replace(/\s+/g, ' ').trim()))
    .join('\n');
  if (!body) return subject;
  // The subject's last word and the body's first could make an order between them.
  const [last = ''] = /\S*$/.exec(subject) ?? [];
  return subject.slice(0, subject.length - last.length) + inert(`${last}\n\n${body}`);
}

const TRAILER_BLOCK = /\n[ \t]*\n[\w-]+: .*(?:\n(?:[\w-]+: |[ \t]).*)*$/;

/** Git reads trailers in the last paragraph alone, so those that the operator typed are joined. */
export function withTrailers(message: string, trailers: ReadonlyArray<string>): string {
  const [block] = TRAILER_BLOCK.exec(message) ?? [];
  const added = trailers.filter((trailer) => !block?.split('\n').includes(trailer));
  return [message, ...(block ? [] : ['']), ...added].join('\n');
}

/** What is wrong with a message that the operator typed. */
export function messageIssues(message: string | undefined): ReadonlyArray<Issue> {
  if (message === undefined || plain(message).trim()) return [];
  return [issue('invalid_input', 'The commit message is empty.', 'Write one, or leave --message out.')];
}
