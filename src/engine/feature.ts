import * as Context from 'effect/Context';
import * as Effect from 'effect/Effect';
import type { StreamKind } from '../core/ledger/format.ts';
import type { WorkId } from '../core/primitives.ts';
import type { Role, Validation, WorkSpec } from '../core/spec/work-spec.ts';
import type { FileSchema } from '../core/streams/json-schemas.ts';
import { type StreamName, WORK_STREAMS } from '../core/streams/names.ts';
import type { Advice } from '../core/work/records.ts';
import type { Work } from '../core/work/state.ts';
import type { DoctorCheck } from './diagnosis.ts';
import type { Session } from './ledger/session.ts';
import { collect, type Program } from './program.ts';
import { note } from './progress.ts';

export type Audience = 'executor' | 'reviewer' | 'operator';

export type Adviser = (work: Work, audience: Audience) => Program<ReadonlyArray<Advice>>;

export interface PassAdvice {
  readonly advice: ReadonlyArray<Advice>;
  /** A text in it that belongs to the user, and stays out of the project's record. */
  readonly unrecorded?: string;
  /** To run once the executor has had it. It never fails. */
  readonly noteGiven: Program<void>;
}

/** What a work would make of its base. */
export interface Landing {
  /** The tree of the base, and the one that would follow it. */
  readonly base: string;
  readonly candidate: string;
  readonly inherited: ReadonlyArray<Validation>;
}

export type Removal =
  | { readonly because: string }
  | {
      /** What no commit holds and Setup did not make. It is moved out first. */
      readonly saved: ReadonlyArray<string>;
      /** Gives the folder to which that was moved. */
      readonly remove: Program<string | null>;
    };

export interface PruneItem {
  readonly kind: 'clean_room' | 'cache' | 'worktree' | 'branch' | 'scout_files' | 'artifact';
  /** A path, a branch or a hash. */
  readonly name: string;
  readonly work: string | null;
}

export type Prunable = PruneItem & (Removal | { readonly remove: Program<void> });

/** Ledgers that belong to the user, and lie outside every project. */
export interface UserStreams {
  readonly kinds: ReadonlyArray<StreamKind>;
  /** Those that have begun. */
  readonly list: Program<ReadonlyArray<StreamName>>;
  /** Runs a program with these ledgers in place of the project's. */
  readonly within: <A>(program: Program<A>) => Program<A>;
}

/** The latest rows, as JSON, and how many there are in all. */
export interface FeatureTable {
  readonly rows: ReadonlyArray<object>;
  readonly total: number;
}

/** All the ways in which a feature takes part in the engine, which knows none of them by name. */
export interface FeaturePorts {
  /** Its kinds of ledger in the project's store. */
  readonly streams?: ReadonlyArray<StreamKind>;
  readonly userStreams?: UserStreams;
  readonly schemas?: ReadonlyArray<FileSchema>;
  readonly doctor?: ReadonlyArray<DoctorCheck>;
  /** What it knows that bears on a work. An adviser asks no model and records nothing. */
  readonly advisers?: ReadonlyArray<Adviser>;
  /** For a pass that is really taken, in place of `advisers`. It may do both. */
  readonly advisePass?: (work: Work) => Program<PassAdvice>;
  /** Puts back what an amendment must not take from a work's spec. */
  readonly amend?: (spec: WorkSpec) => Program<WorkSpec>;
  /** Checks of other works, which the tree that lands must pass too. */
  readonly inheritedChecks?: (work: Work) => Program<ReadonlyArray<Validation>>;
  /** The merged works that a work is made of, in order. Each lands as a commit of its own. */
  readonly partsOf?: (work: Work) => Program<ReadonlyArray<WorkId>>;
  /** Fails to refuse the landing. */
  readonly beforeLanding?: (session: Session, landing: Landing) => Program<void>;
  /** Whether it tells the operator how this work's run ended, so that the engine need not. */
  readonly notifiesFor?: (work: Work) => Program<boolean>;
  /** What it keeps on disk for a work. */
  readonly prunable?: (work: Work) => Program<ReadonlyArray<Prunable>>;
  /** Rows for the dashboard's pages, by the page's name. */
  readonly tables?: Readonly<Record<string, (limit: number) => Program<FeatureTable>>>;
}

/** Stands for the features in a program's type. It is opaque, so that the ports stay out of the package's types. */
export interface Features {
  readonly _tag: 'assay/Features';
}

/** An effect, so that a command which asks nothing of the features need not load them. */
export const Features = Context.GenericTag<Features, Effect.Effect<ReadonlyArray<FeaturePorts>>>('assay/Features');

/** One part of each feature that has it, in the entry point's order. */
export const fromFeatures = <Part extends keyof FeaturePorts>(
  part: Part,
): Effect.Effect<ReadonlyArray<NonNullable<FeaturePorts[Part]>>, never, Features> =>
  Effect.map(Effect.flatten(Features), (features) =>
    features
      .map((feature) => feature[part])
      .filter((each): each is NonNullable<FeaturePorts[Part]> => each !== undefined),
  );

/** Every kind of stream. The `ledger` and `schema` commands, `schemas/` and the frozen ledgers' test go by this list. */
export const streamKindsOf = (features: ReadonlyArray<FeaturePorts>): ReadonlyArray<StreamKind> => [
  WORK_STREAMS,
  ...features.flatMap(({ streams = [], userStreams }) => [...streams, ...(userStreams?.kinds ?? [])]),
];

export const streamKinds: Effect.Effect<ReadonlyArray<StreamKind>, never, Features> = Effect.map(
  Effect.flatten(Features),
  streamKindsOf,
);

const plainly = (advice: ReadonlyArray<Advice>): PassAdvice => ({ advice, noteGiven: Effect.void });

/** Advice that cannot be had is no reason to stop. */
const orElse = <A>(none: A, advice: Program<A>): Program<A> =>
  Effect.catchAll(advice, ({ message }) => Effect.as(note(`Some advice is left out: ${message}`), none));

const gather = ({ advisers = [] }: FeaturePorts, work: Work, audience: Audience): Program<ReadonlyArray<Advice>> =>
  collect(advisers, (adviser) => orElse([], adviser(work, audience)));

/** What is known that bears on a work. It asks no model and records nothing. */
export const adviceFor: Adviser = (work, audience) =>
  Effect.flatMap(Effect.flatten(Features), (features) => collect(features, (each) => gather(each, work, audience)));

/** The executor's advice for a real pass. */
export const adviceForPass = (work: Work): Program<PassAdvice> =>
  Effect.gen(function* () {
    const parts = yield* Effect.forEach(yield* Effect.flatten(Features), (feature) =>
      feature.advisePass
        ? orElse(plainly([]), feature.advisePass(work))
        : Effect.map(gather(feature, work, 'executor'), plainly),
    );
    return {
      advice: parts.flatMap(({ advice }) => advice),
      unrecorded: parts.find(({ unrecorded }) => unrecorded)?.unrecorded,
      noteGiven: Effect.forEach(parts, ({ noteGiven }) => noteGiven, { discard: true }),
    };
  });

/** Gives the prompt to send, in place of the built-in `text`. */
export type PromptRewriter = (prompt: { readonly role: Role; readonly work: Work; readonly text: string }) => string;

/** An embedder's say in what agents are told. By default the built-in text goes as it is. */
export class Prompts extends Context.Reference<Prompts>()('assay/Prompts', {
  defaultValue:
    (): PromptRewriter =>
    ({ text }) =>
      text,
}) {}
