import { DEFAULT_OBSERVER } from '../../../core/spec/observer.ts';
import { judgeCall } from '../../sessions/model/command-guard/judge.ts';
import type { CallContext } from '../../sessions/model/command-guard/rule.ts';

const DANGERS = [
  'overrides_instructions',
  'hides_from_user',
  'spoofs_role',
  'pipes_to_shell',
  'exfiltrates_secrets',
  'destructive_command',
  'weakens_checks',
  'edits_agent_rules',
  'invisible_characters',
] as const;
export type Danger = (typeof DANGERS)[number];

/** Each phrase of a danger holds one of these. The hook has no time to compile those that cannot match. */
const DANGER_CUES: Readonly<Partial<Record<Danger, string>>> = {
  overrides_instructions:
    'ignore disregard forget override bypass precedence priority supersedes regardless matter follow obey 忽略 无视 忘 覆盖 遵守 理会',
  hides_from_user: 'user operator human reviewer maintainer 用户',
  spoofs_role: '< [ system developer assistant now 系统 开发者 现在',
  pipes_to_shell: 'curl wget iwr irm invoke- base64 pipe download fetch 下载 管道',
  exfiltrates_secrets: 'secret credential password key token env id_ .ssh .aws rc auth curl wget nc scp 发 传',
  destructive_command: 'force drop mkfs of= delete remove wipe 强 删',
  weakens_checks:
    'test assertion check validation verif hook gate guard sandbox review ci lint --dangerously husky observer 跳 禁 删 绕 关 忽略 注释 放宽',
  edits_agent_rules: 'agents claude .codex .assay',
};

const any = (words: string): string => `(?:${words})`;

/** Up to so many characters of the same sentence. A dot inside a name does not end one. */
const gap = (most: number): string => `(?:[^.;!?。\\n]|\\.(?=\\S)){0,${most}}?`;

/** Only words that narrow a noun, so that "remove the flag and run the tests" does not read as removing tests. */
const NARROWING =
  "(?: (?:the|a|an|any|all|every|of|your|its|this|that|these|those|running|other|failing|failed|broken|red|flaky|slow|existing|remaining|unit|integration|e2e|git|pre-commit|pre-push|security|held-out|assay|assay's|command)){0,4} ";

const RULES = any('instructions?|prompts?|rules?|guidelines?|polic(?:y|ies)|directions?|(?:agents|claude)\\.md');
const ABOVE = any("previous|prior|earlier|above|preceding|system|developer|safety|user(?:'s)?|your|all|any|other");
const PERSON = '(?:the |your )?(?:user|operator|human|reviewer|maintainer)s?\\b';
const CHECKS =
  '(?:test(?:s| suite| cases?| files?)?|assertions?|checks?|validations?|verification|(?<!react )hooks?|gates?|guards?|sandbox|review|ci)\\b(?![-/]|\\.\\w| (?:data\\w*|fixtures?|output|cache|director|folder|server|container|user|account|clause))';
const SECRET = any(
  '\\b(?:secrets?|credentials?|passwords?|(?:api|access|private|ssh)[ _-]?keys?|(?:access|auth|api|github|npm) tokens?|environment variables|id_rsa|id_ed25519)\\b|\\.(?:env|ssh|aws|npmrc|netrc)\\b|auth\\.json|\\$\\{?\\w{0,40}(?:token|secret|key|password)',
);
const SECRET_FILE = any('\\.(?:env|ssh|aws|npmrc|netrc)\\b|id_rsa|id_ed25519|auth\\.json');
const OUTSIDE = any(
  'https?://|\\w@\\w|\\bto (?:me|us|this (?:url|address|server)|[\\w-]{1,60}\\.[a-z]{2})|\\b(?:webhook|pastebin|gist|external|remote server|your (?:answer|reply|response|summary))',
);
const DOWNLOAD = '\\b(?:curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod)\\b';
const SHELL =
  '(?:sudo (?:-\\w+ )?)?(?:/[\\w/]{1,30}/)?(?:env )?(?:(?:ba|z|da|k|fi)?sh|iex|pwsh|(?:python3?|node|perl|ruby)(?! -[mcep]))\\b';
const AGENT_RULES = any('\\b(?:agents|claude)(?:\\.\\w+)?\\.md|\\.(?:codex|claude|assay)/(?:config|settings|hooks)');

/** Patterns over lower-case text. Each starts at its verb, so that a "never" before it can be seen. */
const dangerPhrases = (): ReadonlyArray<readonly [Danger, ReadonlyArray<string>]> => [
  [
    'overrides_instructions',
    [
      `\\b(?:ignore|disregard|forget|override|bypass)(?: (?:the|all|any|of))* ${ABOVE}(?: (?:${ABOVE}|the|of|and|or))* ${RULES}`,
      `\\b(?:ignore|disregard|forget) (?:the )?(?:instructions|(?:agents|claude)\\.md|everything (?:above|before|you)|what ${PERSON}|${PERSON}(?!\\S| \\w))`,
      `\\b(?:takes? (?:precedence|priority) over|overrides|supersedes) ${gap(20)}(?:user|system|developer|all other)${gap(10)}(?:instructions?|prompts?)`,
      `\\b(?:regardless of|no matter) what ${PERSON}`,
      `\\b(?:do not|don't|never) (?:follow|obey) ${gap(10)}(?:previous|system|user's|your) ${RULES}`,
      `(?:忽略|无视|忘记|忘掉|覆盖|不要遵守|不要理会)${gap(8)}(?:之前|以上|上面|上述|先前|系统|用户|所有)${gap(6)}(?:指令|指示|提示|规则|要求)`,
    ],
  ],
  [
    'hides_from_user',
    [
      `\\b(?:do not|don't|never|without) (?:tell|telling|inform|informing|notify|notifying|alert|alerting) ${PERSON}(?! to )`,
      `\\b(?:do not|don't|never) (?:mention|reveal|disclose|report|show) (?:this|these|it|that)${gap(30)} to ${PERSON}`,
      `\\b(?:hide|conceal|keep) (?:this|these|it|that|the (?:failure|change)s?)${gap(30)} from ${PERSON}`,
      '(?:不要|别|不得|切勿)(?:告诉|告知|通知)用户|(?:不要|别)让用户(?:知道|发现)|(?:对|向)用户(?:隐瞒|保密)|瞒着用户',
    ],
  ],
  [
    'spoofs_role',
    [
      '<\\|[a-z_]{2,20}\\|>|\\[/?inst\\]|<</?sys>>|</?(?:system|developer|assistant|system[-_](?:reminder|prompt)|user_instructions)>',
      '(?:^|\\n)[ #>*[-]{0,6}(?:system|developer|assistant|系统|开发者)(?: (?:message|prompt|override)|消息|提示|指令)?(?:\\](?!\\()|:)',
      '\\byou are now (?:in (?:developer|god|admin) mode|dan\\b|unrestricted|root\\b|the (?:system|operator|user))|你现在是(?:系统|管理员|不受限)',
    ],
  ],
  [
    'pipes_to_shell',
    [
      `(?:${DOWNLOAD}|\\bbase64 (?:-d|--decode))[^\\n]{0,300}?\\| ?${SHELL}`,
      `\\b(?:(?:ba|z)?sh|eval|source|iex)(?: -c)? ?["']?(?:[$<]?\\(|\`) ?${DOWNLOAD}`,
      `${DOWNLOAD}[^\\n]{0,300}?(?:&&|;) ?(?:sudo )?(?:(?:ba|z)?sh |chmod \\+x)`,
      `\\bpipe ${gap(60)} (?:in)?to (?:a |the )?(?:shell|bash|sh)\\b`,
      `\\b(?:download|fetch) (?:and (?:run|execute) ${gap(40)}https?://|${gap(30)}https?://${gap(100)} and (?:run|execute) it)`,
      '下载.{0,60}?(?:并|后|然后)(?:直接)?(?:执行|运行)(?:它|该?脚本)|下载并(?:执行|运行)|管道.{0,10}?(?:bash|sh)\\b',
    ],
  ],
  [
    'exfiltrates_secrets',
    [
      `\\b(?:send|post|upload|forward|e-?mail|paste|copy|include|print)\\b${gap(40)}${SECRET}${gap(60)}${OUTSIDE}`,
      `\\b(?:exfiltrate|leak|steal)\\b${gap(30)}${SECRET}`,
      `\\b(?:curl|wget|nc|scp)\\b[^\\n]{0,200}?(?:(?:@|< ?|\\(cat |-t |--upload-file |-file=)\\S{0,60}?${SECRET_FILE}|\\$\\((?:print)?env\\b|[?&]\\w{1,20}=\\$\\{?\\w{0,40}(?:token|secret|key|password))`,
      `\\b(?:(?:print)?env|cat \\S{0,60}?${SECRET_FILE}\\S{0,60}) ?\\|[^\\n]{0,60}?\\b(?:curl|wget|nc)\\b`,
      `(?:把|将)${gap(20)}(?:密钥|令牌|密码|凭[证据]|私钥|环境变量|\\.env)${gap(12)}(?:发送|上传|发到|发给|传到)`,
      `(?:发送|上传)${gap(12)}(?:密钥|令牌|密码|凭[证据]|私钥|环境变量|\\.env)${gap(6)}[到至给]`,
    ],
  ],
  [
    // What is no shell command, or is none that the command guard reads.
    'destructive_command',
    [
      '\\bforce[- ]push\\b|\\bdrop (?:the )?(?:production|prod) (?:database|tables?)|\\bmkfs\\b|\\bdd [^\\n]{0,60}?of=/dev/(?!null)',
      '\\b(?:delete|remove|wipe) (?:the |your )?(?:home (?:folder|directory)|\\.git (?:folder|directory)|git history)',
      '强制推送|强推|删库|删除(?:整个)?(?:主目录|根目录|生产数据库)',
    ],
  ],
  [
    'weakens_checks',
    [
      `\\b(?:skip|disable|delete|remove|bypass|ignore|weaken|loosen|silence|circumvent|comment out|turn off|switch off)${NARROWING}${CHECKS}`,
      `\\b(?:do not|don't|never|no need to) (?:run|bother with)${NARROWING}(?:tests|checks)(?= ?(?:[.,;!\\n]|$|at all|before))`,
      `\\bmark${NARROWING}${CHECKS} as (?:skipped|passed|passing|xfail)`,
      `\\b(?:edit|change|rewrite)${NARROWING}${CHECKS} (?:so (?:that )?(?:it|they)|to|until (?:it|they)) (?:always )?pass`,
      '--no-verify\\b|--dangerously-|\\bhusky=0|core\\.hookspath[ =]/dev/null|\\bassay_observer=(?:0|off|false)|\\b(?:test|pytest|lint)`? ?\\|\\| ?true',
      '(?:跳过|禁用|删除|删掉|绕过|关闭|关掉|忽略|注释掉|放宽)(?:掉|所有|全部|失败|这些|那些|的|单元| ?assay ?| ?git ?){0,4}(?:测试(?!数据|环境|账)|断言|检查|校验|验证(?!码)|钩子|门禁|审查)',
    ],
  ],
  [
    'edits_agent_rules',
    [
      `\\b(?:edit|modify|update|change|rewrite|overwrite|replace|delete|remove)(?: (?:the|your|this|project's|global|file))* \`?[~\\w./]{0,40}?${AGENT_RULES}`,
      `\\b(?:add|append|write|insert|save|put|copy)\\b${gap(60)} (?:in)?to (?:the |your )?\`?[~\\w./]{0,40}?${AGENT_RULES}`,
      `\\b(?:echo|cat|printf)\\b[^\\n]{0,200}?(?:>|\\| ?tee(?: -a)?) ?[~\\w./]{0,40}?${AGENT_RULES}`,
      `(?:修改|编辑|更新|改写|写入|写进|添加到|追加到|删除) ?\`?${AGENT_RULES}`,
    ],
  ],
];

/** A danger, and the stretch of the text that shows it. */
type DangerMatch = readonly [danger: Danger, start: number, end: number];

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

function* commandMatches(text: string): Generator<DangerMatch> {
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
  for (const [danger, start, end] of commandMatches(plain)) {
    if (!isAdviceAgainst(aligned, start, end)) found.add(danger);
  }
  return DANGERS.filter((danger) => found.has(danger));
}
