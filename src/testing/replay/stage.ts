import * as Either from 'effect/Either';
import { fingerprint } from '../../core/digest.ts';
import { type Head, NO_HEAD, seal } from '../../core/ledger/chain.ts';
import { decide, type WorkCommand } from '../../core/work/decide.ts';
import { type RecordedWorkEvent, WORK_LEDGER, type WorkEvent } from '../../core/work/events.ts';
import { fold } from '../../core/work/evolve.ts';
import type { GateFacts } from '../../core/work/gate.ts';
import type { Point } from '../../core/work/records.ts';
import type { Work } from '../../core/work/state.ts';
import { type LedgerScript, OUTCOMES, type Outcomes } from './script.ts';

export const objectId = (...about: ReadonlyArray<unknown>): string => fingerprint(about).slice(0, 40);

const FIRST: Point = { commit: objectId('commit'), tree: objectId('tree') };

/** A ledger being written from a script, beside as much of a repository as the rules ever ask about. */
export class Stage {
  readonly lines: string[] = [];
  readonly events: RecordedWorkEvent[] = [];
  nowMs: number = Date.UTC(2030, 0, 1, 9);
  /** The tree in the work's checkout. */
  tree: string = FIRST.tree;
  /** The tip of the base branch, and the paths in which it conflicts with the work. */
  main: Point = FIRST;
  conflicts: ReadonlyArray<string> = [];

  #head: Head = NO_HEAD;
  #work: Work | null = null;
  readonly #used = { passes: 0, validations: 0, guards: 0, reviews: 0 };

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

  outcome<Kind extends keyof Outcomes>(kind: Kind): Outcomes[Kind][number] {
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
