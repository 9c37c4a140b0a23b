import * as Context from 'effect/Context';
import type * as Effect from 'effect/Effect';
import type { AssayError } from '../core/errors.ts';
import type { WorkId } from '../core/primitives.ts';
import type { Access } from '../core/sandbox/policy.ts';
import type { AgentProfile, AgentRole } from '../core/spec/config.ts';
import type { AgentFailure, Usage } from '../core/work/records.ts';

/** Which agent plays which part, and where. */
export interface AgentChoice {
  readonly name: string;
  /** `[agents.NAME]`, if the configuration has it. */
  readonly profile: AgentProfile | null;
  /** An executor or an examiner may write in `cwd`. No other role may. */
  readonly role: AgentRole;
  readonly cwd: string;
  /** What it may reach beyond the defaults, and whether Assay confines it. The default is no grant. */
  readonly access?: Access;
}

/** One turn, in a fresh thread. */
export interface AgentRequest extends AgentChoice {
  /** Empty where advice is asked outside any work. */
  readonly workId: WorkId;
  /** Set for a feature of a campaign. */
  readonly featureId?: string;
  readonly prompt: string;
  /** The JSON Schema of the answer, or `null` for free text. */
  readonly answerSchema: object | null;
  /** The top of the repository around `cwd`, all of which the agent may read. The default is `cwd`. */
  readonly top?: string;
  /** The IDs that a review must cover. */
  readonly obligations: ReadonlyArray<string>;
  /** A folder outside the checkout that is this turn's alone. The adapter may put its own files there. */
  readonly exchange: string;
  readonly model: string | null;
  readonly reasoningEffort: string | null;
  readonly network: boolean;
  readonly idleMs: number;
  readonly timeoutMs: number | null;
  /** One short line for each thing that the agent starts to do. */
  readonly onActivity: (activity: string) => Effect.Effect<void>;
}

export interface AgentTurn {
  /**
   * The final answer as given, which the engine decodes. From an executor, `null` claims completion, so an agent that
   * was held to the schema and said nothing gives the empty string.
   */
  readonly answer: string | null;
  readonly failure: AgentFailure | null;
  readonly usage: Usage;
  readonly log: string;
}

export interface AgentService {
  /** Fails with `agent_unavailable` if the agent is unknown, absent, logged out or unfit for the role. Calls no model. */
  readonly check: (choice: AgentChoice) => Effect.Effect<void, AssayError>;
  /** What goes wrong with the agent is data in the turn. Only Assay's own trouble fails the effect. */
  readonly run: (request: AgentRequest) => Effect.Effect<AgentTurn, AssayError>;
}

export class Agent extends Context.Tag('assay/Agent')<Agent, AgentService>() {}
