import * as Either from 'effect/Either';
import * as Schema from 'effect/Schema';

const parseJson = Schema.decodeUnknownEither(Schema.parseJson());

/** The index after the string that opens at `start`. */
function endOfString(text: string, start: number): number {
  let at = start + 1;
  while (at < text.length && text[at] !== '"') at += text[at] === '\\' ? 2 : 1;
  return at + 1;
}

/** Where the brace at `start` is closed, and how often the object names `key` itself. `null` if it never is. */
function measure(text: string, start: number, key: string): { readonly end: number; readonly keys: number } | null {
  let [depth, keys, string] = [0, 0, ''];
  for (let at = start; at < text.length; ) {
    const character = text[at];
    const end = character === '"' ? endOfString(text, at) : at + 1;
    if (character === '"') string = text.slice(at + 1, end - 1);
    else if (character === ':' && depth === 1 && string === key) keys += 1;
    else if (character === '{') depth += 1;
    else if (character === '}' && --depth === 0) return { end, keys };
    at = end;
  }
  return null;
}

/**
 * The one JSON object with this key in an agent's answer, whatever prose or code fence is around it, or why there is
 * none. A second one that differs or is broken may be what the agent meant, so it makes the answer unreadable.
 */
export function objectIn(answer: string | null, key: string): Either.Either<unknown, string> {
  const text = answer?.trim() ?? '';
  if (!text) return Either.left('it is empty');
  const found = new Map<string, unknown>();
  const opening = /\{\s*"/g;
  let [rest, restFrom] = ['', 0];
  for (let match = opening.exec(text); match; match = opening.exec(text)) {
    const span = measure(text, match.index, key);
    if (!span) break;
    opening.lastIndex = span.end;
    const value = span.keys ? Either.getOrNull(parseJson(text.slice(match.index, span.end))) : null;
    if (!value) continue;
    if (span.keys > 1) return Either.left(`it gives "${key}" twice`);
    found.set(JSON.stringify(value), value);
    rest += text.slice(restFrom, match.index);
    restFrom = span.end;
  }
  if (found.size > 1) return Either.left(`it holds ${found.size} different JSON objects with "${key}"`);
  if (new RegExp(`(["']${key}["']|\\{\\s*${key})\\s*:`).test(rest + text.slice(restFrom))) {
    return Either.left(`its "${key}" is in broken or nested JSON`);
  }
  return found.size ? Either.right([...found.values()][0]) : Either.left(`it holds no JSON object with "${key}"`);
}
