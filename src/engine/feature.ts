import * as Context from 'effect/Context';
import * as Effect from 'effect/Effect';
import type { FileSchema } from '../core/json-schemas.ts';
import type { StreamKind } from '../core/ledger/kind.ts';
import type { Validation } from '../core/spec/contract.ts';
import type { WorkSpec } from '../core/spec/work-spec.ts';
import { type StreamName, WORK_STREAMS } from '../core/streams.ts';
import type { Work } from '../core/work/state.ts';
import type { Adviser, PassAdvice } from './advice.ts';
import type { Check } from './doctor/check.ts';
import type { Session } from './ledger/session.ts';
import type { Prunable } from './operations/work/prune.ts';
import type { Program } from './program.ts';

/** What a work would make of its base. */
export interface Landing {
  /** The tree of the base, and the one that would follow it. */
  readonly base: string;
  readonly candidate: string;
  readonly inherited: ReadonlyArray<Validation>;
}

/** Ledgers that belong to the user, and lie outside every project. */
export interface UserStreams {
  readonly kinds: ReadonlyArray<StreamKind>;
  /** Those that have begun. */
  readonly list: Program<ReadonlyArray<StreamName>>;
  /** Runs a program with these ledgers in place of the project's. */
  readonly within: <A>(program: Program<A>) => Program<A>;
}

/** All the ways in which a feature takes part in the engine, which knows none of them by name. */
export interface Feature {
  /** Its kinds of ledger in the project's store. */
  readonly streams?: ReadonlyArray<StreamKind>;
  readonly userStreams?: UserStreams;
  readonly schemas?: ReadonlyArray<FileSchema>;
  readonly doctor?: ReadonlyArray<Check>;
  /** What it knows that bears on a work. An adviser asks no model and records nothing. */
  readonly advisers?: ReadonlyArray<Adviser>;
  /** For a pass that is really taken, in place of `advisers`. It may do both. */
  readonly advisePass?: (work: Work) => Program<PassAdvice>;
  /** Puts back what an amendment must not take from a work's spec. */
  readonly amend?: (spec: WorkSpec) => Program<WorkSpec>;
  /** Checks of other works, which the tree that lands must pass too. */
  readonly inheritedChecks?: (work: Work) => Program<ReadonlyArray<Validation>>;
  /** Fails to refuse the landing. */
  readonly beforeLanding?: (session: Session, landing: Landing) => Program<void>;
  /** Whether it tells the operator how this work's run ended, so that the engine need not. */
  readonly notifiesFor?: (work: Work) => Program<boolean>;
  /** What it keeps on disk for a work. */
  readonly prunable?: (work: Work) => Program<ReadonlyArray<Prunable>>;
}

/** An effect, so that a command which asks nothing of the features need not load them. */
export class Features extends Context.Tag('assay/Features')<Features, Effect.Effect<ReadonlyArray<Feature>>>() {}

/** One part of each feature that has it, in the entry point's order. */
export const fromFeatures = <Part extends keyof Feature>(
  part: Part,
): Effect.Effect<ReadonlyArray<NonNullable<Feature[Part]>>, never, Features> =>
  Effect.map(Effect.flatten(Features), (features) =>
    features.map((feature) => feature[part]).filter((each): each is NonNullable<Feature[Part]> => each !== undefined),
  );

/** Every kind of stream. The `ledger` and `schema` commands, `schemas/` and the frozen ledgers' test go by this list. */
export const streamKindsOf = (features: ReadonlyArray<Feature>): ReadonlyArray<StreamKind> => [
  WORK_STREAMS,
  ...features.flatMap(({ streams = [], userStreams }) => [...streams, ...(userStreams?.kinds ?? [])]),
];

export const streamKinds: Effect.Effect<ReadonlyArray<StreamKind>, never, Features> = Effect.map(
  Effect.flatten(Features),
  streamKindsOf,
);
