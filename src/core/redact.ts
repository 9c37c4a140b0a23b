import { PLACED } from './redact/contexts.ts';
import { isSecretName, NAMED } from './redact/names.ts';
import { MASK, masking, type Span } from './redact/rule.ts';
import { SHAPED, vendorTokens } from './redact/tokens.ts';

export { secretsAmong, secretsIn } from './redact/known.ts';

const RULES = [...SHAPED, ...NAMED, ...PLACED];

function occurrences(text: string, secret: string): ReadonlyArray<Span> {
  const spans: Span[] = [];
  for (let at = secret ? text.indexOf(secret) : -1; at >= 0; at = text.indexOf(secret, at + secret.length)) {
    spans.push([at, at + secret.length]);
  }
  return spans;
}

/** Masks what looks like a secret, and each of the `known` ones. Whatever reaches a dossier passes through here. */
export function redact(text: string, known: ReadonlyArray<string> = []): string {
  const lower = text.toLowerCase();
  const has = (cue: string): boolean => lower.includes(cue);
  return masking(text, [
    ...known.flatMap((secret) => occurrences(text, secret)),
    ...vendorTokens(text),
    ...RULES.flatMap(({ cues, needs, find }) => (cues.some(has) && (needs?.some(has) ?? true) ? find(text) : [])),
  ]);
}

/** What lies deeper is masked unread, since JSON can nest further than the stack allows. */
const DEEPEST = 64;

const isSecretFlag = (word: unknown): boolean =>
  typeof word === 'string' && /^--[\w-]+$/.test(word) && isSecretName(word);

/** A JSON value with every string redacted, and with whatever stands under a secret's name or after its flag masked. */
export function redactDeep(value: unknown, known: ReadonlyArray<string> = []): unknown {
  const visit = (each: unknown, depth: number, isSecret: boolean): unknown => {
    if (each === null || each === undefined || each === '' || typeof each === 'boolean') return each;
    if (isSecret || depth > DEEPEST) return MASK;
    if (typeof each === 'string') return redact(each, known);
    if (typeof each !== 'object') return each;
    if (Array.isArray(each)) return each.map((item, at) => visit(item, depth + 1, isSecretFlag(each[at - 1])));
    const name = 'name' in each && typeof each.name === 'string' ? each.name : '';
    return Object.fromEntries(
      Object.entries(each).map(([key, member]) => [
        redact(key, known),
        visit(member, depth + 1, isSecretName(key === 'value' ? name : key)),
      ]),
    );
  };
  return visit(value, 0, false);
}
