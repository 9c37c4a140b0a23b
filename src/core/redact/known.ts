// Secrets that are known by value, because of where they were kept. Whatever is found here is masked wherever it turns
// up, and fails a guard, so a value that honest work would also use must not be.
import { isPlaceholder } from './finders.ts';

/** A shorter value would turn up in ordinary text. */
const SHORTEST = 6;
const SHORTEST_UNNAMED = 10;
const VALUE_CHARS = 8192;
/** A file with more is data, such as a list of checksums. */
const MOST_UNNAMED = 500;
const MOST_PARTS = 20;

const STRONG =
  /(?:token|secret|passw(?:or)?d|passphrase|passcode|credentials?|(?:api|access|private|priv|secret|signing|encryption|master)_?key|webhook)(?![a-z])/;
const LAST_WORD =
  /(?:^|_)(?:(?:db|ssh|smtp|mail|ftp|root|admin|user|bind|store|key)?(?:passw?|pwd?)|psw|pswd|creds|salt|pepper|mnemonic|seed_phrase)$|_(?:keys?|pat|auth|dsn|pin|cookie)$|hook_ur[il]$/;
const HINT = /(?:^|_)(?:pass|pwd?|keys?|pat|auth|authorization|bearer|jwt|hmac|sk|sas|secrets|tokens|passwords)(?:_|$)/;
const VARIANT =
  /(?:_(?:\d+|ro|rw|readonly|admin|prod|production|stage|staging|dev|test|live|local|old|new|value|base|b|hex))+$/;
const ABOUT_A_SECRET =
  /_(?:file|path|dir|name|type|provider|helper|ur[il]|endpoint|host|header|prefix|field|mode|method|alg|algorithm|backend|engine|store|storage|policy|user|username|region|scopes?|issuer|audience|model|command|cmd|enabled|required|length|ttl|expiry|expiration|in|lifetime|timeout|limit|events?|format|encoding|hasher|manager|symbol|route|subject|min|max|budget|size|count)$|^max_|(?:^|_)(?:cache|sort|partition|primary|foreign|public|publishable|idempotency|routing|config|use|require|enable|skip)_(?:keys?|auth)$/;

/** Each of these is the name of an entry in a browser's storage or a request as often as it is a secret. */
const NAMES_AN_ENTRY =
  /(?:(?:storage|token|redis|locale|theme)_keys?|_cookie|auth(?:orization)?_header|^(?:cors|fetch)_credentials)$/;

/**
 * `certain` ends in a word for a secret, as `DB_PW` does. `likely` only has one, as `PASSWORD_FOR_CI` has. With
 * `possible`, as for `JWT`, the value must speak for itself.
 */
function secrecyOf(name: string): 'certain' | 'likely' | 'possible' | null {
  // The hook asks this of every variable, and most end here.
  if (
    !/p(?:ass|s?w|at|in|ep)|secret|token|key|cred|auth|dsn|salt|ook|mnem|phrase|jwt|bearer|hmac|_s(?:k|as)/i.test(name)
  )
    return null;
  const words = (name.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? []).join('_').toLowerCase().replace(VARIANT, '');
  if (NAMES_AN_ENTRY.test(words)) return 'possible';
  if (ABOUT_A_SECRET.test(words) && !/hook_ur[il]$/.test(words)) return null;
  if (LAST_WORD.test(words) || STRONG.test(words.replace(/.*_/, ''))) return 'certain';
  if (STRONG.test(words)) return 'likely';
  return HINT.test(words) && !/_ids?$/.test(words) ? 'possible' : null;
}

const COMMON = new Set(
  `123456 1234567 12345678 123456789 anonymous bearer changeit database default development disabled docker enabled
  example include localhost mariadb minioadmin mongodb optional passwd password placeholder postgres postgresql private
  production public rabbitmq required sample secret sqlite staging string testing username`.split(/\s+/),
);
/** Tests and examples are full of these. */
const PLACEHOLDER =
  /^(?:(?:change|replace)[ _-]?(?:me|this)|(?:dev|test|dummy|fake|example)[_-]?(?:api[_-]?)?(?:key|secret|token|pass|password)|(?:admin|password|test)1234?|[0-]+)$/i;
const VERSION = /^[v^~]?\d+(?:\.\d+)+(?:[.+-][\w.+-]*)?$/;
const URL_START = /^[a-z][\w+.:-]{0,30}:\/\//i;
const LOCAL_URL = /^[^/]*\/\/(?:[^/]*@)?(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1]|[\w-]*)(?:[:/]|$)/;

const isOrdinary = (value: string): boolean =>
  value.length < SHORTEST ||
  COMMON.has(value.toLowerCase()) ||
  [PLACEHOLDER, VERSION, LOCAL_URL].some((shape) => shape.test(value)) ||
  isPlaceholder(value.slice(0, 128));

const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/i;
/** The same in every OpenSSH key, and in every JSON Web Token of a kind. */
const PREAMBLE = /^(?:b3BlbnNzaC1rZXktdjE|eyJ(?:hbGci|0eXAi)[\w-]*$)/;

/** Unlike `gpt-4o-mini` or `ap-southeast-1`, some long part of it changes between cases and digits all the time. */
const isRandom = (value: string): boolean =>
  UUID.test(value) ||
  value.split(/[\s_./:-]/).some((part) => {
    const runs = part.length < 8 ? 0 : (part.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^A-Za-z\d]+/g)?.length ?? 0);
    return (runs >= 4 && part.length / runs < 2.8) || (runs >= 3 && part.length >= 20 && /\d/.test(part));
  });

const VERSIONS = /(?<![\w.])\d{1,4}\.\d{1,4}\.[\da-z.+-]{1,40}(?![\w.+-])/g;

const randomRuns = (text: string): ReadonlyArray<string> =>
  (text.replace(VERSIONS, ' ').match(/[\w+/-]{12,}/g) ?? [])
    .filter((run) => !PREAMBLE.test(run))
    .flatMap((run) => (run.includes('/') ? [run, ...run.split('/').filter(({ length }) => length >= 16)] : run))
    .filter(isRandom);

function percentDecoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** As Go's drivers and Oracle take a login: with no scheme before it. */
const BARE_LOGIN = /(?<![\w.-])(?:[\w.-]{1,64}:(\S{1,200})@(?:tcp|unix)\(|\w{1,64}\/([^\s/@]{1,200})@[\w./-]+:\d+\/)/g;

/** A URL's password, a token in place of its user or in its query, and what makes a webhook's address its own. */
const inUrls = (text: string): ReadonlyArray<string> => [
  ...[...text.matchAll(BARE_LOGIN)].map(([, go, oracle]) => go ?? oracle ?? ''),
  ...[...text.matchAll(/:\/\/(?:([^\s:/"'@]{0,200})(?::([^\s/"']{1,400}))?@)?([^\s"'<>]{0,2000})/g)].flatMap(
    ([, user = '', password = '', rest = '']) => [
      password,
      percentDecoded(password),
      ...randomRuns(user),
      ...randomRuns(/hook|\/bot\d+:/i.test(rest) ? rest.replace(/^[^/?]*/, '') : ''),
      ...captured(rest, /[?&][\w-]{0,20}(?:sig|signature|code)=([^&#]+)/gi).filter(isRandom),
    ],
  ),
];

const LABEL = /(?<![\w.-])([\w.-]{1,100})\\?["']?\]?[ \t]{0,40}(?:=>|:=|[:=])[ \t]{0,40}/g;
const QUOTED = /^(?:"""([\s\S]*?)"""|'''([\s\S]*?)'''|"((?:[^"\\]|\\[\s\S])*)"|'((?:[^']|'')*)'|`([^`]*)`)/;
const BLOCK = /^[|>][+-]?[ \t]*\r?\n(([ \t]+).*(?:\r?\n\2.*)*)/;
const CODE = /^(?:[A-Za-z_][\w.]*[([].*[)\]][,;]?|(?:process|os|self|this|ENV)\.[\w.]+[,;]?)$|^[[{]\s*(?:["'{]|$)/;

const ESCAPED: Readonly<Record<string, string>> = { n: '\n', r: '\r', t: '\t' };

const unescaped = (text: string): string =>
  text.replace(/\\(?:u([\da-f]{4})|(.))/gi, (_, code?: string, char: string = '') =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : (ESCAPED[char] ?? char),
  );

/** The formats disagree on escapes, comments and where a bare value ends, so each reading counts. */
function readingsOf(rest: string): ReadonlyArray<string> {
  const quoted = QUOTED.exec(rest)
    ?.slice(1)
    .find((each) => each !== undefined);
  if (quoted !== undefined) return [quoted, unescaped(quoted), quoted.replaceAll("''", "'")];
  const block = BLOCK.exec(rest)?.[1];
  if (block) return [block];
  const line = (/^.*/.exec(rest)?.[0] ?? '').replace(/(?:^|\s)[#;].*/, '').trim();
  return CODE.test(line)
    ? []
    : [line, line.replace(/#.*/, ''), line.replace(/(?:[;,&\s]+[\w .-]+[=:].*|[\s;,}"']+)$/, '')];
}

/** The armour of a key, and JSON within a value, are no secret line by line. */
const withLines = (value: string): ReadonlyArray<string> =>
  [value, ...value.split('\n').filter((line) => !/^\s*(?:-----|["{}[\]])/.test(line))].map((each) => each.trim());

/** Kubernetes and Docker keep secrets in base64, and a program prints them decoded. */
function decoded(value: string): ReadonlyArray<string> {
  const text = /^(?:[A-Za-z\d+/]{4}){3,256}(?:[A-Za-z\d+/]{2}==|[A-Za-z\d+/]{3}=)?$/.test(value)
    ? atob(value).trim()
    : '';
  return /^[!-~]+$/.test(text) ? [text] : [];
}

/** A program may print one part alone: of `Bearer TOKEN`, of `user:password`, or of a list of keys. */
const withParts = (whole: string): ReadonlyArray<string> =>
  [whole, ...decoded(whole)].flatMap((value) => [
    value,
    ...captured(value, /^(?:(?:bearer|basic|token) +|[\w.@-]+:(?!\/))(\S+)$/gi),
    ...(value.includes(',')
      ? value.split(/, ?/, MOST_PARTS).filter((part) => /^\S+$/.test(part) && isRandom(part))
      : []),
  ]);

function named(name: string, readings: () => ReadonlyArray<string>): ReadonlyArray<string> {
  const secrecy = secrecyOf(name);
  if (!secrecy) return [];
  return readings()
    .flatMap(withLines)
    .flatMap(withParts)
    .filter((value) => !PREAMBLE.test(value) && (secrecy === 'certain' || !/^\d+[a-z]{0,3}$/.test(value)))
    .filter((value) => secrecy !== 'possible' || (isRandom(value) && !/^[/~]\w*\/|:\/\//.test(value)));
}

/** Covers dotenv, shell, JSON, YAML, TOML, INI, `.npmrc` and connection strings alike. */
const settingsOf = (text: string): ReadonlyArray<readonly [name: string, readings: () => ReadonlyArray<string>]> =>
  [...text.matchAll(LABEL)].map(({ index, 0: label, 1: name = '' }) => {
    const start = index + label.length;
    return [name, () => readingsOf(text.slice(start, start + VALUE_CHARS))];
  });

const captured = (text: string, pattern: RegExp): ReadonlyArray<string> =>
  [...text.matchAll(pattern)].map(([, value = '']) => value);

/** As in `<add key="Password" value="…"/>` and `define('DB_PASSWORD', '…')`. */
const NAME_THEN_VALUE = /(?:(?:key|name)=|define\( ?)["']([\w.:-]{1,100})["'](?: value=|, ?)["']([^"'\n]{1,400})["']/g;

/** `.netrc`, `.pgpass`, XML and PHP say what is a password by its place. */
const placed = (text: string): ReadonlyArray<string> => [
  ...(/^[ \t]*(?:machine|default)\s/m.test(text)
    ? captured(text.replace(/^[ \t]*#.*/gm, ''), /\bpassword\s+"?((?<=")[^"\n]+|\S+)/g)
    : []),
  ...captured(text, /^[^\s:#=]+:(?:\d+|\*):[^\s:]+:[^\s:]+:(.+)/gm).map(unescaped),
  ...[...text.matchAll(/<([\w.-]{1,100})>([^<\n]+)<\//g)].flatMap(([, name = '', value = '']) =>
    named(name, () => [value]),
  ),
  ...[...text.matchAll(NAME_THEN_VALUE)].flatMap(([, name = '', value = '']) => named(name, () => [value])),
];

/** A file that is nothing but a key or a passphrase. */
const LONE_VALUE = /^(?![#;<[{])(?:(?=\S*\d|\S{12})[^\s=:]{8,}|(?:[^\s=:]+ ){3,30}[^\s=:]+)$/;

const distinct = (values: ReadonlyArray<string>): ReadonlyArray<string> =>
  [...new Set(values.map((value) => value.toWellFormed()))].filter((value) => !isOrdinary(value));

/** The secrets in a private file of any format: what has a secret's name or place, and what looks random. */
export function secretsIn(text: string): ReadonlyArray<string> {
  const settings = settingsOf(text);
  const unnamed = settings
    .slice(0, MOST_UNNAMED)
    .flatMap(([, readings]) => readings())
    .filter((value) => value.length >= SHORTEST_UNNAMED && /^[^\s"',;]+$/.test(value) && !URL_START.test(value))
    .filter((value) => isRandom(value) && !PREAMBLE.test(value));
  // An escaped line break would lend its letter to the next line of a key.
  const runs = randomRuns(text.replaceAll('\\n', '\n')).slice(0, MOST_UNNAMED);
  const lone = LONE_VALUE.test(text.trim()) ? [text.trim()] : [];
  return distinct([
    ...settings.flatMap((each) => named(...each)),
    ...placed(text),
    ...inUrls(text),
    ...lone,
    ...unnamed,
    ...runs,
  ]);
}

function secretsOfVariable(name: string, value: string): ReadonlyArray<string> {
  const own = name === 'PWD' ? [] : named(name, () => [value]);
  // A long one may be a whole file of credentials.
  if (own.length) return [...own, ...inUrls(value), ...(/[\n{]|:\/\//.test(value) ? secretsIn(value) : [])];
  const holdsSettings = /(?:password|pwd|key|token|secret|auth|authorization)(?:=|" ?:)/i.test(value);
  return [
    ...(/:\/\/|@/.test(value) ? inUrls(value) : []),
    ...(holdsSettings ? settingsOf(value).flatMap((each) => named(...each)) : []),
  ];
}

/** What a command or a task gives away by itself: a random value for a secret's name, or in a URL. */
export const secretsTyped = (text: string): ReadonlyArray<string> =>
  distinct([
    ...[...text.matchAll(/(?<![\w.-])([\w.-]{1,100})=["']?([^\s"'`;&]+)/g)].flatMap(([, name = '', value = '']) =>
      secrecyOf(name) === 'certain' && !URL_START.test(value) ? value : [],
    ),
    ...inUrls(text),
  ]).filter((value) => value.length >= SHORTEST_UNNAMED && !value.includes('$') && isRandom(value));

/** The values of variables with a secret's name, and the passwords within any other. */
export const secretsAmong = (variables: Readonly<Record<string, string | undefined>>): ReadonlyArray<string> =>
  distinct(Object.entries(variables).flatMap(([name, value]) => (value ? secretsOfVariable(name, value) : [])));

/** These look random, and are public. */
const NAMES_A_VERSION =
  /(?:^|_)(?:SHA\d*|COMMIT|HASH|REV|REVISION|VERSION|SEED|REF|BRANCH|LINEAGE|HOSTNAME|COLORS|FLAGS)$|FLAGS$|^(?:PATH|PWD|HOME)$/;

/** Whether a variable is to be kept from code that an agent wrote. Unlike for masking, a short or a common value counts. */
export function isSecretVariable(name: string, value: string): boolean {
  if (/^(?:PWD|OLDPWD)$/.test(name) || /^(?:|[01]|true|false)$/i.test(value)) return false;
  const secrecy = secrecyOf(name);
  if (secrecy === 'certain' || secrecy === 'likely' || /:\/\/[^\s/@]*:[^\s/@]+@/.test(value)) return true;
  if (secretsOfVariable(name, value).some(Boolean) || value.includes('PRIVATE KEY-----')) return true;
  return !NAMES_A_VERSION.test(name) && /^(?!\/)[\w+/=.-]{16,}$/.test(value) && isRandom(value);
}
