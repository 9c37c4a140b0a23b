import * as Effect from 'effect/Effect';
import { failure } from '../../../core/errors.ts';
import { redact } from '../../../core/redact.ts';
import type { HookAgent } from '../../../core/shell/tool-call.ts';
import { plural } from '../../../core/text.ts';
import { secretsFor } from '../../../engine/privacy/mask.ts';
import type { Program } from '../../../engine/program.ts';
import { Secrets } from '../../../engine/secrets.ts';
import { ofType, type Traced, wholePrompts } from '../../sessions/index.ts';
import { turnOrigin } from '../model/collection.ts';
import { type ExtractCommand, MEMORIES } from '../model/memory/decide.ts';
import { type Memory, type MemoryScope, memoryOf } from '../model/memory/ledger.ts';
import { extractionPrompt, isWorthAsking, MemoryCandidates } from '../model/memory/review.ts';
import { candidatesByRule, ownWordsOf } from '../model/memory/rules.ts';
import { MEMORY_LIMITS } from '../model/memory/statements.ts';
import { type LearningSource, optsOut } from '../model/sources.ts';
import { ask } from './ask.ts';
import { change, isLearning, readCollection } from './collection.ts';
import { projectFor } from './memories.ts';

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
const recordReviewed = (command: ExtractCommand): Program<ReadonlyArray<Memory> | null> =>
  Effect.map(change(MEMORIES, { kind: 'extract', ...command }), ({ state, text, nowMs, added: [event] }) =>
    event?.type === 'memories_extracted'
      ? event.data.memories.flatMap(({ id }) => state.byId.get(id) ?? []).map((each) => memoryOf(each, text, nowMs))
      : null,
  );

/** Asks the model, or else the rules, what is worth keeping, and records what review makes of that. */
const extractFrom = ({ prompts, checks, project, origin, scope, background }: Reading): Program<Extracted> =>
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

    const memories = yield* recordReviewed({
      candidates,
      extraction: { sources, secrets, project, scope },
      by,
      origin,
    });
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

/** Reads a text as if the user had typed it to an agent: what is lasting in it is extracted and reviewed. */
export const ingestMemories = (text: string, { scope }: { readonly scope?: MemoryScope } = {}): Program<Extracted> =>
  Effect.gen(function* () {
    if (text.length > MEMORY_LIMITS.ingestChars) {
      const message = `The text is longer than ${plural(MEMORY_LIMITS.ingestChars, 'character')}.`;
      return yield* failure('limit_exceeded', message, 'Give it in parts, or use `assay memory import`.');
    }
    return yield* extractFrom({ prompts: [text], checks: [], project: yield* projectFor(scope), origin: null, scope });
  });

/** What an agent offers. It is at best a fact in quarantine, whatever it says of the user. */
export const suggestMemory = (text: string): Program<{ readonly memories: ReadonlyArray<Memory> }> =>
  Effect.gen(function* () {
    if (!(yield* isLearning)) return { memories: [] };
    const [project, secrets] = [yield* projectFor(undefined), yield* secretsFor(null)];
    const quotes = [{ source: 'S1', quote: text }];
    const candidate = { text, kind: 'fact', scope: 'project', confidence: 1, expires_in_days: null, quotes } as const;
    const extraction = { sources: [{ id: 'S1', role: 'assistant', text }], secrets, project } as const;
    return {
      memories: (yield* recordReviewed({ candidates: [candidate], extraction, by: 'model', origin: null })) ?? [],
    };
  });
