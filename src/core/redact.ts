const MASK = '[redacted]';

const SECRET_NAME = '(?:password|passwd|secret|token|api[_-]?key|access[_-]?key|private[_-]?key|credentials?)';

/** Tokens that say what they are. */
const TOKENS = new RegExp(
  [
    String.raw`\b(?:gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{40,}|glpat-[\w-]{20,}|npm_[A-Za-z0-9]{30,}|pypi-[\w-]{40,})`,
    String.raw`\b(?:sk-[\w-]{20,}|[sr]k_(?:live|test)_[A-Za-z0-9]{16,}|hf_[A-Za-z0-9]{30,}|xox[abeprs]-[\w-]{10,})`,
    String.raw`\b(?:(?:AKIA|ASIA)[A-Z0-9]{16}\b|AIza[\w-]{35})`,
    String.raw`(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}`,
    String.raw`hooks\.slack\.com/services/[\w/]+`,
    String.raw`-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----[\s\S]{0,16000}?(?:-----END [A-Z ]{0,60}-----|$)`,
  ].join('|'),
  'g',
);

/** Secrets known by what stands before them, which the first group keeps. */
const LABELLED: ReadonlyArray<RegExp> = [
  /(:\/\/[^\s:/@]{0,100}:)[^\s/@]{1,200}(?=@)/g,
  /(\bBearer\s{1,4}|\bAuthorization["']?\s{0,4}[:=]\s{0,4}["']?(?:Basic|Token)\s{1,4})(?=[\w.~+/=-]*[\d=A-Z])[\w.~+/=-]{12,}/g,
  new RegExp(String.raw`(${SECRET_NAME}(?:[_-]key)?["']?[ \t]{0,4}[:=][ \t]{0,4}(["']))[^"'\n]{4,400}(?=\2)`, 'gi'),
  new RegExp(String.raw`(${SECRET_NAME}(?:[_-]key)?=)[^\s"'&;=][^\s"'&;]{3,}`, 'gi'),
  new RegExp(String.raw`(${SECRET_NAME}(?:[_-]key)?:[ \t]{1,4})(?=\S{0,100}\d)[\w!#$%*+/=@^~.-]{8,}(?=\s|$)`, 'gi'),
];

/** Masks what looks like a secret, and each of the `known` ones. Whatever reaches a dossier passes through here. */
export function redact(text: string, known: ReadonlyArray<string> = []): string {
  // One secret may lie inside another, which must not be left half masked.
  const longestFirst = known.toSorted((a, b) => b.length - a.length);
  const unknown = longestFirst.reduce((rest, secret) => rest.replaceAll(secret, MASK), text).replace(TOKENS, MASK);
  return LABELLED.reduce((rest, pattern) => rest.replace(pattern, `$1${MASK}`), unknown);
}

const ASSIGNMENT =
  /^[ \t]*(?:export )?[\w./:@-]{0,100}(?:pass|pwd|secret|token|key|credential|auth|dsn)\w{0,100}[ \t]*[:=][ \t]*(?:"(.{6,400}?)"|'(.{6,400}?)'|([^\s"']\S{5,400}))/gim;

/** The values of the secret-looking settings in a file such as `.env`, longest first. */
export const secretsIn = (text: string): ReadonlyArray<string> =>
  [...text.matchAll(ASSIGNMENT)]
    .flatMap(([, double, single, bare]) => double ?? single ?? bare ?? [])
    .sort((a, b) => b.length - a.length);

const SECRET_VARIABLE =
  /(?:token|secret|passw(?:or)?d|passphrase|credentials?|(?:api|access|private)_?key|webhook)(?![a-z])|_(?:key|pass|pwd|pat|auth|dsn)$/i;
const ABOUT_A_SECRET = /_(?:file|path|dir|name|type|provider|helper)$/i;

/** A shorter value would turn up in ordinary text. */
const SHORTEST_SECRET = 8;

/** The values of secret-looking variables: whole, line by line, and as JSON and URLs spell them. */
export function secretsAmong(variables: Readonly<Record<string, string | undefined>>): ReadonlyArray<string> {
  const values = Object.entries(variables).flatMap(([name, value]) =>
    value && SECRET_VARIABLE.test(name) && !ABOUT_A_SECRET.test(name) ? [value, ...value.split('\n')] : [],
  );
  const spellings = values
    .map((value) => value.trim().toWellFormed())
    .filter(({ length }) => length >= SHORTEST_SECRET)
    .flatMap((value) => [value, JSON.stringify(value).slice(1, -1), encodeURIComponent(value)]);
  return [...new Set(spellings)];
}

/** A JSON value with every string redacted, and with whatever stands under a secret's name masked. */
export function redactDeep(value: unknown, known: ReadonlyArray<string> = []): unknown {
  if (typeof value === 'string') return redact(value, known);
  if (Array.isArray(value)) return value.map((each) => redactDeep(each, known));
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, each]) => [
      redact(key, known),
      SECRET_VARIABLE.test(key) && typeof each === 'string' ? MASK : redactDeep(each, known),
    ]),
  );
}
