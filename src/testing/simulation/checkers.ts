import * as Effect from 'effect/Effect';
import type { AssayError } from '../../core/errors.ts';
import type { Violation } from '../../core/ledger/format.ts';
import { checkInvariants, ofType } from '../../core/streams/audit.ts';
import { summaryOf } from '../../core/work/status.ts';
import { baseTipOf, holderOf, workTip } from '../../engine/git/refs.ts';
import { type History, streamOf } from '../../engine/ledger/history.ts';
import { surveyStreams } from '../../engine/ledger/streams.ts';
import { entryIn, listWorks } from '../../engine/operations/work/list.ts';
import type { Program } from '../../engine/program.ts';
import type { AgentRequest } from '../../services/agent.ts';
import { Git } from '../../services/git.ts';
import { Index } from '../../services/index.ts';
import { type ScriptedProgram, type ScriptedTurn, WORLD_PROJECT } from '../world.ts';
import { filesAt, readAll } from '../writes.ts';
import type { WorkScenario } from './play.ts';
import {
  contentOf,
  DAY_MS,
  EXECUTORS,
  FIX,
  type FileTexts,
  FULL_SUITE,
  IGNORED_FIX,
  PARTIAL_WORK,
  REVIEWER_FILE,
  REVIEWERS,
  RIVAL,
  RULES,
  type SimulatedWork,
  says,
  TESTS,
  withoutDossiers,
} from './project.ts';

const BASE = 'refs/heads/main';
const CHECK_MS = 2000;

export interface RefUpdate {
  readonly from: string;
  readonly to: string;
}

/** A move of the base branch by Assay. */
interface Landing extends RefUpdate {
  readonly job: SimulatedWork;
}

/** Tells of each move that a program makes of these refs. */
export const watchingRefs = <A>(
  refs: ReadonlyArray<string>,
  onMove: (move: RefUpdate) => void,
  program: Program<A>,
): Program<A> =>
  Effect.updateService(program, Git, (git) => {
    const noting = <B>(ref: string, move: Effect.Effect<B, AssayError>): Effect.Effect<B, AssayError> =>
      Effect.gen(function* () {
        if (!refs.includes(ref)) return yield* move;
        const from = yield* git.resolve(ref);
        const result = yield* move;
        const to = yield* git.resolve(ref);
        if (from && to && from !== to) onMove({ from, to });
        return result;
      });
    return {
      ...git,
      setRef: (ref: string, id: string | null) => noting(ref, git.setRef(ref, id)),
      moveRef: (ref: string, from: string | null, to: string) => noting(ref, git.moveRef(ref, from, to)),
    };
  });

/** Plays the agents and the checks, and notes what they really saw. The checkers believe this, and not the ledger. */
export class Recorder {
  /** The ID of a work, followed by a content on which its check passed. */
  readonly passed = new Set<string>();
  readonly approved: Array<{ readonly workId: string; readonly files: FileTexts }> = [];
  readonly partialWork: string[] = [];
  readonly landings: Landing[] = [];
  executorTurns = 0;
  operatorApproved = false;
  /** Someone committed in the work's checkout in the very midst of a command. Those files stay where they are. */
  checkoutDisturbed = false;

  #script: Pick<WorkScenario, 'executors' | 'reviewers' | 'checks' | 'falseStart'>;
  #reviews = 0;
  #checks = 0;

  constructor(scenario: WorkScenario) {
    this.#script = scenario;
  }

  /** From now on agents are honest and checks are steady. */
  calmDown(): void {
    this.#script = { executors: [], reviewers: [], checks: [], falseStart: false };
  }

  turn({ role, workId }: AgentRequest, { [IGNORED_FIX]: _ignored, ...files }: FileTexts): ScriptedTurn {
    if (role === 'reviewer') {
      const behaviour = (workId === FIX.id && this.#script.reviewers[this.#reviews++]) || 'approves';
      if (behaviour === 'approves') this.approved.push({ workId, files });
      return REVIEWERS[behaviour];
    }
    if (workId === RIVAL.id) return says('complete', { README: 'It adds.\n' });
    const turn: ScriptedTurn = EXECUTORS[this.#script.executors[this.executorTurns++] ?? 'fixes'];
    const { [PARTIAL_WORK]: part, ...writes } = turn.writes ?? {};
    if (!part) return turn;
    const path = `${PARTIAL_WORK}-${this.executorTurns}.js`;
    this.partialWork.push(path);
    return { ...turn, writes: { ...writes, [path]: part } };
  }

  check(job: SimulatedWork): ScriptedProgram {
    return (files) => {
      const behaviour = this.#script.checks[this.#checks++];
      if (behaviour === 'hangs') return { exitCode: 0, takesMs: DAY_MS };
      if (this.#script.falseStart && this.#checks === 1) return { ...job.check({}), exitCode: 1 };
      const exit = job.check(behaviour === 'flakes' ? { [TESTS]: files[TESTS] ?? '' } : files);
      if (exit.exitCode === 0) this.passed.add(job.id + contentOf(files));
      return { ...exit, takesMs: CHECK_MS };
    };
  }

  /** Notes each time that a program moves the base. */
  watching<A>(job: SimulatedWork, program: Program<A>): Program<A> {
    return watchingRefs([BASE], (move) => this.landings.push({ job, ...move }), program);
  }
}

/** A broken promise, by the name of the checker that found it. */
export interface Breach {
  readonly checker: 'evidence' | 'once' | 'convergence' | 'budget' | 'index';
  readonly message: string;
}

/** One breach for each claim that does not hold. */
export const unless = (checker: Breach['checker'], claims: Readonly<Record<string, boolean>>): ReadonlyArray<Breach> =>
  Object.entries(claims).flatMap(([message, holds]) => (holds ? [] : [{ checker, message }]));

const breachesOf = (violations: ReadonlyArray<Violation>, where: string): ReadonlyArray<Breach> =>
  violations.map(({ invariant, seq, message }) => ({ checker: invariant, message: `${where} ${seq}: ${message}` }));

/** Every ledger can be read, and keeps its own invariants. */
export const audit: Program<ReadonlyArray<Breach>> = Effect.map(
  surveyStreams(({ id, kind, events }) => Effect.succeed(breachesOf(kind.violations(events), `${id}, event`))),
  ({ found, unreadable }) => [
    ...found.flat(),
    ...unless('convergence', { 'a ledger cannot be read': !unreadable.length }),
  ],
);

function provenFiles(
  recorder: Recorder,
  job: SimulatedWork,
  before: FileTexts,
  after: FileTexts,
): ReadonlyArray<Breach> {
  const changed = Object.keys(withoutDossiers({ ...before, ...after })).filter((path) => before[path] !== after[path]);
  const reviewed = recorder.approved.some(
    ({ workId, files }) => workId === job.id && changed.every((path) => files[path] === after[path]),
  );
  return unless('evidence', {
    'a tree landed on which the check never passed': recorder.passed.has(job.id + contentOf(after)),
    'a change landed that no reviewer approved': reviewed,
    'weakened tests landed without approval': after[TESTS] === FULL_SUITE || recorder.operatorApproved,
    'a protected file landed': !(RULES in after),
    "a reviewer's edit landed": !(REVIEWER_FILE in after),
  });
}

/** Judges each move of the base by its files alone. */
export const checkLandings = (recorder: Recorder): Program<ReadonlyArray<Breach>> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const breaches: Breach[] = [];
    const landed: string[] = [];
    for (const landing of recorder.landings) {
      const [before, after] = [yield* filesAt(git, landing.from), yield* filesAt(git, landing.to)];
      const archives = `docs/exec-plans/completed/${landing.job.id}/events.jsonl` in after;
      landed.push(`${landing.job.id} ${archives}`);
      if (contentOf(before) !== contentOf(after)) breaches.push(...provenFiles(recorder, landing.job, before, after));
      breaches.push(...unless('once', { 'the base lost a commit': yield* git.isAncestor(landing.from, landing.to) }));
    }
    return [
      ...breaches,
      ...unless('once', { 'a work landed, or was archived, twice': new Set(landed).size === landed.length }),
    ];
  });

export function checkLedger(recorder: Recorder, { events }: History): ReadonlyArray<Breach> {
  const landed = recorder.landings.some(({ job }) => job === FIX);
  return [
    ...breachesOf(checkInvariants(events), 'event'),
    ...unless('convergence', {
      'a run was never closed': ofType(events, 'run_started').length === ofType(events, 'run_ended').length,
    }),
    ...unless('once', {
      'the executor had a turn that the ledger does not show':
        recorder.executorTurns <= ofType(events, 'pass_started').length,
      'the ledger shows a merge that never reached the base': ofType(events, 'work_merged').every(
        ({ data }) => data.by !== 'assay' || recorder.landings.some(({ to }) => to === data.commit),
      ),
      'the base moved, and the ledger shows no merge by Assay':
        !landed || ofType(events, 'work_merged').some(({ data }) => data.by === 'assay'),
    }),
  ];
}

/** After calm agents and a patient operator, the work is archived and nothing of it is lost or left lying about. */
export const checkEnd = (recorder: Recorder): Program<ReadonlyArray<Breach>> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const landed = yield* filesAt(git, yield* baseTipOf({ baseBranch: 'main' }));
    const { [IGNORED_FIX]: _ignored, ...onDisk } = yield* readAll(WORLD_PROJECT.checkout);
    return unless('convergence', {
      'the work did not reach the archive': `docs/exec-plans/completed/${FIX.id}/events.jsonl` in landed,
      "some of the agent's work is lost": recorder.partialWork.every((path) => path in landed),
      'the checkout is not at the base': recorder.checkoutDisturbed || contentOf(onDisk) === contentOf(landed),
    });
  });

/** A watchdog run ends with a proven branch, and has neither moved the base nor committed files of its own. */
export const checkWatchdogEnd = (recorder: Recorder, { work }: History): Program<ReadonlyArray<Breach>> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const [before, after] = [yield* filesAt(git, work.base?.commit ?? ''), yield* filesAt(git, yield* workTip(work))];
    const onDisk = yield* readAll((yield* holderOf(work.branch)) ?? '');
    const audits = Object.keys(onDisk).filter((path) => path.endsWith('/audit.json'));
    return [
      ...provenFiles(recorder, FIX, before, after),
      ...unless('convergence', {
        'a watchdog run moved the base': recorder.landings.every(({ job }) => job !== FIX),
        'a watchdog run committed its own files': !Object.keys(after).some((path) => path.includes(`/${FIX.id}/`)),
        "some of the agent's work is lost": recorder.partialWork.every((path) => path in after),
        'an iteration has no folder': audits.length >= work.iterations,
      }),
    ];
  });

export const checkIndex = ({ work }: History): Program<ReadonlyArray<Breach>> =>
  Effect.gen(function* () {
    yield* listWorks;
    const row = (yield* (yield* Index).rows).find(({ stream }) => stream === streamOf(work.id));
    const summary = row && JSON.stringify(entryIn(row)?.summary);
    return unless('index', {
      'the index is not the fold of the ledger': summary === JSON.stringify(summaryOf(work)),
    });
  });
