import { MASK, masking, type Offsets, type Rule } from './redact/finders.ts';
import { isSecretName, NAMED, PLACED, SHAPED, vendorTokens } from './redact/rules.ts';
import { sightings } from './redact/search.ts';

export { secretsAmong, secretsIn } from './redact/known.ts';

const RULES = [...SHAPED, ...NAMED, ...PLACED];

const spansOf = (text: string, known: ReadonlyArray<string>): ReadonlyArray<Offsets> =>
  sightings(text, known).map(({ span }) => span);

function spansBy(rules: ReadonlyArray<Rule>, text: string): ReadonlyArray<Offsets> {
  const lower = text.toLowerCase();
  const has = (cue: string): boolean => lower.includes(cue);
  return [
    ...vendorTokens(text),
    ...rules.flatMap(({ cues, needs, find }) => (cues.some(has) && (needs?.some(has) ?? true) ? find(text) : [])),
  ];
}

/** Masks what looks like a secret, and each of the `known` ones. For output, in which a wrong guess costs little. */
export const redact = (text: string, known: ReadonlyArray<string> = []): string =>
  masking(text, [...spansOf(text, known), ...spansBy(RULES, text)]);

/** Masks the `known` secrets alone. For source code and instructions, which a wrong guess would falsify. */
export const maskKnown = (text: string, known: ReadonlyArray<string>): string => masking(text, spansOf(text, known));

/** The tokens and keys in a text that say by their shape what they are. */
export const tokensIn = (text: string): ReadonlyArray<string> =>
  spansBy(SHAPED, text).map(([start, end]) => text.slice(start, end));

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
