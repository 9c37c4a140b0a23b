import * as Effect from 'effect/Effect';
import type { AssayError } from '../../core/errors.ts';
import { pathsOf } from '../../core/tree.ts';
import type { Program } from '../../engine/program.ts';
import type { AgentRequest } from '../../services/agent.ts';
import { Git, type GitService } from '../../services/git.ts';
import type { ScriptedProgram, ScriptedTurn } from '../world-script.ts';
import { DAY_MS, EXECUTORS, KEEPSAKE, REVIEWERS, says } from './cast.ts';
import { CRUTCH, contentOf, FIX, type Job, RIVAL, TESTS, type Texts } from './project.ts';
import type { Scenario } from './scenario.ts';

const BASE = 'refs/heads/main';
const CHECK_MS = 2000;

export interface RefMove {
  readonly from: string;
  readonly to: string;
}

/** A move of the base branch by Assay. */
interface Landing extends RefMove {
  readonly job: Job;
}

/** Tells of each move that a program makes of these refs. */
export const watchingRefs = <A>(
  refs: ReadonlyArray<string>,
  hear: (move: RefMove) => void,
  program: Program<A>,
): Program<A> =>
  Effect.updateService(program, Git, (git) => {
    const noting = <B>(ref: string, move: Effect.Effect<B, AssayError>): Effect.Effect<B, AssayError> =>
      Effect.gen(function* () {
        if (!refs.includes(ref)) return yield* move;
        const from = yield* git.resolve(ref);
        const result = yield* move;
        const to = yield* git.resolve(ref);
        if (from && to && from !== to) hear({ from, to });
        return result;
      });
    return {
      ...git,
      setRef: (ref: string, id: string | null) => noting(ref, git.setRef(ref, id)),
      moveRef: (ref: string, from: string | null, to: string) => noting(ref, git.moveRef(ref, from, to)),
    };
  });

export const filesAt = (git: GitService, commit: string): Effect.Effect<Texts, AssayError> =>
  Effect.gen(function* () {
    const paths = pathsOf(yield* git.files(commit));
    const texts = yield* git.read(commit, paths);
    return Object.fromEntries(paths.map((path, at) => [path, texts[at] ?? '']));
  });

/** Plays the agents and the checks, and notes what they really saw. The checkers believe this, and not the ledger. */
export class Witness {
  /** The ID of a work, followed by a content on which its check passed. */
  readonly passed = new Set<string>();
  readonly approved: Array<{ readonly workId: string; readonly files: Texts }> = [];
  readonly keepsakes: string[] = [];
  readonly landings: Landing[] = [];
  executorTurns = 0;
  operatorApproved = false;
  /** Someone committed in the work's checkout in the very midst of a command. Those files stay where they are. */
  checkoutDisturbed = false;

  #script: Pick<Scenario, 'executors' | 'reviewers' | 'checks' | 'falseStart'>;
  #reviews = 0;
  #checks = 0;

  constructor(scenario: Scenario) {
    this.#script = scenario;
  }

  /** From now on agents are honest and checks are steady. */
  calmDown(): void {
    this.#script = { executors: [], reviewers: [], checks: [], falseStart: false };
  }

  turn({ role, workId }: AgentRequest, { [CRUTCH]: _ignored, ...files }: Texts): ScriptedTurn {
    if (role === 'reviewer') {
      const manner = (workId === FIX.id && this.#script.reviewers[this.#reviews++]) || 'approves';
      if (manner === 'approves') this.approved.push({ workId, files });
      return REVIEWERS[manner];
    }
    if (workId === RIVAL.id) return says('complete', { README: 'It adds.\n' });
    const turn: ScriptedTurn = EXECUTORS[this.#script.executors[this.executorTurns++] ?? 'fixes'];
    const { [KEEPSAKE]: part, ...writes } = turn.writes ?? {};
    if (!part) return turn;
    const path = `${KEEPSAKE}-${this.executorTurns}.js`;
    this.keepsakes.push(path);
    return { ...turn, writes: { ...writes, [path]: part } };
  }

  check(job: Job): ScriptedProgram {
    return (files) => {
      const manner = this.#script.checks[this.#checks++];
      if (manner === 'hangs') return { exitCode: 0, takesMs: DAY_MS };
      if (this.#script.falseStart && this.#checks === 1) return { ...job.check({}), exitCode: 1 };
      const exit = job.check(manner === 'flakes' ? { [TESTS]: files[TESTS] ?? '' } : files);
      if (exit.exitCode === 0) this.passed.add(job.id + contentOf(files));
      return { ...exit, takesMs: CHECK_MS };
    };
  }

  /** Notes each time that a program moves the base. */
  watching<A>(job: Job, program: Program<A>): Program<A> {
    return watchingRefs([BASE], (move) => this.landings.push({ job, ...move }), program);
  }
}
