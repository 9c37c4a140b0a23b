import type { RecordedWorkEvent, WorkEventType } from '../../core/work/events.ts';
import type { SpecDocuments } from './work-spec.ts';

/** A turn that never gets to its answer: the provider is busy, the login has lapsed, Ctrl-C, or `kill -9`. */
export const MISHAPS = ['overloaded', 'login', 'interrupted', 'killed'] as const;
export type Mishap = (typeof MISHAPS)[number];

/** The ways in which each kind of step can turn out. The first is the good one. */
export const OUTCOMES = {
  /** The executor's claim, after an edit. With `idle` it claims completion and has changed nothing. */
  passes: ['complete', 'continue', 'blocked', 'failed', 'idle', ...MISHAPS],
  /** On every tree but the base. A result that is reused takes none. */
  validations: ['passed', 'failed', 'timed_out', 'not_found', 'killed', 'setup_failed'],
  guards: ['pass', 'needs_approval', 'fail'],
  reviews: ['PASS', 'FIX_REQUIRED', 'INVALID', ...MISHAPS],
} as const;

/** What happens to a work between runs, and the runs themselves. A command that is refused leaves no event. */
export type Act =
  | 'run'
  | 'run_unreviewed'
  | 'review'
  | 'approve'
  | 'reopen'
  | 'amend'
  | 'ci_passed'
  | 'ci_failed'
  | 'merge'
  | 'merge_killed'
  | 'merge_elsewhere'
  | 'undo_merge'
  | 'archive'
  | 'hand_off'
  | 'abandon'
  | 'edit_branch'
  | 'edit_contract'
  | 'move_base'
  | 'conflict_base'
  | 'tear_line';

/** How each step turns out, in order. Once a list is used up, all goes well. */
export type Outcomes = { readonly [Kind in keyof typeof OUTCOMES]: ReadonlyArray<(typeof OUTCOMES)[Kind][number]> };

export interface LedgerScript extends SpecDocuments, Partial<Outcomes> {
  /** What follows the work's creation. One `run`, unless given. */
  readonly acts?: ReadonlyArray<Act>;
  /** How every validation does on the base. It fails there, unless given. */
  readonly baseline?: 'passed' | 'failed';
  /** Ends the ledger after the first event of this type, or after this many events at most. */
  readonly until?: WorkEventType | number;
}

export interface SampleLedger {
  /** The content of `events.jsonl`. */
  readonly text: string;
  readonly events: ReadonlyArray<RecordedWorkEvent>;
}
