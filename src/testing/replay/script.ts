import * as Either from 'effect/Either';
import { digest, fingerprint } from '../../core/digest.ts';
import { parseContract, withoutHeldOut } from '../../core/documents/contract.ts';
import type { Parsed } from '../../core/documents/source.ts';
import { WITHHELD } from '../../core/documents/validations.ts';
import { parseWorkflow } from '../../core/documents/workflow.ts';
import { errorOf } from '../../core/errors.ts';
import { type LedgerHead, NO_HEAD, seal } from '../../core/ledger/chain.ts';
import type { WorkSpec } from '../../core/spec/work-spec.ts';
import { decide, type WorkCommand } from '../../core/work/decide.ts';
import { type RecordedWorkEvent, WORK_LEDGER, type WorkEvent, type WorkEventType } from '../../core/work/events.ts';
import { fold } from '../../core/work/evolve.ts';
import type { GateFacts } from '../../core/work/gate.ts';
import type { Point } from '../../core/work/records.ts';
import type { Work } from '../../core/work/state.ts';

/** What an operator writes, as Markdown. */
export interface SpecDocuments {
  /** Without it, there is one requirement, `REQ-1`, and one validation, `VAL-1`. */
  readonly contract?: string;
  /** Without it, every default holds. */
  readonly workflow?: string;
}

export const PLAIN_CONTRACT = '## Requirement IDs\n- REQ-1: It works.\n## Validation IDs\n- VAL-1: `npm test`\n';
const TITLE = 'Make it work';

function orThrow<A>(parsed: Parsed<A>): A {
  if (parsed._tag === 'Left') throw errorOf(parsed.left);
  return parsed.right;
}

/** The spec that `work create` would make of these documents. A mistake in them throws what the command would say. */
export function workSpec({ contract: text = PLAIN_CONTRACT, workflow }: SpecDocuments = {}): WorkSpec {
  const source = { file: 'Contract.md', text };
  const contract = orThrow(parseContract(source));
  const hidden = contract.validations.filter(({ held_out }) => held_out);
  return {
    title: TITLE,
    directory: '',
    contract: {
      ...contract,
      validations: contract.validations.map((each) =>
        each.held_out ? { ...each, command: WITHHELD, cwd: null, report: null } : each,
      ),
    },
    policies: [],
    workflow: orThrow(parseWorkflow(workflow === undefined ? null : { file: 'WORKFLOW.md', text: workflow })),
    texts: {
      brief: digest(TITLE),
      contract: digest(withoutHeldOut(source)),
      workflow: workflow === undefined ? null : digest(workflow),
    },
    agents: null,
    held_out: hidden.length ? fingerprint(hidden) : null,
    handed: [],
  };
}

/** A turn that never gets to its answer: the provider is busy, the login has expired, Ctrl-C, or `kill -9`. */
export const TURN_FAILURES = ['overloaded', 'login', 'interrupted', 'killed'] as const;
export type TurnFailure = (typeof TURN_FAILURES)[number];

/** The ways in which each kind of step can turn out. The first is the good one. */
export const OUTCOMES = {
  /** The executor's claim, after an edit. With `idle` it claims completion and has changed nothing. */
  passes: ['complete', 'continue', 'blocked', 'failed', 'idle', ...TURN_FAILURES],
  /** On every tree but the base. A result that is reused takes none. */
  validations: ['passed', 'failed', 'timed_out', 'not_found', 'killed', 'setup_failed'],
  guards: ['pass', 'needs_approval', 'fail'],
  /** Of the guards of proof, which take none from `guards`. */
  proofs: ['pass', 'needs_approval', 'fail'],
  /** With `empty`, the examiner writes no test. */
  examiners: ['written', 'empty', ...TURN_FAILURES],
  /** Each run of its tests. With `dismissed`, one fails and the next review dismisses it. */
  exams: ['passed', 'failed', 'dismissed'],
  reviews: ['PASS', 'FIX_REQUIRED', 'INVALID', ...TURN_FAILURES],
} as const;

/** What happens to a work between runs, and the runs themselves. A command that is refused leaves no event. */
export type LedgerAct =
  | 'run'
  | 'run_unreviewed'
  | 'run_examined'
  | 'review'
  | 'approve'
  | 'reopen'
  | 'amend'
  | 'ci_passed'
  | 'ci_failed'
  | 'merge'
  | 'merge_killed'
  | 'merge_elsewhere'
  | 'open_pull'
  | 'comment_on_pull'
  | 'push_to_pull'
  | 'merge_pull'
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
export type StepOutcomes = { readonly [Kind in keyof typeof OUTCOMES]: ReadonlyArray<(typeof OUTCOMES)[Kind][number]> };

export interface LedgerScript extends SpecDocuments, Partial<StepOutcomes> {
  /** The snapshot is one from before there were grants, and so has no `sandbox`. */
  readonly beforeGrants?: boolean;
  /** What follows the work's creation. One `run`, unless given. */
  readonly acts?: ReadonlyArray<LedgerAct>;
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

export const objectId = (...about: ReadonlyArray<unknown>): string => fingerprint(about).slice(0, 40);

const FIRST: Point = { commit: objectId('commit'), tree: objectId('tree') };

/** A ledger being written from a script, beside as much of a repository as the rules ever ask about. */
export class ScriptState {
  readonly lines: string[] = [];
  readonly events: RecordedWorkEvent[] = [];
  nowMs: number = Date.UTC(2030, 0, 1, 9);
  /** The tree in the work's checkout. */
  tree: string = FIRST.tree;
  /** The tip of the base branch, and the paths in which it conflicts with the work. */
  main: Point = FIRST;
  conflicts: ReadonlyArray<string> = [];

  #head: LedgerHead = NO_HEAD;
  #work: Work | null = null;
  readonly #used = { passes: 0, validations: 0, guards: 0, proofs: 0, examiners: 0, exams: 0, reviews: 0 };

  constructor(readonly script: LedgerScript) {}

  get work(): Work {
    if (!this.#work) throw new RangeError('The work has not been created.');
    return this.#work;
  }

  get base(): Point {
    return this.work.base ?? this.main;
  }

  get candidate(): Point {
    return this.work.candidate ?? this.base;
  }

  get facts(): GateFacts {
    const dirty = this.#work?.uncaptured === 'executor' && this.tree !== this.candidate.tree;
    return {
      tipTree: dirty ? this.candidate.tree : this.tree,
      uncommitted: dirty ? ['src/a.js'] : [],
      missingArtifacts: [],
    };
  }

  /** The name of an artifact that the next event would store. */
  artifact(kind: string): string {
    return fingerprint([kind, this.#head.hash]);
  }

  commitOf(tree: string): Point {
    return { commit: objectId('commit', tree, this.#head.hash), tree };
  }

  edited(tree: string): string {
    return objectId('edited', tree, this.#head.hash);
  }

  outcome<Kind extends keyof StepOutcomes>(kind: Kind): StepOutcomes[Kind][number] {
    const known: ReadonlyArray<string> = OUTCOMES[kind];
    const outcome = this.script[kind]?.[this.#used[kind]++] ?? OUTCOMES[kind][0];
    if (!known.includes(outcome)) throw new RangeError(`${kind} cannot hold ${outcome}. Use: ${known.join(', ')}.`);
    return outcome;
  }

  record(...events: ReadonlyArray<WorkEvent>): void {
    const sealed = seal(WORK_LEDGER, this.#head, events, new Date(this.nowMs).toISOString());
    this.#head = sealed.head;
    this.#work = fold(sealed.events, this.#work);
    this.lines.push(...sealed.lines);
    this.events.push(...sealed.events);
  }

  /** Whether the command was accepted. */
  decide(command: WorkCommand): boolean {
    const decision = decide(this.#work, command, this.facts);
    if (Either.isRight(decision)) this.record(...decision.right);
    return Either.isRight(decision);
  }
}
