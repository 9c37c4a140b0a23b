import * as Either from 'effect/Either';
import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import { type CommandOf, type CommandRules, record } from '../../../../core/ledger/decider.ts';
import { defineStream, type EventOf, repeatedActs, v1 } from '../../../../core/ledger/format.ts';
import { Count, Hash } from '../../../../core/primitives.ts';
import { plural } from '../../../../core/text.ts';
import { type Collection, type Deciding, deciderOf, SOLE_STREAM, type Texts } from '../collection.ts';
import type { Erasure } from '../memory/erasure.ts';
import { textsOfSkill } from '../skill/decide.ts';
import { ReviewedOffer } from './proposal.ts';

const Text = Schema.String;

/** A call is a number, from 1. A job is named by its origin: the work or the turn that it learns from. */
export const LEARNING_EVENTS = {
  /** Before a call of the model. `day` is a date in UTC. */
  learning_reserved: v1({ call: Count, day: Text, purpose: Text, tokens: Count }),
  /** What the call really used, which replaces what was reserved. */
  learning_settled: v1({ call: Count, tokens: Count }),
  /** A proposal has passed review and is yet to be published. */
  learning_drafted: v1({ origin: Text, proposal: Hash }),
  learning_finished: v1({
    origin: Text,
    /** `known`: the skills already hold it. */
    outcome: Schema.Literal('proposed', 'known', 'refused', 'nothing'),
    skill: Schema.NullOr(Text),
  }),
} as const;

export type LearningEvent = EventOf<typeof LEARNING_EVENTS>;
export type Finish = (typeof LEARNING_EVENTS)['learning_finished']['data']['Type'];

interface Charge {
  readonly day: string;
  readonly tokens: number;
  readonly settled: boolean;
}

export interface Learning {
  readonly charges: ReadonlyMap<number, Charge>;
  /** The hashes of the proposals that wait, by origin. */
  readonly drafted: ReadonlyMap<string, string>;
  readonly finished: ReadonlyMap<string, Finish>;
}

function evolveAll(before: Learning, events: ReadonlyArray<LearningEvent>): Learning {
  const [charges, drafted, finished] = [new Map(before.charges), new Map(before.drafted), new Map(before.finished)];
  for (const { type, data } of events) {
    if (type === 'learning_reserved') charges.set(data.call, { day: data.day, tokens: data.tokens, settled: false });
    else if (type === 'learning_drafted') drafted.set(data.origin, data.proposal);
    else if (type === 'learning_settled') {
      const reserved = charges.get(data.call);
      if (reserved) charges.set(data.call, { ...reserved, tokens: data.tokens, settled: true });
    } else {
      drafted.delete(data.origin);
      finished.set(data.origin, data);
    }
  }
  return { charges, drafted, finished };
}

const LEARNING_STREAM = defineStream(LEARNING_EVENTS, {
  name: 'learning',
  folder: 'learning',
  opens: ({ type }) => (type === 'learning_settled' ? null : SOLE_STREAM),
  narrate: {
    learning_reserved: (data) => `Call ${data.call} (${data.purpose}) reserves ${plural(data.tokens, 'token')}.`,
    learning_settled: (data) => `Call ${data.call} used ${plural(data.tokens, 'token')}.`,
    learning_drafted: (data) => `A skill is drafted from ${data.origin}.`,
    learning_finished: (data) => `${data.origin}: ${data.outcome}${data.skill ? ` ${data.skill}` : ''}.`,
  },
  // A draft whose text is lost is made again.
  violations: repeatedActs(({ type, data }) =>
    type === 'learning_drafted' ? null : `${type} of ${'call' in data ? `call ${data.call}` : data.origin}`,
  ),
});

/** Codex's own instructions and tools, which go with every prompt, and room for reasoning and an answer. */
const OVERHEAD_TOKENS = 12_000;
const BYTES_PER_TOKEN = 3;

export interface Budget {
  /** A date in UTC. */
  readonly day: string;
  readonly limit: number;
  /** What calls reported. */
  readonly used: number;
  /** Held for calls that still run, or that never reported. */
  readonly reserved: number;
  readonly remaining: number;
  readonly calls: number;
}

export const estimateTokens = (prompt: string): number =>
  OVERHEAD_TOKENS + Math.ceil(new TextEncoder().encode(prompt).length / BYTES_PER_TOKEN);

export function budgetOf({ charges }: Pick<Learning, 'charges'>, limit: number, nowMs: number): Budget {
  const day = new Date(nowMs).toISOString().slice(0, 10);
  const today = [...charges.values()].filter((charge) => charge.day === day);
  const total = (settled: boolean): number =>
    today.reduce((sum, charge) => sum + (charge.settled === settled ? charge.tokens : 0), 0);
  const [used, reserved] = [total(true), total(false)];
  return { day, limit, used, reserved, remaining: Math.max(0, limit - used - reserved), calls: today.length };
}

const decodeProposal = Schema.decodeUnknownOption(Schema.parseJson(ReviewedOffer));

export const proposalAt = (hash: string, text: Texts): ReviewedOffer | null =>
  Option.getOrNull(decodeProposal(text(hash)));

const RULES = {
  reserve: ({ state, nowMs }, { purpose, tokens, limit }: { purpose: string; tokens: number; limit: number }) => {
    const [call, { day, remaining }] = [state.charges.size + 1, budgetOf(state, limit, nowMs)];
    return record(tokens <= remaining && { type: 'learning_reserved', data: { call, day, purpose, tokens } });
  },
  /** What the call really used replaces what was reserved. The ledger may have been wiped during the call. */
  settle: ({ state }, { call, tokens }: { call: number; tokens: number }) =>
    record(state.charges.get(call)?.settled === false && { type: 'learning_settled', data: { call, tokens } }),
  draft: ({ keep }, { origin, proposal }: { origin: string; proposal: ReviewedOffer }) =>
    record({ type: 'learning_drafted', data: { origin, proposal: keep(JSON.stringify(proposal)) } }),
  finish: (_, { origin, outcome, skill }: Finish) =>
    record({ type: 'learning_finished', data: { origin, outcome, skill } }),
  /** A killed job's proposal that holds a deleted memory's words would be published by the next worker. */
  scrub: ({ state, text }, { erasure: { isSaidBy, reaches } }: { erasure: Erasure }) =>
    Either.right(
      [...state.drafted].flatMap(([origin, hash]) => {
        const proposal = proposalAt(hash, text);
        const goes =
          proposal &&
          reaches(proposal.project) &&
          textsOfSkill({ ...proposal.draft, citations: proposal.citations }).some(isSaidBy);
        return goes ? { type: 'learning_finished', data: { origin, outcome: 'refused', skill: null } } : [];
      }),
    ),
} satisfies CommandRules<Deciding<Learning>, LearningEvent>;

const NOTHING_YET: Learning = { charges: new Map(), drafted: new Map(), finished: new Map() };

/** What the model has cost, and what has been learned from. */
export const LEARNING: Collection<Learning, CommandOf<typeof RULES>, LearningEvent> = {
  kind: LEARNING_STREAM,
  decider: deciderOf(NOTHING_YET, evolveAll, RULES),
  textsOf: ({ drafted }) => [...drafted.values()],
};
