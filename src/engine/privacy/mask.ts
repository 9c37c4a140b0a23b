// The last check before a text is recorded, put in a prompt or shown. It knows secrets by value alone, so that source
// code and the operator's instructions keep their meaning.

import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import { type Issue, issue } from '../../core/issue.ts';
import type { AnyEvent, Catalogue } from '../../core/ledger/format.ts';
import { rewriteEvent, type Use } from '../../core/redact/events.ts';
import { secretsTyped } from '../../core/redact/known.ts';
import { sightings } from '../../core/redact/search.ts';
import { maskKnown, redact, tokensIn } from '../../core/redact.ts';
import { oneLine } from '../../core/text.ts';
import type { Work } from '../../core/work/state.ts';
import { Git } from '../../services/git.ts';
import { Home } from '../../services/home.ts';
import { type Program, refuseIf } from '../program.ts';
import { Secrets } from '../secrets.ts';
import { findPrivateFiles, lessPublic, privacyAt, privacyScopeOf } from './carry.ts';

/** No secret is shorter. */
const SHORTEST = 6;

/** The secrets that some texts hold. `more` are values to count as secrets beside the operator's. */
export type SecretFinder = (
  texts: ReadonlyArray<string>,
  more?: ReadonlyArray<string>,
) => Program<ReadonlyArray<string>>;

/** It reads the private files once, when first needed, and searches the base only for a value that has turned up. */
export function secretFinder(work: Work | null): SecretFinder {
  let known: { readonly base: string | null; readonly values: ReadonlyArray<string> } | undefined;
  const read = Effect.gen(function* () {
    const place = yield* privacyScopeOf(work);
    return { base: place.base, values: [...(yield* findPrivateFiles(place)).origins.keys()] };
  }).pipe(Effect.orElseSucceed(() => ({ base: null, values: [] })));
  return (texts, more = []) =>
    Effect.gen(function* () {
      if (texts.every(({ length }) => length < SHORTEST)) return [];
      known ??= yield* read;
      const lists = [known.values, yield* Secrets, more];
      const found = texts.flatMap((text) => lists.flatMap((values) => sightings(text, values)));
      return yield* lessPublic(known.base, [...new Set(found.map(({ secret }) => secret))]);
    });
}

export const withoutSecrets = (work: Work | null, text: string): Program<string> =>
  Effect.map(secretFinder(work)([text]), (secrets) => maskKnown(text, secrets));

/** For what the operator typed, which may also hold a token that is in no file or variable. */
export const maskTyped = (text: string, find: SecretFinder = secretFinder(null)): Program<string> =>
  Effect.map(find([text], [...tokensIn(text), ...secretsTyped(text)]), (secrets) => maskKnown(text, secrets));

/** Masking JSON as text could take a quote or an escape with it, so its strings are masked one by one. */
export const maskJson = (text: string, mask: (text: string) => string): string =>
  Either.getOrElse(
    Either.try(() => JSON.stringify(JSON.parse(text, (_, value) => (typeof value === 'string' ? mask(value) : value)))),
    () => mask(text),
  );

export const maskedDiff = (work: Work | null, from: string, to: string): Program<string> =>
  Git.diff(from, to).pipe(Effect.flatMap((diff) => withoutSecrets(work, diff)));

/** Outside a repository, they are those of the environment. */
export const secretsFor = (work: Work | null): Program<ReadonlyArray<string>> =>
  Effect.flatMap(privacyScopeOf(work), privacyAt).pipe(
    Effect.map(({ secrets }) => secrets),
    Effect.orElse(() => Secrets),
  );

/** Masks secrets, and what looks like one, in words that come from outside a run. */
export const maskFor = (work: Work | null): Program<(text: string) => string> =>
  Effect.map(secretsFor(work), (secrets) => (text) => redact(text, secrets));

/** A command or a name would be wrong once masked, so it is refused. */
const unmaskableIssues = (
  use: Exclude<Use, 'text'>,
  text: string,
  secrets: ReadonlyArray<string>,
): Effect.Effect<ReadonlyArray<Issue>, never, Home> =>
  Effect.map(Home, (home) => {
    const [found] = sightings(text, secrets);
    if (!found) return [];
    const message = `The ${use} \`${oneLine(maskKnown(text, secrets))}\` holds a secret, and would be committed.`;
    if (use === 'name') return [issue('invalid_input', message, 'Choose another.')];
    const [name] = Object.entries(home.env).find(([, value]) => value === found.secret) ?? [];
    const hint = `${name ? 'Write' : 'Export the value as CHECK_SECRET, and write'} $${name ?? 'CHECK_SECRET'} in its place. On the command line, put the whole command in single quotes.`;
    return [issue('invalid_input', message, hint)];
  });

/** Events as a ledger may hold them. */
export const screenEvents = <Event extends AnyEvent>(
  catalogue: Catalogue,
  events: ReadonlyArray<Event>,
  find: SecretFinder,
): Program<ReadonlyArray<Event>> =>
  Effect.gen(function* () {
    const strings: Array<{ readonly text: string; readonly use: Use }> = [];
    for (const event of events) {
      rewriteEvent(catalogue, event, (text, use) => {
        strings.push({ text, use });
        return text;
      });
    }
    const texts = strings.map(({ text }) => text);
    const typed = strings.flatMap(({ text, use }) => (use === 'command' ? secretsTyped(text) : []));
    const secrets = yield* find(texts, [...texts.flatMap(tokensIn), ...typed]);
    if (!secrets.length) return events;
    for (const { text, use } of strings)
      if (use !== 'text') yield* refuseIf(yield* unmaskableIssues(use, text, secrets));
    return events.map((event) => rewriteEvent(catalogue, event, (text) => maskKnown(text, secrets)));
  });
