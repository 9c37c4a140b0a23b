// Secrets that are known by the name which they are given.
import { matching, type Rule } from './rule.ts';
import { after, isStandIn, looksRandom, type Value } from './values.ts';

const KEY_KINDS = 'api|access|private|secret|account|signing|encryption|master|licen[cs]e|client|app|auth|subscription';
const VARIANT = String.raw`(?:[_-]?(?:\d\d?|prod|production|staging|dev|test|live|value|base|data|b64|base64))?`;

/** How a secret's name ends. `token_count` and `password_file` end otherwise. */
const NAME = `(?:passw(?:or)?d|passphrase|pwd|[_.-]pass|_pw|secret|token|credentials?|(?:${KEY_KINDS})[_.-]?key)${VARIANT}`;
const CUES = ['pass', 'pwd', '_pw', 'secret', 'token', 'credential', 'key'];

const SECRET_NAME = new RegExp(`(?:${NAME}|^pass|authorization|cookie|[_-](?:auth|pat|dsn))$`, 'i');

export const isSecretName = (name: string): boolean => SECRET_NAME.test(name.slice(-40));

const EXPRESSION =
  /^(?:(?:process|os|self|this|config|settings|env|args|options|req|secrets)\.[A-Za-z_]|[A-Za-z_][\w.]*(?:[([](?:[\w., ]*[)\]]+,?)?$|\(\)\.)|[a-z_]*(?:token|password|secret|key)[,)]+$)/i;
const FILE = /\.[a-z]{1,4}\b/;
const TYPE_OR_PROSE = /^(?:str(?:ing)?|bool(?:ean)?|number|required|optional|missing|invalid|expired|read|write)$/i;

/** As in YAML and INI files, and unlike in prose or code. */
function isWholeLine({ text, start }: Value, { input, index }: RegExpExecArray): boolean {
  const before =
    input
      .slice(Math.max(0, index - 80), index)
      .split('\n')
      .pop() ?? '';
  const rest = input.slice(start + text.length, start + text.length + 20);
  return /^[ \t+-]*[\w.-]*$/.test(before) && /^[ \t]*(?:[\r\n#]|$)/.test(rest) && !/[,{([]$/.test(text);
}

function isAssigned(value: Value, label: RegExpExecArray): boolean {
  const { text, quoted } = value;
  const [, name = '', sign = ''] = label;
  // Lexers, models and test runners have tokens and passes too.
  const isAmbiguous = /token|pass$/i.test(name);
  if (text.length < 4 || (/token/i.test(name) && /^\d{1,7}\W*$/.test(text))) return false;
  if (quoted) return true;
  if (EXPRESSION.test(text)) return false;
  if (sign === '=') return true;
  if (sign === ':') return looksRandom(text, 16) && !text.includes('@');
  if (looksRandom(text, isAmbiguous ? 8 : 6) || /^\d{8,}$/.test(text)) return true;
  return !isAmbiguous && isWholeLine(value, label) && !TYPE_OR_PROSE.test(text);
}

/** Help texts and prose follow a flag with a word too. */
const isArgument = ({ text }: Value): boolean =>
  text.length >= 4 &&
  !/^(?:[-[|>]|id=|[A-Z_]+\W?$|(?:flag|option|argument|instead|when|with|from|that|will)\W?$)/.test(text);

const random =
  (shortest: number) =>
  ({ text }: Value): boolean =>
    looksRandom(text, shortest);

/** Password, passphrase, key and token, in both scripts. */
const CHINESE_NAMES = ['密码', '密碼', '口令', '密钥', '秘钥', '密鑰', '金鑰', '令牌'];

/** Chinese has no spaces, so the value ends where ASCII does. */
const CHINESE = new RegExp(
  `((?:${CHINESE_NAMES.join('|')})[ \u3000]?(?:[设設改]?[为為成]|是|[：:=])[：:]?[ \u3000]?["'“‘「]?)[!#-&(-~]+`,
  'g',
);

const named = (source: string): RegExp => new RegExp(source.replace('NAME', NAME), 'gi');

export const NAMED: ReadonlyArray<Rule> = [
  {
    cues: CUES,
    needs: ['=', ':'],
    find: after(named(String.raw`(NAME)(?:\\?["']\]?)?([ \t]{0,40}(?:=>|:=|[:=])(?![:=])[ \t]{0,8})`), isAssigned),
  },
  {
    cues: CUES,
    needs: ['--', '-pass', '-secret', '-token', '-api'],
    find: after(named(String.raw`(?<![\w-])-(?!-no-)[\w-]{0,40}NAME(?:["'],)?[ \t]{1,4}`), isArgument),
  },
  {
    // In a Dockerfile, and for `npm config set` and its like.
    cues: CUES,
    needs: ['env ', ' set '],
    find: after(named(String.raw`\b(?:ENV|config(?:ure)? set) \S{0,80}?NAME[ \t]{1,4}`), isArgument),
  },
  {
    cues: ['token ', 'secret ', 'api key'],
    find: after(/\b(?:token|secret|api key)(?: is)?:? /gi, ({ text }) => looksRandom(text, 20) && !FILE.test(text)),
  },
  { cues: ['password ', 'passphrase '], find: after(/\bpass(?:word|phrase) (?:is|was|to):? /gi, random(6)) },
  {
    cues: CHINESE_NAMES,
    find: matching(CHINESE, (value) => (looksRandom(value, 6) || /^\d{6,}$/.test(value)) && !isStandIn(value)),
  },
  {
    // Kubernetes and ECS give the name and the value apart.
    cues: CUES,
    needs: ['value'],
    find: after(named(String.raw`name"?: ?"?\w{0,60}NAME"?,?\s{1,40}"?value"?: ?`)),
  },
  // These names are common enough that the value must speak for itself.
  {
    cues: ['_key', '_pat', '_dsn'],
    find: after(/(?<!PUBLIC|PUBLISHABLE|CACHE|IDEMPOTENCY)_(?:KEY|PAT|DSN)"?[ \t]?[:=][ \t]?/g, random(16)),
  },
  { cues: ['auth=', 'auth:', 'auth"', 'auth ='], find: after(/(?<![a-z])auth"?[ \t]?[:=][ \t]?/gi, random(12)) },
  {
    cues: ['key=', 'sig=', 'signature=', 'code='],
    find: after(/[?&](?:key|sig|[\w-]{0,10}signature|code)=/gi, random(16)),
  },
];
