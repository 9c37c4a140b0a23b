import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import { answerSchemaOf } from '../../../core/prompts/render.ts';
import { oneLine } from '../../../core/text.ts';
import { unfenced } from '../../../core/work/answers.ts';
import type { Program } from '../../../engine/program.ts';
import { masked } from '../../../engine/secrets.ts';
import { readMemorySettings } from '../../../engine/settings.ts';
import { type Budget, budgetOf, estimateTokens, LEARNING } from '../model/reflector/ledger.ts';
import { change, readCollection } from './collection.ts';
import { Reflector } from './services.ts';

/** Today's tokens, for all of the user's projects. */
export const budgetStatus: Program<Budget> = Effect.gen(function* () {
  const { state } = yield* readCollection(LEARNING);
  return budgetOf(state, (yield* readMemorySettings).daily_tokens, yield* Clock.currentTimeMillis);
});

const TIMEOUT_MS = 120_000;

export interface ModelQuestion<A, I> {
  /** A word of Assay's own for the ledger, such as `memory`. */
  readonly purpose: string;
  readonly prompt: string;
  /** A struct. */
  readonly answer: Schema.Schema<A, I>;
  /** Where no command asked for the call: the agent whose turn the prompt shows. */
  readonly background?: string | undefined;
  readonly timeoutMs?: number | undefined;
}

interface Unanswered {
  readonly answer: null;
  readonly reason: 'no_model' | 'no_budget' | 'no_answer';
  readonly message: string;
}

export type Asked<A> = { readonly answer: A; readonly reason: null } | Unanswered;

const unanswered = (reason: Unanswered['reason'], message: string): Effect.Effect<Unanswered> =>
  Effect.map(masked(message), (safe) => ({ answer: null, reason, message: oneLine(safe, 400) }));

/** The one way to the reflector. Whatever comes of a call, it is charged to the day's budget. */
export const ask = <A, I>(question: ModelQuestion<A, I>): Program<Asked<A>> =>
  Effect.gen(function* () {
    const { purpose, background, timeoutMs = TIMEOUT_MS } = question;
    const reflector = yield* Reflector;
    const settings = yield* readMemorySettings;
    const { enabled, reflect, daily_tokens } = settings;
    if (!enabled) return yield* unanswered('no_model', 'Memory is switched off.');
    if (reflect === 'never' || (reflect === 'codex' && background && background !== 'codex')) {
      return yield* unanswered('no_model', `[memory] reflect is "${reflect}".`);
    }
    const obstacle = yield* Effect.catchAll(reflector.obstacle(settings), ({ message }) => Effect.succeed(message));
    if (obstacle) return yield* unanswered('no_model', obstacle);

    const [prompt, answerSchema] = [yield* masked(question.prompt), answerSchemaOf(question.answer)];
    const estimate = estimateTokens(prompt + JSON.stringify(answerSchema));
    const { state, added } = yield* change(LEARNING, {
      kind: 'reserve',
      purpose,
      tokens: estimate,
      limit: daily_tokens,
    });
    if (!added.length) return yield* unanswered('no_budget', "Too little is left of today's [memory] daily_tokens.");
    const { answer, failure, tokens } = yield* reflector
      .reflect({ ...settings, prompt, answerSchema, timeoutMs })
      .pipe(Effect.catchAll(({ message }) => Effect.succeed({ answer: null, failure: message, tokens: null })));
    if (tokens !== null) yield* change(LEARNING, { kind: 'settle', call: state.charges.size, tokens });
    if (failure !== null) return yield* unanswered(tokens === 0 ? 'no_model' : 'no_answer', failure);

    const decoded = Schema.decodeUnknownOption(Schema.parseJson(question.answer))(unfenced(answer ?? ''));
    if (Option.isNone(decoded)) return yield* unanswered('no_answer', 'The answer was not in the required form.');
    return { answer: decoded.value, reason: null };
  });
