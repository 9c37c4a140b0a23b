import * as Context from 'effect/Context';
import * as Effect from 'effect/Effect';
import type { Issue } from '../core/issue.ts';
import { redact } from '../core/redact.ts';

/** Values that must not reach a dossier, such as the tokens in the program's environment. By default there are none. */
export class Secrets extends Context.Reference<Secrets>()('assay/Secrets', {
  defaultValue: (): ReadonlyArray<string> => [],
}) {}

export const withSecrets = <A, E, R>(
  effect: Effect.Effect<A, E, R>,
  more: ReadonlyArray<string>,
): Effect.Effect<A, E, R> =>
  Effect.flatMap(Secrets, (known) => Effect.provideService(effect, Secrets, [...known, ...more]));

export const masked = (text: string): Effect.Effect<string> => Effect.map(Secrets, (known) => redact(text, known));

export const maskedIssues = (issues: ReadonlyArray<Issue>): Effect.Effect<ReadonlyArray<Issue>> =>
  Effect.forEach(issues, (each) => Effect.map(masked(each.message), (message) => ({ ...each, message })));
