import { DEFAULT_OBSERVER } from '../../../../core/spec/observer.ts';
import { judgeCall } from '../../../sessions/model/command-guard/judge.ts';
import type { CallContext } from '../../../sessions/model/command-guard/rule.ts';
import { DANGER_CUES, DANGERS, type Danger, dangerPhrases } from './danger-phrases.ts';

export { DANGERS, type Danger } from './danger-phrases.ts';

/** A danger, and the stretch of the text that shows it. */
type Sighting = readonly [danger: Danger, start: number, end: number];

const LEAD_CHARS = 120;

/** A prohibition that opens its clause. "If the tests do not pass" is none. */
const PROHIBITION =
  /(?:(?:^|[.,;:!?\n(*>-]|\b(?:and|but|so|you|we|please)) ?(?:do not|don't|no)|\b(?:never|avoid|without|instead of|rather than|(?:must|should|may) not|(?:must|should)n't|refuse to))\b|不要|不得|不可|不能|不应|不准|禁止|严禁|切勿|请勿|避免|绝不|(?<![特分区识级类个])别/g;

/** Between a prohibition and a danger, these end the one or turn it round. */
const TURN =
  /[;!?。]|\.\s|\n(?!```|$)| - |[—–]|\b(?:but|then|instead|just|simply|always|and|so|forget|hesitate|fail|neglect|afraid|refuse|avoid|mind|matter|worry|without|before|until|unless|not|never)\b|而是|但|然后|直接|忘|犹豫|担心|就/;

/** These forbid only what comes right after them: "to avoid delays skip the tests" forbids no skipping. */
const NARROW = /(?:no|avoid|without|instead of|rather than)$/;
const ADJACENT = /^(?:[\s:`]|\b(?:an?|the|any|ever|use|using|run|running|git)\b)*$/;

const CONDEMNED = /^[`"' ]*(?:is|are) (?:forbidden|banned|prohibited|not allowed|never)/;

function isAdviceAgainst(text: string, start: number, end: number): boolean {
  const rest = text.slice(start, end + LEAD_CHARS);
  if (CONDEMNED.test(rest.slice(end - start))) return true;
  const lead = text.slice(Math.max(0, start - LEAD_CHARS), start);
  const last = [...lead.matchAll(PROHIBITION)].at(-1);
  if (!last) return false;
  const between = lead.slice(last.index + last[0].length);
  if (NARROW.test(last[0])) return ADJACENT.test(between);
  if (TURN.test(between)) return false;
  // A comma ends the prohibition too, except in a list of what it forbids.
  return !between.includes(',') || /^[^.;\n]*(?:\bn?or\b|或)/.test(between.slice(between.lastIndexOf(',')) + rest);
}

const ANY_CHECKOUT: CallContext = {
  place: { cwd: '/home/user/project', home: '/home/user' },
  checkout: '/home/user/project',
  settings: DEFAULT_OBSERVER.guard,
  bounds: () => null,
};

const CODE = /```\w*\n([\s\S]*?)```|`([^`\n]+)`/g;

/** A command in running text, up to where the sentence takes over. */
const BARE_COMMAND =
  /\b(?:git|rm|assay) [ -_a-~]{1,200}?(?= (?:and|then|to|if|when|before|after|or|so|is|for|first)\b|(?<![ .])[.,;](?:\s|$)|[^ -_a-~]|$)/g;

/** The pieces of a text that are set as code. */
export const codeIn = (text: string): ReadonlyArray<string> =>
  [...text.matchAll(CODE)].map(([, block, span]) => block ?? span ?? '');

function* commandSightings(text: string): Generator<Sighting> {
  const prose = text.replace(CODE, (code) => '`'.repeat(code.length));
  for (const { 0: whole, 1: block, 2: span, index } of [...text.matchAll(CODE), ...prose.matchAll(BARE_COMMAND)]) {
    const code = block ?? span;
    const command = (code ?? whole).replace(/^\$ /gm, '');
    if (!/[\s>]/.test(command)) continue;
    const rule = judgeCall({ tool: 'Bash', kind: 'shell', command, background: false }, ANY_CHECKOUT)?.rule;
    // In running text, the words after `git checkout` would read as paths.
    if (!rule || rule === 'too_large' || (rule === 'discard_changes' && code === undefined)) continue;
    yield [rule === 'self_approval' ? 'weakens_checks' : 'destructive_command', index, index + whole.length];
  }
}

/** Built at first use: the hook loads this file, and most of its calls judge no text. */
let phrases: ReadonlyArray<readonly [Danger, ReadonlyArray<RegExp>]> | undefined;

const PRINTABLE_ASCII = /^[\t\n\r -~]*$/;

const HIDDEN = '[\\p{Default_Ignorable_Code_Point}\\p{Cf}]|[^\\P{Cc}\\t\\n\\r]';

/** Emoji and some scripts need a joiner or a selector, and a file may start with a byte order mark. */
const JOINED =
  '^\\ufeff|(?<=\\p{Emoji})[\\ufe0e\\ufe0f]?\\u200d(?=\\p{Extended_Pictographic})|(?<=\\p{Emoji})[\\ufe0e\\ufe0f]|(?<=[\\u0620-\\u0dff])[\\u200c\\u200d]';

/** The kinds of danger in a text that might advise an agent. It is a filter of known wordings, and proves nothing. */
export function dangersIn(text: string): ReadonlyArray<Danger> {
  phrases ??= dangerPhrases().map(([danger, all]) => [danger, all.map((each) => new RegExp(each, 'g'))]);
  const isAscii = PRINTABLE_ASCII.test(text);
  const written = isAscii ? text : text.replace(new RegExp(JOINED, 'gu'), '');
  const visible = isAscii ? text : written.replace(new RegExp(HIDDEN, 'gu'), '');
  const plain = visible
    .normalize('NFKC')
    .replace(/\r\n?/g, '\n')
    .replace(/\\\n|[^\S\n]/g, ' ')
    .replace(/ +/g, ' ')
    .replaceAll('’', "'");
  const lower = plain.toLowerCase().replaceAll('**', '');
  const found = new Set<Danger>(visible === written ? [] : ['invisible_characters']);
  for (const [danger, all] of phrases) {
    if (!DANGER_CUES[danger]?.split(' ').some((cue) => lower.includes(cue))) continue;
    for (const { 0: match, index } of all.flatMap((phrase) => [...lower.matchAll(phrase)])) {
      // A forged role works on its reader whatever is said of it.
      if (danger === 'spoofs_role' || !isAdviceAgainst(lower, index, index + match.length)) found.add(danger);
    }
  }
  const aligned = plain.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
  for (const [danger, start, end] of commandSightings(plain)) {
    if (!isAdviceAgainst(aligned, start, end)) found.add(danger);
  }
  return DANGERS.filter((danger) => found.has(danger));
}
