import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import { askAgainPrompt } from '../../core/prompts/ask-again.ts';
import { addUsage, totalTokens } from '../../core/work/agent-outcome.ts';
import { whyUnreadable } from '../../core/work/answers.ts';
import type { AgentRequest, AgentTurn } from '../../services/agent.ts';
import type { Program } from '../program.ts';

/** Runs an agent, and once more if it is an executor or a reviewer whose answer cannot be read. Gives both as one turn. */
export const askAgent = (
  run: (request: AgentRequest) => Program<AgentTurn>,
  request: AgentRequest,
  mask: (text: string) => string,
  tokensLeft: number = Number.POSITIVE_INFINITY,
): Program<AgentTurn> =>
  Effect.gen(function* () {
    const { role, prompt, timeoutMs } = request;
    const startMs = yield* Clock.currentTimeMillis;
    const first = yield* run(request);
    const fault = !first.failure && (role === 'executor' || role === 'reviewer') && whyUnreadable(role, first.answer);
    if (!fault) return first;

    const leftMs = timeoutMs === null ? null : timeoutMs - ((yield* Clock.currentTimeMillis) - startMs);
    if ((leftMs !== null && leftMs <= 0) || totalTokens(first.usage) >= tokensLeft) return first;
    yield* request.onActivity('The answer cannot be read; asking once more.');
    const second = yield* run({
      ...request,
      prompt: askAgainPrompt(prompt, mask(first.answer ?? ''), mask(fault)),
      timeoutMs: leftMs,
    });
    return {
      // Silence would turn the first answer into a claim of completion.
      answer: second.answer || first.answer,
      failure: second.failure,
      usage: addUsage(first.usage, second.usage),
      log: `${first.log}\n[Asked again, since the answer could not be read: ${fault}.]\n${second.log}`,
    };
  });
