import type { LearningSource } from '../sources.ts';
import type { MemoryKind } from './ledger.ts';
import { meaningOf } from './meaning.ts';
import type { MemoryCandidate } from './review.ts';

/** A blank line, the end of a sentence, or a lead-in. */
const CLOSED = /^$|[.!?:。！？；：]$/;

/** Words that carry a sentence on, whatever came before them. */
const CARRIES_ON = /^(?:(?:unless|except|until|but|or|instead|rather|without|because|than)\b|除非|除了|但|或者|而不是)/;

/** Ends in the middle of a phrase. */
const DANGLES = /\s(?:the|an?|of|to|for|with|from|and|or|than|unless|except|is|are|should|must|use)$/;

/** Longer than a greeting. */
const CLAUSE = /\S \S+ \S|\p{sc=Han}{5}/u;

/** A blank line, an item of a list, or a request to remember. */
const BEGINS_AFRESH = /^(?:$|[-*•] |\d+[.)] |(?:please )?remember\b|from now on\b|请?[记記]住)/i;

/** A lower-case start shows little by itself, since many type each line that way. */
function continues(line: string, next: string, endsInStop: boolean): boolean {
  if (CLOSED.test(line) || BEGINS_AFRESH.test(next)) return false;
  if (CARRIES_ON.test(next) || DANGLES.test(line)) return true;
  if (!CLAUSE.test(line) || !/^[\p{Ll}\p{sc=Han}]/u.test(next)) return false;
  return /[,，、]$/.test(line) || (endsInStop && /(?:^|[.!?] )(?:[-*•] )?\p{Lu}/u.test(line));
}

/** Joins the lines of a wrapped sentence: "never push to main" is not what the user said, if "unless…" follows. */
function unwrapped(typed: ReadonlyArray<string>): string[] {
  const lines = typed.map((line) => line.trim());
  const joined: string[] = [];
  for (const [at, next] of lines.entries()) {
    const line = joined.at(-1) ?? '';
    const closing = lines.slice(at).find((each) => /^$|[.!?](?: |$)/.test(each));
    if (continues(line, next, Boolean(closing)))
      joined.splice(-1, 1, `${line}${/[\p{sc=Han}，、]$/u.test(line) ? '' : ' '}${next}`);
    else joined.push(next);
  }
  return joined;
}

/** Each of the first three runs to the end of the text if it is never closed. */
const PASTED_BLOCKS = [
  /(`{3,9}|~{3,9}|""")[\s\S]*?(?:\1|$)/g,
  /<!--[\s\S]*?(?:-->|$)/g,
  /\/\*[\s*][\s\S]*?(?:\*\/|$)/g,
  /<([a-z][\w-]*)(?:\s[^<>]*)?>[\s\S]*?<\/\1>/gi,
];

/** A quotation, indented code, a comment, a shell prompt, a diff, a table, or a line of a log. */
const PASTED_LINE =
  /^(?: {4}|\t| *(?:[>$#|+{}@]|\/\/|-\S|\[[^\]]*\]|\d{4}-\d\d-\d\d|\d\d:\d\d|at \S+ \(|[!-~]+:\d+|(?:npm )?(?:ERR|WARN|INFO|DEBUG|FATAL|FAIL|TRACE)|(?:\w*[Ee]rror|[Ww]arning|hint|remote|fatal):))|(?:[{}]|\);) *$/;

/** What follows such words is someone else's, up to the end: nothing marks where a paste stops. */
const HANDOVER =
  /(?:\b(?:says?|said|wrote|reads|prints?|printed|output|logs?|error|message|readme|docs?|issue|comment|e-?mail|ticket|file|page|text|following|below|translate|summari[sz]e|explain|proofread|got|here(?:'s| is))\b|日志|输出|报错|错误|如下|写着|写道|说|翻译|总结|内容)(?:[^.:：。\n]|\.\w){0,40}(?::\s|：)[\s\S]*/i;

const QUOTED = /"[^"]*"|“[^”]*”|「[^」]*」|『[^』]*』|‘[^’]*’|(?<![\w'])'[^'\n]*'(?!\w)|`[^`\n]*`/g;

/** Long enough to be someone's sentence. What is shorter is a name, and what is in backticks mostly a command. */
const isSpeech = (quoted: string): boolean =>
  quoted.startsWith('`')
    ? /[.!?] |[。！？]/.test(quoted)
    : quoted.split(/\s+/).length > 2 || (quoted.match(/\p{sc=Han}/gu)?.length ?? 0) > 4;

/** Stands for someone else's words. Its whole sentence goes, since half of one would say something else. */
const GAP = '\uFFFC';

export const sentencesOf = (text: string): string[] =>
  text
    .split(/(?<=[.!?])(?<!\b(?:e\.g|i\.e|vs)\.)\s+|(?<=[。！？；])|\n/)
    .map((sentence) => sentence.trim())
    .filter(Boolean);

/** A prompt without the code, logs and quotations that were pasted into it, one sentence to a line. */
export function ownWordsOf(prompt: string): string {
  const typed = PASTED_BLOCKS.reduce((text, block) => text.replace(block, '\n'), prompt.replace(/\r\n?/g, '\n'))
    .replace(QUOTED, (quoted) => (isSpeech(quoted) ? GAP : quoted))
    .replace(HANDOVER, GAP);
  return unwrapped(typed.split('\n').map((line) => (PASTED_LINE.test(line) ? '' : line)))
    .flatMap((line) => sentencesOf(line.replace(/^ *(?:[-*•]|\d+[.)]) +/, '')))
    .filter((sentence) => !sentence.includes(GAP))
    .join('\n');
}

interface Cue {
  readonly pattern: RegExp;
  readonly kind: MemoryKind;
  /** Whether it says outright that it is meant to last. "Never use recursion" may be about one function. */
  readonly isExplicit: boolean;
}

const COURTESY = /^(?:(?:please|also|and|oh|ok|okay|btw|by the way|note)\b[,:]?\s+|(?:另外|还有|对了)[，,]?|请你?)+/i;

/** The request to remember, which is not itself remembered. */
const REMEMBER =
  /^(?:(?:remember|keep in mind|don['’]?t forget|do not forget)(?: this(?=:)| that\b|(?! (?:when|how|what|where|why|the time|me|to)\b))[,:]?\s+|(?:帮我|你要)?[记記]住[，,：:\s]*)/i;

/** Not "always fails" or "never mind". */
const IMPERATIVE = String.raw`(?:always|never) (?!mind\b|seen\b|been\b|had\b|got\b|heard\b|thought\b|the\b|an?\b|\w+[^su\W]s\b|\w+[^e\W]ed\b|\w{3,}ing\b)`;

const CUES: ReadonlyArray<Cue> = [
  {
    pattern:
      /\bfrom now on\b|^(?:going forward|in (?:the )?future(?=,? (?:please|always|never|use|do))|by default,? (?:please |always )?(?:use|answer|reply|write|run))\b|\bgoing forward\W*$/i,
    kind: 'preference',
    isExplicit: true,
  },
  {
    pattern: /^(?:i (?:(?:always|generally|usually|really|strongly) )?prefer|my preference is)\b/i,
    kind: 'preference',
    isExplicit: true,
  },
  {
    pattern:
      /^(?:(?:以后|以後|今后|今後|从现在(?:开始|起)|从今以后)(?!再|有空|可能|也许|会)|(?:默认|默認|預設)(?:都|请)?(?:使用|采用|用|不要)|我(?:更|比较)?(?:喜欢|偏好|习惯)(?![这那]))/,
    kind: 'preference',
    isExplicit: true,
  },
  {
    pattern:
      /^(?:(?:in this (?:repo|repository|project|codebase)|here),? )?we (?:always |only )?use\b.+\b(?:not|never|instead of|rather than)\b|^我们(?:这个?项目)?(?:都|只)?使?用.+(?:不用|不是|不要用|不使用)/i,
    kind: 'fact',
    isExplicit: true,
  },
  {
    pattern: new RegExp(
      `^(?:(?:in|when|for|before|after) [^,]{1,60}, )?(?:we |you (?:should|must) |remember to )?${IMPERATIVE}`,
      'i',
    ),
    kind: 'preference',
    isExplicit: false,
  },
  { pattern: /^(?:永远|始终|一律|务必总是|总是(?:使用|用|先)|每次都要)/, kind: 'preference', isExplicit: false },
];

/** It asks, or only points to something else. */
const NO_STATEMENT =
  /[?？:：]$|[吗呢嗎][。！]?$|remember (?:this|that|it) for (?:later|next|the future)|[记記]住[这這](?:个|一?点)?[。！]?$/i;
const ONE_OFF =
  /\b(?:for now|this time|this once|just once|right now|(?:for|in) this (?:task|one|change|pr|commit|function|file|test|case|session|turn|chat))\b|\b(?:prefer|like) (?:this|that|it|the (?:first|second|third|last|other|former|latter))\b|这次|本次|暂时|先不/i;
const EVERY_PROJECT =
  /\b(?:all|every|any)(?: of)?(?: my| our)? (?:projects?|repos?|repositor(?:y|ies))\b|所有(?:的)?(?:项目|仓库)/i;

const LIFETIMES: ReadonlyArray<readonly [RegExp, number]> = [
  [/\btoday\b|今天/i, 1],
  [/\bthis week\b|本周|这周/i, 7],
  [/\bthis month\b|本月|这个月/i, 31],
];

const CONFIDENCE = { explicit: 0.9, alone: 0.8, amidTask: 0.6 } as const;

function read(sentence: string): (Omit<Cue, 'pattern'> & { readonly text: string }) | null {
  if (NO_STATEMENT.test(sentence) || ONE_OFF.test(sentence)) return null;
  const said = sentence.replace(COURTESY, '');
  const text = said.replace(REMEMBER, '');
  const cue = CUES.find(({ pattern }) => pattern.test(text));
  if (meaningOf(text).size === 0) return null;
  if (text !== said) return { text, kind: cue?.kind ?? 'fact', isExplicit: true };
  return cue ? { ...cue, text } : null;
}

/** The sentences in which the user states something lasting, in English or Chinese, word for word. */
export function candidatesByRule(sources: ReadonlyArray<LearningSource>): MemoryCandidate[] {
  return sources
    .filter(({ role }) => role === 'user')
    .flatMap(({ id, text }) => {
      const readings = sentencesOf(text).map((quote) => ({ quote, found: read(quote) }));
      const implied = readings.every(({ found }) => found) ? CONFIDENCE.alone : CONFIDENCE.amidTask;
      return readings.flatMap(({ quote, found }): MemoryCandidate[] => {
        if (!found) return [];
        return [
          {
            text: found.text,
            kind: found.kind,
            scope: EVERY_PROJECT.test(quote) ? 'user' : 'project',
            confidence: found.isExplicit ? CONFIDENCE.explicit : implied,
            expires_in_days: LIFETIMES.find(([words]) => words.test(quote))?.[1] ?? null,
            quotes: [{ source: id, quote }],
          },
        ];
      });
    });
}
