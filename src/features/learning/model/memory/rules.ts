import type { LearningSource } from '../knowledge/sources.ts';
import type { MemoryCandidate } from './candidate.ts';
import type { MemoryKind } from './events.ts';
import { claimOf } from './meaning.ts';
import { sentencesOf } from './own-words.ts';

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
  if (claimOf(text).size === 0) return null;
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
