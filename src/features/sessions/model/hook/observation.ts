import type { HookAgent, ToolCall, ToolOutcome } from '../../../../core/shell/tool-call.ts';
import { plural } from '../../../../core/text.ts';

export const OBSERVATION_VERSION = 1;

/** What is kept of a text. `text` is redacted and may be cut; it is absent where the privacy settings forbid it. */
export interface Excerpt {
  /** Keyed, so that equal texts can be matched and short ones cannot be guessed. */
  readonly hash: string;
  readonly chars: number;
  readonly text?: string;
}

/** What a check judges, and whether it judges all of that. It holds none of the user's text. */
export interface CheckScope {
  readonly judges: 'tests' | 'types' | 'style' | 'build';
  readonly whole: boolean;
}

/** What a tool call meant for the workflow. It is worked out before redaction, so strict privacy loses no verdict. */
export type ToolEffect<Text = Excerpt> =
  | { readonly kind: 'inspected' }
  | {
      readonly kind: 'changed';
      /** `null` if the command does not name what it changes. */
      readonly path: Text | null;
      /** False for a new file, and for what a formatter or generator does. */
      readonly needs_inspection: boolean;
      /** False for prose, which no check would judge. */
      readonly needs_check: boolean;
    }
  | { readonly kind: 'verified'; readonly command: Text; readonly outcome: ToolOutcome; readonly reach?: CheckScope };

export const VIOLATION_CODES = [
  'changed_without_verification',
  'changed_without_inspection',
  'claimed_success_after_failure',
] as const;
export type ViolationCode = (typeof VIOLATION_CODES)[number];

/** A violation of the workflow. */
export interface WorkflowViolation {
  readonly code: ViolationCode;
  readonly message: string;
  /** The IDs of the observations that show it. */
  readonly evidence: ReadonlyArray<string>;
}

export interface CallRecord {
  /** The agent's `tool_use_id`. */
  readonly id: string | null;
  readonly tool: string;
  readonly kind: ToolCall['kind'];
  /** The command, or the paths, one to a line. */
  readonly subject: Excerpt | null;
}

/** Something outside the trace that a span is about, such as a work. */
export interface Link {
  readonly kind: string;
  readonly id: string;
}

/** `strategy` is the skills, learned or seed. */
export const RATING_TARGETS = ['all', 'strategy', 'memory', 'seed', 'recipe'] as const;
export type RatingTarget = (typeof RATING_TARGETS)[number];

/** What was made of injected context. */
export interface Rating {
  readonly outcome: 'positive' | 'negative';
  readonly target: RatingTarget;
  /** The turn whose prompt said so, the work that was merged, or the injection itself if it was rated by hand. */
  readonly origin: string;
}

export type ObservationBody =
  | { readonly type: 'session_started'; readonly source: string; readonly model: string | null }
  /** `inspected`: the session had read something before this turn. */
  | { readonly type: 'prompt_submitted'; readonly prompt: Excerpt; readonly inspected: boolean }
  | {
      readonly type: 'context_injected';
      readonly purpose: string;
      readonly context: Excerpt;
      readonly links: ReadonlyArray<Link>;
      /** Added afterwards. */
      readonly ratings?: ReadonlyArray<Rating>;
    }
  | { readonly type: 'tool_requested'; readonly call: CallRecord }
  | { readonly type: 'tool_denied'; readonly call: CallRecord; readonly rule: string }
  | {
      readonly type: 'tool_finished';
      readonly call: CallRecord;
      readonly outcome: ToolOutcome;
      readonly exit_code: number | null;
      readonly output: Excerpt;
      readonly acts: ReadonlyArray<ToolEffect>;
    }
  /** At each Stop. A turn whose Stop was blocked goes on, and is audited again. */
  | {
      readonly type: 'turn_audited';
      readonly answer: Excerpt;
      readonly claims_success: boolean;
      readonly violations: ReadonlyArray<WorkflowViolation>;
    }
  /** The agent was told. `prompt`: at the start of this turn, about the turn before. */
  | {
      readonly type: 'violations_raised';
      readonly via: 'stop' | 'prompt';
      readonly violations: ReadonlyArray<WorkflowViolation>;
    }
  /** What this turn's prompt says of the turn before. */
  | { readonly type: 'feedback_given'; readonly sentiment: 'positive' | 'negative' }
  | { readonly type: 'turn_failed'; readonly reason: string }
  | { readonly type: 'session_ended'; readonly reason: string };

export interface ObservationEnvelope {
  readonly v: typeof OBSERVATION_VERSION;
  /** Unique, and sorts by time. */
  readonly id: string;
  readonly at: string;
  /** `assay` for what a run gave to its executor, whose hooks record nothing. */
  readonly agent: HookAgent | 'assay';
  readonly session_id: string;
  /** `null` between turns, and from an agent that does not say. */
  readonly turn_id: string | null;
  /** The repository's key, as under `projects/`. `null` outside a repository. */
  readonly project: string | null;
  readonly cwd: Excerpt;
  /** The redacted payload, if `raw_payloads` is on. */
  readonly raw?: unknown;
}

/** One thing that a hook saw. Traces are folded from these. */
export type Observation = ObservationEnvelope & ObservationBody;

export type ObservationOf<Type extends ObservationBody['type']> = Extract<Observation, { readonly type: Type }>;

const digits = (count: number, width: number): string => Math.floor(count).toString(36).padStart(width, '0');

/** `count` orders those of one millisecond, and `chance`, from 0 to 1, sets processes apart. */
export const observationId = (nowMs: number, count: number, chance: number): string =>
  digits(nowMs, 9) + digits(count, 3) + digits(chance * 36 ** 6, 6);

/** The `purpose` of the observation that records an injection. */
export const RUNTIME_SKILL = 'runtime_skill';

/** In the order in which an agent reads them. A `skill` is a learned one. */
export const BASIS_KINDS = ['memory', 'skill', 'seed', 'recipe'] as const;
export type BasisKind = (typeof BASIS_KINDS)[number];

const NOUNS: Readonly<Record<BasisKind, readonly [string, string?]>> = {
  memory: ['memory', 'memories'],
  skill: ['learned skill'],
  seed: ['seed skill'],
  recipe: ['recipe'],
};

/** Such as `2 memories, 1 recipe`. */
export const describeBasis = (links: ReadonlyArray<Link>): string =>
  BASIS_KINDS.flatMap((kind) => {
    const { length } = links.filter((link) => link.kind === kind);
    return length ? [plural(length, ...NOUNS[kind])] : [];
  }).join(', ');

/** It keeps no text, whatever the privacy settings allow, so that a deleted memory leaves nothing in a trace. */
export const injectionRecord = (links: ReadonlyArray<Link>, { hash, chars }: Excerpt): ObservationBody => ({
  type: 'context_injected',
  purpose: RUNTIME_SKILL,
  context: { hash, chars },
  links,
});
