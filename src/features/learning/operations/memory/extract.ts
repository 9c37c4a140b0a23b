import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import { redact } from '../../../../core/redact.ts';
import type { HookAgent } from '../../../../core/shell/tool-call.ts';
import type { Program } from '../../../../engine/program.ts';
import { Secrets } from '../../../../engine/secrets.ts';
import { ofType, type Traced, wholePrompts } from '../../../sessions/index.ts';
import { turnOrigin } from '../../model/knowledge/origins.ts';
import type { LearningSource } from '../../model/knowledge/sources.ts';
import { type MemoryCandidate, MemoryCandidates } from '../../model/memory/candidate.ts';
import { MEMORIES } from '../../model/memory/collection.ts';
import type { MemoryEvent, MemoryScope } from '../../model/memory/events.ts';
import { extractionPrompt, isWorthAsking, type Occasion, reviewAll } from '../../model/memory/extraction.ts';
import { optsOut } from '../../model/memory/opt-out.ts';
import { ownWordsOf } from '../../model/memory/own-words.ts';
import { candidatesByRule } from '../../model/memory/rules.ts';
import { type Memory, memoryOf } from '../../model/memory/view.ts';
import { changeCollection, readCollection } from '../knowledge/collection.ts';
import { isLearning } from '../knowledge/enabled.ts';
import { ask } from '../reflector/ask.ts';

export interface Extracted {
  /** Every candidate, whatever review made of it. */
  readonly memories: ReadonlyArray<Memory>;
  readonly by: 'model' | 'rules' | null;
  /** Why the text was not read. */
  readonly skipped: 'disabled' | 'opted_out' | 'no_text' | 'seen' | null;
}

interface Reading {
  readonly prompts: ReadonlyArray<string>;
  /** What Assay itself saw. */
  readonly checks: ReadonlyArray<string>;
  readonly project: string | null;
  readonly origin: string | null;
  readonly scope?: MemoryScope | undefined;
  readonly background?: HookAgent;
}

const skip = (skipped: Extracted['skipped']): Extracted => ({ memories: [], by: null, skipped });

/** `null` if something has been taken from that origin already. */
export const recordReviewed = (
  candidates: ReadonlyArray<MemoryCandidate>,
  occasion: Omit<Occasion, 'nowMs'>,
  by: 'model' | 'rules',
  origin: string | null,
): Program<ReadonlyArray<Memory> | null> =>
  Effect.gen(function* () {
    const { state, text, result } = yield* changeCollection(MEMORIES, (draft) =>
      Effect.sync(() => {
        if (origin !== null && draft.state.extracted.has(origin)) return { events: [], result: null };
        const memories = reviewAll(candidates, draft, { ...occasion, nowMs: draft.nowMs });
        const event: MemoryEvent = { type: 'memories_extracted', data: { origin, by, memories } };
        return { events: [event], result: memories };
      }),
    );
    const nowMs = yield* Clock.currentTimeMillis;
    return result?.flatMap(({ id }) => state.byId.get(id) ?? []).map((each) => memoryOf(each, text, nowMs)) ?? null;
  });

/** Asks the model, or else the rules, what is worth keeping, and records what review makes of that. */
export const extractFrom = ({ prompts, checks, project, origin, scope, background }: Reading): Program<Extracted> =>
  Effect.gen(function* () {
    if (!(yield* isLearning)) return skip('disabled');
    if (prompts.length === 0) return skip('no_text');
    if (prompts.some(optsOut)) return skip('opted_out');
    const secrets = yield* Secrets;
    const sources = [
      ...prompts.map((text) => ({ role: 'user', text: ownWordsOf(redact(text, secrets)) }) as const),
      ...checks.map((text) => ({ role: 'check', text }) as const),
    ].map((source, at): LearningSource => ({ id: `S${at + 1}`, ...source }));

    const [byRule, mayAsk] = [candidatesByRule(sources), isWorthAsking(sources)];
    if (!mayAsk && byRule.length === 0) return { memories: [], by: 'rules', skipped: null };
    if (origin !== null && (yield* readCollection(MEMORIES)).state.extracted.has(origin)) return skip('seen');
    const question = { purpose: 'memory', prompt: extractionPrompt(sources), answer: MemoryCandidates, background };
    const answer = mayAsk ? (yield* ask(question)).answer : null;
    const [by, candidates] = answer ? (['model', answer.memories] as const) : (['rules', byRule] as const);
    // A model's empty answer is recorded, so that it is not paid for twice.
    if (candidates.length === 0 && !(answer && origin)) return { memories: [], by, skipped: null };

    const memories = yield* recordReviewed(candidates, { sources, secrets, project, scope }, by, origin);
    return memories ? { memories, by, skipped: null } : skip('seen');
  });

const MOST_CHECKS = 10;

/** Reads a turn once, for the project that it ran in. */
export function extractFromTurn(turn: Traced): Program<Extracted> {
  const { id, opening, observations } = turn;
  // Assay wrote the prompts of its own runs.
  if (opening.agent === 'assay') return Effect.succeed(skip('no_text'));
  const checks = ofType(observations, 'tool_finished')
    .flatMap(({ acts }) => acts)
    .flatMap((act) =>
      act.kind === 'verified' && act.command.text ? [`The check \`${act.command.text}\`: ${act.outcome}.`] : [],
    );
  return extractFrom({
    prompts: wholePrompts(turn),
    checks: [...new Set(checks)].slice(-MOST_CHECKS),
    project: opening.project,
    origin: turnOrigin(id),
    background: opening.agent,
  });
}
