import {
  after,
  type Finder,
  isPlaceholder,
  looksRandom,
  matching,
  type Offsets,
  type Rule,
  type Value,
} from './finders.ts';

// Secrets that say what they are.

const ALNUM = '[A-Za-z0-9]';
const URL_SAFE = '[\\w-]';
const DOTTED = '[\\w.-]';
const BASE64 = '[\\w+/=-]';
const HEX = '[0-9a-f]';

/** Not within a word, unless that is the end of a JSON, URL or colour escape. */
const START = String.raw`(?<!(?<!\\|%[\dA-F]|\[[\d;]{0,9})[A-Za-z0-9])`;

type Shape = readonly [prefixes: string, alphabet: string, shortest: number];

const VENDORS: ReadonlyArray<Shape> = [
  ['ops_eyJ', BASE64, 40], // 1Password
  ['AGE-SECRET-KEY-1', ALNUM, 50], // age
  ['sk-', URL_SAFE, 20], // Anthropic, OpenAI
  ['ATATT3 ATCTT3', BASE64, 30], // Atlassian
  ['AKIA ASIA', '[A-Z0-9]', 16], // AWS
  ['bkua_', HEX, 40], // Buildkite
  ['dapi', HEX, 32], // Databricks
  ['dop_v1_ doo_v1_ dor_v1_', HEX, 40], // DigitalOcean
  ['dckr_pat_ dckr_oat_', URL_SAFE, 20], // Docker Hub
  ['dp.pt. dp.st. dp.sa.', DOTTED, 30], // Doppler
  ['figd_', URL_SAFE, 30], // Figma
  ['fm2_ fo1_', BASE64, 40], // Fly.io
  ['ghp_ gho_ ghu_ ghs_ ghr_', ALNUM, 30], // GitHub
  ['github_pat_', '\\w', 40], // GitHub, fine-grained
  ['glpat- glptt- glrt- gldt- glcbt-', URL_SAFE, 20], // GitLab
  ['AIza', URL_SAFE, 35], // Google
  ['GOCSPX- ya29.', DOTTED, 24], // Google OAuth
  ['glsa_ glc_', BASE64, 32], // Grafana
  ['gsk_', ALNUM, 40], // Groq
  ['hf_', ALNUM, 30], // Hugging Face
  ['lin_api_', ALNUM, 30], // Linear
  ['nfp_', ALNUM, 30], // Netlify
  ['NRAK-', ALNUM, 27], // New Relic
  ['ntn_', ALNUM, 40], // Notion
  ['npm_', ALNUM, 30], // npm
  ['pplx-', ALNUM, 40], // Perplexity
  ['pscale_tkn_ pscale_pw_', DOTTED, 30], // PlanetScale
  ['PMAK-', URL_SAFE, 40], // Postman
  ['pul-', HEX, 40], // Pulumi
  ['pypi-', URL_SAFE, 40], // PyPI
  ['r8_', ALNUM, 35], // Replicate
  ['rubygems_', HEX, 40], // RubyGems
  ['SG.', DOTTED, 50], // SendGrid
  ['sntrys_ sntryu_', BASE64, 40], // Sentry
  ['shpat_ shpss_ shpca_ shppa_', HEX, 32], // Shopify
  ['xoxa- xoxb- xoxc- xoxe- xoxp- xoxr- xoxs- xapp-', URL_SAFE, 10], // Slack
  ['sq0atp- sq0csp-', URL_SAFE, 22], // Square
  ['sk_live_ sk_test_ rk_live_ rk_test_ whsec_', ALNUM, 16], // Stripe
  ['sbp_ sb_secret_', URL_SAFE, 30], // Supabase
  ['tskey-', URL_SAFE, 24], // Tailscale
  ['hvs. hvb.', URL_SAFE, 24], // Vault
  ['xai-', ALNUM, 40], // xAI
];

/** Such as `sk-learn-model-selection-notes`. */
const isPhrase = (value: string): boolean => value.length < 200 && /^[a-z]{1,15}(?:[._-][a-z]{1,15})+$/.test(value);

/** A pattern is made only for a prefix that the text has. */
export const vendorTokens: Finder = (text) =>
  VENDORS.flatMap(([prefixes, alphabet, shortest]) =>
    prefixes.split(' ').flatMap((prefix) => {
      if (!text.includes(prefix)) return [];
      const pattern = `${START}${prefix.replaceAll('.', '\\.')}${alphabet}{${shortest}}${alphabet}*`;
      return matching(new RegExp(pattern, 'g'), (value) => !isPhrase(value))(text);
    }),
  );

const isJwt = (value: string): boolean => {
  const [header = '', ...rest] = value.split('.');
  return header.length >= 11 && rest.length >= 2 && rest.join('').length >= 16;
};

export const SHAPED: ReadonlyArray<Rule> = [
  {
    // A key that was cut short has no end line.
    cues: ['private key'],
    find: matching(
      /-----BEGIN [A-Z\d ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?:(?!-----)[\s\S]){0,16000}(?:-----END [A-Z\d ]{0,60}-----)?/g,
    ),
  },
  { cues: ['private-lines:'], find: matching(/(Private-Lines: \d{1,3}\r?\n)(?:[\w+/=]{1,80}\r?\n){1,100}/g) },
  // The base64 of `-----BEGIN`, as kubeconfig files and CI variables hold keys.
  { cues: ['ls0tls1crudjti'], find: matching(/LS0tLS1CRUdJTi[\w+/=]*/g, ({ length }) => length > 50) },
  { cues: ['eyj'], find: matching(/eyJ[\w-]*(?:\.{1,2}[\w-]+){0,4}/g, isJwt) },
  { cues: ['hooks.slack.com'], find: matching(/hooks\.slack\.com\/(?:services|workflows|triggers)\/[\w/]+/g) },
  { cues: ['/api/webhooks/'], find: matching(/(discord(?:app)?\.com\/api\/webhooks\/\d{1,30}\/)[\w-]+/g) },
  { cues: ['webhook.office.com'], find: matching(/(webhook\.office\.com\/webhookb2\/)[\w@/-]+/g) },
  // Telegram.
  { cues: [':aa'], find: matching(/(?<!\d)\d{8,10}:AA[\w-]{33}[\w-]*/g) },
  { cues: ['.atlasv1.'], find: matching(/[A-Za-z\d]{14}\.atlasv1\.[\w=-]+/g) },
];

// Secrets that are known by the name which they are given.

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
    find: matching(CHINESE, (value) => (looksRandom(value, 6) || /^\d{6,}$/.test(value)) && !isPlaceholder(value)),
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

// Secrets that are known by their place in a URL, a header, a statement or a command.

const isLiteral = (value: string): boolean => !isPlaceholder(value.slice(0, 128));

const isCredential = (value: string): boolean => value.length >= 8 && /[\d=]|.[A-Z]|[a-z]{20}/.test(value);

const hasCookie = (value: string): boolean => /^[^\s=]{1,100}=/.test(value) && isLiteral(value.replace(/^[^=]*=/, ''));

/** The rest of a simple command, over quotes and continued lines. */
const ARGUMENTS = String.raw`(?:[^\n|;&"'\\]+|\\\r?[\s\S]|"[^"\n]*"|'[^'\n]*'){0,200}`;

/** For an option that means a password to these programs, and something else to others. */
const inCommand = (programs: ReadonlyArray<string>, find: Finder): Rule => ({
  cues: programs,
  find: (text) =>
    [...text.matchAll(new RegExp(String.raw`\b(?:${programs.join('|')})\w{0,10}(?= )${ARGUMENTS}`, 'g'))].flatMap(
      ({ index, 0: command }) => find(command).map(([start, end]): Offsets => [index + start, index + end]),
    ),
});

/** The program's name may also be that of a container, whose `-p` publishes a port. */
const option = (label: RegExp): Finder => after(label, ({ text }) => !/^(?:-|[\d.]+(?::\d+)+$)/.test(text));

export const PLACED: ReadonlyArray<Rule> = [
  { cues: ['@'], find: matching(/(:\/\/[^\s:/"]{0,100}:)[^\s/"]{1,2000}(?=@)/g, isLiteral) },
  { cues: ['@'], find: matching(/(:\/\/)[\w-]{20,200}(?=(?::x-oauth-basic|:)?@)/g, (user) => looksRandom(user, 20)) },
  { cues: ['@tcp(', '@unix('], find: matching(/(\w:)[^\s:"']{1,100}(?=@(?:tcp|unix)\()/g, isLiteral) },
  { cues: ['jdbc:oracle'], find: matching(/(jdbc:oracle:\w{1,10}:\w{1,100}\/)[^\s@]{1,100}(?=@)/g, isLiteral) },

  { cues: ['bearer'], find: matching(/(\b[Bb]earer\s{1,4})[\w.~+/=-]{12}[\w.~+/=-]*/g, isCredential) },
  {
    cues: ['authorization'],
    find: matching(
      /(authorization[\\"'\]]{0,3} {0,4}[:=,] {0,4}[\\"']{0,2}(?:[a-z-]{3,12} {1,4})?)[\w.~+/=-]+/gi,
      isCredential,
    ),
  },
  { cues: ['cookie'], find: matching(/(\bcookie[\\"']{0,2}: {0,4}[\\"']{0,2})[^\r\n"'\\]+/gi, hasCookie) },

  { cues: ['identified'], find: after(/\bidentified (?:with \w{1,40} )?by (?=\\?["'])/gi) },
  { cues: ["password '"], find: after(/\b(?:PASSWORD|(?:with|encrypted|login) password) (?=')/g) },
  { cues: ['login'], find: after(/\b(?:machine \S{1,100}|default)\s{1,20}login \S{1,100}\s{1,20}password /g) },
  {
    cues: ['</'],
    find: matching(/(<\w{0,20}(?:password|passphrase|secret|token|apikey)>)[^<\n]{4,400}(?=<\/)/gi, isLiteral),
  },
  {
    cues: ['-stdin', '--with-token', 'sudo -s'],
    find: matching(
      /(\becho (?:-n )?["']?)[^\s"'|]{1,400}(?=["']? ?\|[^\n|]{0,200}(?:--password-stdin|--with-token|sudo -S))/g,
      isLiteral,
    ),
  },

  inCommand(['curl'], after(/\s(?:-[a-zA-Z]{0,8}[uU] ?|--(?:proxy-)?user[ =])[^\s:"']{0,100}:/g)),
  inCommand(
    ['curl'],
    matching(/(\s(?:-[a-zA-Z]{0,8}[uU] ?|--(?:proxy-)?user[ =])\\?["'][^\s:"']{0,100}:)[^\n"'\\]+/g, isLiteral),
  ),
  inCommand(
    ['curl'],
    after(/\s(?:-b|--cookie) /g, ({ text }) => hasCookie(text)),
  ),
  inCommand(['mysql', 'mariadb'], option(/\s-p/g)),
  inCommand(['sshpass'], option(/^sshpass -p ?/g)),
  inCommand(['login', 'mongo'], option(/\s-p /g)),
  inCommand(['redis-cli'], option(/\s-a /g)),
  inCommand(['sqlcmd', 'unzip', 'zip'], option(/\s-P ?/g)),
  inCommand(['ldap'], option(/\s-w /g)),
  inCommand(['openssl'], option(/\s(?:pass:|-k )/g)),
  inCommand(['keytool', 'jarsigner'], option(/\s-\w{0,4}(?:store|key)pass /g)),
  inCommand(['gh secret'], option(/\s(?:-b|--body)[ =]/g)),
];
