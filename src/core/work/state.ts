import { fingerprint } from '../digest.ts';
import { type Unwitnessed, unwitnessedId } from '../guards/proof.ts';
import type { Approval, Declaration, GuardVerdict } from '../guards/verdict.ts';
import { CI_FOLDERS } from '../places.ts';
import type { TreeId, WorkId } from '../primitives.ts';
import { type Obligation, obligationsOf, type WorkSpec } from '../spec/work-spec.ts';
import type { DataOf } from './events.ts';
import type { LeftOut } from './left-out.ts';
import {
  type Blocker,
  NO_USAGE,
  type Origin,
  type Point,
  type Purpose,
  type RunOptions,
  type Usage,
  type ValidationResult,
} from './records.ts';

export interface Finding extends Blocker {
  readonly source: 'reviewer' | 'operator' | Origin['source'];
  readonly origin?: Origin;
  /** The tree of which it was said. */
  readonly tree: TreeId | null;
  /** The pass that claimed to have dealt with it. Only a review settles it. */
  readonly answeredIn: number | null;
}

/** It waits for a pass. The reviewer's own findings wait through the failed review. */
export const isUnanswered = ({ source, answeredIn }: Finding): boolean => source !== 'reviewer' && answeredIn === null;

export interface Spent {
  readonly iterations: number;
  readonly failedReviews: number;
  readonly tokens: number;
  readonly timeMs: number;
}

export type StoredResult = ValidationResult & { readonly seq: number };

/** The fold of a work's events. It holds what deciding needs, and does not grow with the number of passes. */
export interface Work {
  readonly id: WorkId;
  readonly spec: WorkSpec;
  readonly baseBranch: string;
  readonly branch: string;
  readonly createdAt: string;
  readonly updatedAt: string;

  readonly base: Point | null;
  readonly checkout: DataOf<'checkout_prepared'> | null;
  readonly worktree: boolean;
  readonly candidate: Point | null;
  /** What has had the checkout, or must reach it, since its tree was last captured. */
  readonly uncaptured: 'executor' | 'base' | null;
  readonly operatorFiles: string | null;
  /** Paths that still hold conflicts from merging a newer base. */
  readonly conflicts: ReadonlyArray<string>;
  readonly leftOut: ReadonlyArray<LeftOut>;

  /** The commits between which the operator, and not the executor, changed the candidate. */
  readonly operatorEdits: ReadonlyArray<{ readonly from: string; readonly to: string; readonly byHand: boolean }>;
  /** Since the last pass, the operator has said that changes come from an agent which Assay did not start. */
  readonly byHand: boolean;

  readonly run: { readonly options: RunOptions; readonly reviewed: boolean } | null;
  readonly lastRun: (DataOf<'run_ended'> & { readonly options: RunOptions }) | null;

  readonly iterations: number;
  readonly usage: Usage;
  readonly timeMs: number;
  /** What counts against the limits. Reopening or amending a work, or a refused landing, starts it afresh. */
  readonly spent: Spent;
  readonly lastPass: DataOf<'pass_finished'> | null;
  /** The executor's standing claim. It ends when another pass starts or the task changes. */
  readonly claim: DataOf<'pass_finished'>['claim'] | null;
  readonly declarations: ReadonlyArray<Declaration>;
  readonly unwitnessed: ReadonlyArray<Unwitnessed>;
  /** `attempts` counts the failures of each kind since a turn last got through. */
  readonly setback: (DataOf<'agent_failed'> & { readonly attempts: Readonly<Record<string, number>> }) | null;
  /** The substance of recent candidates, and the passes since a new one. */
  readonly tried: ReadonlyArray<string>;
  readonly idlePasses: number;

  /** The latest result for each purpose and validation. */
  readonly results: ReadonlyArray<StoredResult>;
  readonly reusable: ReadonlyArray<StoredResult>;
  readonly guards: ReadonlyArray<GuardVerdict>;
  readonly approvals: ReadonlyArray<Approval>;
  readonly heldOut: ReadonlyArray<DataOf<'held_out_recorded'>>;
  /** The operator has asked for an examiner. No amendment takes that back. */
  readonly examRequested: boolean;
  /** It serves every pass until the work is amended. */
  readonly exam: DataOf<'exam_written'> | null;
  readonly examVerdicts: ReadonlyArray<DataOf<'exam_recorded'>>;
  readonly review: DataOf<'review_recorded'> | null;
  readonly ci: ReadonlyArray<DataOf<'ci_recorded'>>;
  readonly findings: ReadonlyArray<Finding>;
  /** The latest edit noticed in each snapshotted file. */
  readonly drift: ReadonlyArray<DataOf<'drift_noticed'>>;

  /** The address of its pull request. */
  readonly pull: string | null;
  readonly refusedLanding: DataOf<'landing_refused'> | null;
  readonly merging: DataOf<'merge_started'> | null;
  readonly merged: DataOf<'work_merged'> | null;
  readonly archived: DataOf<'work_archived'> | null;
  readonly abandoned: DataOf<'work_abandoned'> | null;
}

export const NOTHING_SPENT: Spent = { iterations: 0, failedReviews: 0, tokens: 0, timeMs: 0 };

/** The substance of a tree that differs from the base in notes at most. */
export const NO_SUBSTANCE: string = fingerprint([]);

export const newWork = ({ id, spec, base_branch, branch }: DataOf<'work_created'>, at: string): Work => ({
  id,
  spec,
  baseBranch: base_branch,
  branch,
  createdAt: at,
  updatedAt: at,
  base: null,
  checkout: null,
  worktree: false,
  candidate: null,
  uncaptured: null,
  operatorFiles: null,
  conflicts: [],
  leftOut: [],
  operatorEdits: [],
  byHand: false,
  run: null,
  lastRun: null,
  iterations: 0,
  usage: NO_USAGE,
  timeMs: 0,
  spent: NOTHING_SPENT,
  lastPass: null,
  claim: null,
  declarations: [],
  unwitnessed: [],
  setback: null,
  tried: [NO_SUBSTANCE],
  idlePasses: 0,
  results: [],
  reusable: [],
  guards: [],
  approvals: [],
  heldOut: [],
  examRequested: false,
  exam: null,
  examVerdicts: [],
  review: null,
  ci: [],
  findings: [],
  drift: [],
  pull: null,
  refusedLanding: null,
  merging: null,
  merged: null,
  archived: null,
  abandoned: null,
});

/** The two ends of a work that has been checked out. */
export function endsOf({ id, base, candidate }: Work): { readonly base: Point; readonly candidate: Point } {
  if (!base || !candidate) throw new RangeError(`${id} has not been checked out.`);
  return { base, candidate };
}

/** The standing results of validating one tree for one purpose. */
export const resultsOf = (work: Work, purpose: Purpose, tree: TreeId | undefined): ReadonlyArray<StoredResult> =>
  work.results.filter((result) => result.purpose === purpose && result.tree === tree);

/** The review of the candidate, unless the tree has moved on since. */
export const currentReview = (work: Work): Work['review'] =>
  work.review?.tree === work.candidate?.tree ? work.review : null;

/** That no test can show a change is only the executor's word, so the review must vouch for it. */
export const declaredObligations = ({ unwitnessed }: Work): ReadonlyArray<Obligation> =>
  unwitnessed.map(({ paths, reason }, at) => ({
    id: unwitnessedId(at),
    text: `The change to ${paths.join(', ')} needs no test: ${reason}`,
  }));

/** The IDs that a passing review must list as met. */
export const dueInReview = (work: Work): ReadonlyArray<string> =>
  [...obligationsOf(work.spec), ...declaredObligations(work)].map(({ id }) => id);

/** Where a forge's CI is defined, from the project's root. */
export const ciFoldersOf = ({ spec }: Work): ReadonlyArray<string> =>
  CI_FOLDERS.map((folder) => spec.directory.replace(/[^/]+\/?/g, '../') + folder);

/** Beside those that always are. An agent that answers for a pull request's CI must not be free to rewrite it. */
export const protectedPathsOf = (work: Work): ReadonlyArray<string> => [
  ...work.spec.workflow.protected_paths,
  ...((work.spec.wants_pull || work.pull) && !work.spec.gated ? ciFoldersOf(work) : []),
];

/** Nothing more is run or judged. */
export const isFinished = (work: Work): boolean =>
  work.merged !== null || work.archived !== null || work.abandoned !== null;
