import type { ToolOutcome } from '../../../../core/shell/tool-call.ts';
import { plural } from '../../../../core/text.ts';
import type { ENVELOPE, StoredObservation } from './schema.ts';

export const OBSERVATION_VERSION = 1;

/** One thing that a hook saw. Traces are folded from these. */
export type Observation = typeof StoredObservation.Type;

export type ObservationOf<Type extends Observation['type']> = Extract<Observation, { readonly type: Type }>;

/** An observation without what all of them have. */
export type ObservationBody<Each = Observation> = Each extends unknown ? Omit<Each, keyof typeof ENVELOPE> : never;

export type Excerpt = Observation['cwd'];
export type CallRecord = ObservationOf<'tool_requested'>['call'];
export type WorkflowViolation = ObservationOf<'turn_audited'>['violations'][number];
/** Something outside the trace that a span is about, such as a work. */
export type Link = ObservationOf<'context_injected'>['links'][number];
/** What was made of injected context. */
export type Rating = NonNullable<ObservationOf<'context_injected'>['ratings']>[number];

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

/** `strategy` is the skills, learned or seed. */
export const RATING_TARGETS = ['all', 'strategy', 'memory', 'seed', 'recipe'] as const;
export type RatingTarget = (typeof RATING_TARGETS)[number];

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
