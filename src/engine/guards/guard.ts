import type { Mutation, Witness } from '../../core/guards/proof.ts';
import type { Concern, Exemptions, WatchedChange } from '../../core/guards/verdict.ts';
import type { TreeId } from '../../core/primitives.ts';
import type { Validation } from '../../core/spec/work-spec.ts';
import type { Change } from '../../core/tree.ts';
import type { Point, Purpose, ValidationResult } from '../../core/work/records.ts';
import type { Work } from '../../core/work/state.ts';
import type { CheckResult } from '../checks/run-checks.ts';
import type { Privacy } from '../privacy/carry.ts';
import type { Program } from '../program.ts';

export interface GuardContext {
  readonly work: Work;
  readonly base: Point;
  readonly candidate: Point;
  /** What `WORKFLOW.md` lists after the guard's name. */
  readonly globs: ReadonlyArray<string>;
  /** All that differs from the base. These paths are relative to the top of the repository. */
  readonly changes: ReadonlyArray<Change>;
  /** The paths that the executor changed, and not the operator. */
  readonly touched: ReadonlyArray<string>;
  /** A changed path as concerns, globs and `touched` give it: relative to the project root. */
  readonly inProject: (path: string) => string;
  readonly exemptions: Exemptions;
  /** The operator's private files and secrets, as they were when the run began. */
  readonly privacy: Privacy;
  /** Runs validations on any tree, and records the results. */
  readonly validate: (request: {
    readonly purpose: Purpose;
    readonly tree: TreeId;
    readonly validations: ReadonlyArray<Validation>;
    readonly fresh?: boolean;
  }) => Program<ReadonlyArray<ValidationResult>>;
  /** Runs validations in a clean room, on a tree that is meant to be faulty, and records nothing. */
  readonly tryOut: (tree: TreeId, validations: ReadonlyArray<Validation>) => Program<ReadonlyArray<CheckResult>>;
}

export interface GuardReport {
  /** The guard fails, needs approval or passes according to how they stand. */
  readonly concerns: ReadonlyArray<Concern>;
  /** Paths, beside those of the concerns, whose change ends an approval. */
  readonly boundTo?: ReadonlyArray<string>;
  readonly watched?: ReadonlyArray<WatchedChange>;
  readonly soundTree?: TreeId;
  readonly witnesses?: ReadonlyArray<Witness>;
  readonly mutants?: Mutation;
  /** Sentences for the reviewer, on what is no concern. */
  readonly remarks?: ReadonlyArray<string>;
}

/** Judges what a candidate changes. It is switched on by its name under `## Guard Modules`. */
export interface Guard {
  readonly name: string;
  readonly check: (context: GuardContext) => Program<GuardReport>;
}
