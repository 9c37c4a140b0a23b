import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import * as Fiber from 'effect/Fiber';
import { readHistory } from '../../engine/ledger/history.ts';
import type { Program, Services } from '../../engine/program.ts';
import { createWorld } from '../world.ts';
import {
  type Breach,
  checkEnd,
  checkIndex,
  checkLandings,
  checkLedger,
  checkWatchdogEnd,
  Recorder,
  unless,
} from './checkers.ts';
import { asProcess, breakdowns, type CommandEnding, type StrikeKind } from './process.ts';
import { FIRST_FILES, FIX, RIVAL } from './project.ts';
import {
  COMMANDS,
  type CommandName,
  EDITS,
  type InjectedFault,
  isEdit,
  recoverRival,
  type ScenarioMove,
  type WorkScenario,
  type WorkSettings,
} from './scenario.ts';

/** A conflict, a broken base and a refused review may each cost the operator one more round. */
const MOST_ROUNDS = 4;
const AMPLE = { max_iterations: 99, max_tokens: 10 ** 9, max_time_ms: 10 ** 12, review_budget: 99 };

export interface Played {
  readonly breaches: ReadonlyArray<Breach>;
  /** What each command was, what struck it, and the codes that it ended with. */
  readonly steps: ReadonlyArray<{ name: string; struck: StrikeKind | null; codes: ReadonlyArray<string> }>;
  /** Of the work, where there is just one. */
  readonly ledger?: string;
}

class Play {
  readonly breaches: Breach[] = [];
  readonly steps: Array<Played['steps'][number]> = [];
  readonly #others: Array<Fiber.RuntimeFiber<unknown, unknown>> = [];

  constructor(
    readonly scenario: WorkScenario,
    readonly recorder: Recorder,
  ) {}

  move({ name, fault }: ScenarioMove): Program<unknown> {
    if (!isEdit(name)) return this.command(name, fault);
    return Effect.map(EDITS[name], () => this.steps.push({ name, struck: null, codes: [] }));
  }

  command(
    name: CommandName,
    fault: InjectedFault | null = null,
    settings: WorkSettings = this.scenario,
  ): Program<CommandEnding> {
    return Effect.gen(this, function* () {
      const { effects, program } = COMMANDS[name];
      const context = yield* Effect.context<Services>();
      const meanwhile = fault?.kind === 'meanwhile' ? Effect.provide(this.#intrude(fault), context) : Effect.void;
      if (name === 'approve') this.recorder.operatorApproved = true;

      const startMs = yield* Clock.currentTimeMillis;
      const ending = yield* this.recorder.watching(
        name === 'landRival' ? RIVAL : FIX,
        asProcess(program(settings), fault && { kind: fault.kind, after: fault.at % effects, meanwhile }),
      );
      const tookMs = (yield* Clock.currentTimeMillis) - startMs;

      const codes = ending.issues.map(({ code }) => code);
      this.steps.push({ name, struck: ending.struck && fault ? fault.kind : null, codes });
      const limitMs = (name === 'run' && !ending.struck && settings.limits.max_time_ms) || Infinity;
      this.breaches.push(
        ...breakdowns(name, ending),
        ...unless('budget', { 'a run went on past its time limit': tookMs <= limitMs }),
      );
      return ending;
    });
  }

  /** The other runs until it first has to wait, and from then on side by side with whoever it interrupted. */
  #intrude({ move }: Extract<InjectedFault, { kind: 'meanwhile' }>): Effect.Effect<void, never, Services> {
    if (move === 'addToBranch' || move === 'breakBranch') this.recorder.checkoutDisturbed = true;
    return Effect.forkDaemon(Effect.interruptible(this.move({ name: move, fault: null }))).pipe(
      Effect.map((fiber) => this.#others.push(fiber)),
      Effect.zipRight(Effect.sleep(1)),
    );
  }

  /** Says whether the run reached its goal. */
  #resume(): Program<boolean> {
    return Effect.gen(this, function* () {
      const { issues } = yield* this.command('run', null, { ...this.scenario, limits: AMPLE });
      if (issues.some(({ code }) => code === 'approval_needed')) yield* this.command('approve');
      return issues.length === 0;
    });
  }

  #complete(): Program<void> {
    return Effect.gen(this, function* () {
      for (let round = 1; round <= MOST_ROUNDS; round++) if (yield* this.#resume()) return;
    });
  }

  /** What an operator does in the morning: resume and merge, as often as Assay asks for it, and then archive. */
  settle(): Program<void> {
    return Effect.gen(this, function* () {
      yield* Fiber.awaitAll(this.#others);
      this.recorder.calmDown();
      if (this.steps.some(({ name, struck }) => name === 'landRival' && struck)) yield* recoverRival;
      if (this.scenario.preset === 'watchdog') return yield* this.#complete();
      const isMerged = (): boolean =>
        this.steps.some(({ name, struck, codes }) => name === 'merge' && !struck && !codes.length);
      for (let round = 1; round <= MOST_ROUNDS && !isMerged(); round++) {
        yield* this.#resume();
        yield* this.command('merge');
      }
      const { struck } = yield* this.command('archive', this.scenario.lastFault);
      yield* Fiber.awaitAll(this.#others);
      if (struck) yield* this.command('archive');
    });
  }

  whole(): Program<Played> {
    return Effect.gen(this, function* () {
      const [first, ...rest] = this.scenario.moves;
      if (first?.name === 'create') yield* this.move(first);
      yield* Fiber.awaitAll(this.#others);
      yield* this.command('create');
      for (const move of first?.name === 'create' ? rest : this.scenario.moves) yield* this.move(move);
      yield* this.settle();

      const history = yield* readHistory(FIX.id);
      const breaches = [
        ...(yield* checkLandings(this.recorder)),
        ...checkLedger(this.recorder, history),
        ...this.breaches,
        ...(yield* (this.scenario.preset === 'watchdog' ? checkWatchdogEnd : checkEnd)(this.recorder, history)),
        ...(yield* checkIndex(history)),
      ];
      return { breaches, steps: this.steps, ledger: history.text };
    });
  }
}

/** Plays a scenario through the real engine, in a world of its own. */
export async function play(scenario: WorkScenario): Promise<Played> {
  const recorder = new Recorder(scenario);
  const workflow = scenario.strategy === 'merge' ? null : `## Handoff\n- merge: ${scenario.strategy}\n`;
  const world = await createWorld({
    files: { ...FIRST_FILES, 'WORKFLOW.md': workflow },
    programs: { [FIX.command]: recorder.check(FIX), [RIVAL.command]: recorder.check(RIVAL) },
    agent: (request, files) => recorder.turn(request, files),
  });
  const run = new Play(scenario, recorder);
  return world.run(run.whole()).catch((error: unknown) => ({
    breaches: [{ checker: 'convergence', message: `the ledger cannot be read: ${error}` }],
    steps: run.steps,
  }));
}
