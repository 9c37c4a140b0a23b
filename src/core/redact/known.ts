// Secrets that are known by value, because of where they were kept.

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
