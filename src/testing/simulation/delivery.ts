import * as Effect from 'effect/Effect';
import fc from 'fast-check';
import type { Issue } from '../../core/issue.ts';
import { findFolded } from '../../engine/ledger/history.ts';
import { inspectWork } from '../../engine/operations/work/inspect.ts';
import { runWork } from '../../engine/operations/work/run.ts';
import type { Program } from '../../engine/program.ts';
import { doForgeTask, intake, openPull, syncPull, watchPulls } from '../../features/delivery/operations/index.ts';
import { addForge } from '../forge.ts';
import { createWorld } from '../world.ts';
import { audit, type Breach, unless } from './checkers.ts';
import { checkForge, checkSettled } from './forge-checkers.ts';
import { AMPLE, mostly } from './play.ts';
import { Operator, type Played } from './process.ts';
import { FIRST_FILES, FIX } from './project.ts';
import { Agents, BASE, ISSUE, LABEL, PASSES, type Pass, Team, WORK } from './team.ts';

type Move = keyof Team['moves'];

/** Strikes just before the command's effect number `at`, among all of them or the outward ones. */
type DeliveryFault = { readonly at: number; readonly outward: boolean } & (
  | { readonly kind: 'crash' | 'tear' | 'interrupt' }
  /** `rival` is the same command, run a second time. */
  | { readonly kind: 'meanwhile'; readonly move: Move | 'rival' }
);

/** People act, and then the operator runs whichever command is due. */
interface Stage {
  readonly moves: ReadonlyArray<Move>;
  readonly passes: ReadonlyArray<Pass>;
  readonly fault: DeliveryFault | null;
  /** The command is run again at once, before anything else happens. */
  readonly repeated: boolean;
}

export interface DeliveryScenario {
  /** `intake` with `pr watch`, or `do --pr` with `pr sync`. */
  readonly by: 'intake' | 'do';
  readonly dossier: 'ref' | 'committed';
  /** The work awaits approval, and so is a draft at first. */
  readonly draft: boolean;
  readonly opening: ReadonlyArray<Stage>;
  /** These begin once the forge has the pull request. */
  readonly rounds: ReadonlyArray<Stage>;
  readonly merge: 'squash' | 'merge';
  /** Strikes the command that first sees the merge. */
  readonly lastFault: DeliveryFault | null;
}

const mishap = fc.constantFrom<Move>('forgeOutage', 'gitOutage', 'loseAnswer', 'losePushAnswer', 'delayPush');
const push = fc.constantFrom<Move>('push', 'pushConflict', 'pushBreakage', 'moveBase', 'conflictOnBase');
const feedback = fc.constantFrom<Move>('comment', 'review', 'reply', 'failCheck', 'heckle', 'approve');
const early = fc.oneof(mishap, push, fc.constant<Move>('unlabel'));
const late = fc.oneof(
  { weight: 10, arbitrary: feedback },
  { weight: 6, arbitrary: push },
  { weight: 4, arbitrary: mishap },
  { weight: 1, arbitrary: fc.constant<Move>('mergeEarly') },
);

function faultWith(move: fc.Arbitrary<Move>): fc.Arbitrary<DeliveryFault | null> {
  const when = fc.oneof(
    fc.record({ outward: fc.constant(true), at: fc.nat(17) }),
    fc.record({ outward: fc.constant(false), at: fc.nat(149) }),
  );
  const what = fc.oneof(
    {
      weight: 2,
      arbitrary: fc.record({ kind: fc.constantFrom('crash' as const, 'tear' as const, 'interrupt' as const) }),
    },
    {
      weight: 1,
      arbitrary: fc.record({
        kind: fc.constant('meanwhile' as const),
        move: fc.oneof({ weight: 7, arbitrary: move }, { weight: 1, arbitrary: fc.constant('rival' as const) }),
      }),
    },
  );
  return fc.option(
    fc.tuple(when, what).map(([moment, strike]) => ({ ...moment, ...strike })),
    { freq: 8 },
  );
}

const stageOf = (move: fc.Arbitrary<Move>, moves: fc.ArrayConstraints): fc.Arbitrary<Stage> =>
  fc.record({
    moves: fc.array(move, moves),
    passes: mostly<ReadonlyArray<Pass>>(2, [], fc.array(fc.constantFrom(...PASSES), { minLength: 1, maxLength: 2 })),
    fault: faultWith(move),
    repeated: mostly(2, false, fc.constant(true)),
  });

export const deliveryScenarios: fc.Arbitrary<DeliveryScenario> = fc.record({
  by: fc.constantFrom('intake', 'do'),
  dossier: fc.constantFrom('ref', 'committed'),
  draft: mostly(3, false, fc.constant(true)),
  opening: fc.array(stageOf(early, { maxLength: 1 }), { maxLength: 2 }),
  rounds: fc.array(stageOf(late, { minLength: 1, maxLength: 3 }), { minLength: 1, maxLength: 3 }),
  merge: fc.constantFrom('squash', 'merge'),
  lastFault: mostly(1, null, faultWith(mishap)),
});

/** A question, a draft's approval and a conflict may each take the team one more look. */
const MOST_LOOKS = 5;
const LIMITS = { ...AMPLE, max_rounds: 99 };
const checks = [FIX.command];

const watch: Program<{ issues: ReadonlyArray<Issue> }> = Effect.map(
  Effect.all([intake({ ...LIMITS, label: LABEL, checks, once: true }), watchPulls({ ...LIMITS, once: true })]),
  (visits) => ({ issues: visits.flat().flatMap(({ issues }) => issues) }),
);

const open = (draft: boolean): Program<unknown> =>
  Effect.gen(function* () {
    const { work } = yield* findFolded(WORK);
    const outcome = yield* work
      ? runWork(WORK, { ...AMPLE, worktree: true })
      : doForgeTask({ ...AMPLE, id: WORK, issue: `${ISSUE}`, pr: true, checks });
    return outcome.issues.length && outcome.work.status !== 'awaiting_approval'
      ? outcome
      : yield* openPull(WORK, { draft });
  });

class DeliveryPlay extends Operator {
  /** Assay has said that the pull request is open, or has asked for a sync. */
  #isOpen = false;

  constructor(
    readonly scenario: DeliveryScenario,
    readonly team: Team,
    readonly agents: Agents,
  ) {
    super();
  }

  get #due(): readonly [string, Program<unknown>] {
    if (this.scenario.by === 'intake') return ['intake and pr watch', watch];
    return this.#isOpen ? ['pr sync', syncPull(WORK, LIMITS)] : ['do --pr', open(this.scenario.draft)];
  }

  #move(name: Move): Program<unknown> {
    return Effect.map(this.team.moves[name], () => this.steps.push({ name, struck: null, codes: [] }));
  }

  #command(fault: DeliveryFault | null = null): Program<void> {
    return Effect.gen(this, function* () {
      const { team, agents } = this;
      const [name, program] = this.#due;
      const other = fault?.kind === 'meanwhile' ? fault.move : null;
      const rival = Effect.suspend(() => this.perform('rival', program, null, (process) => team.watching(process)));
      const meanwhile = other === 'rival' ? rival : other ? this.#move(other) : Effect.void;
      const isWithdrawn = this.scenario.by === 'intake' && !team.forge.topic(ISSUE).labels.size && !team.pull;
      const done = (): number => agents.prompts.length + team.forge.writes.length;
      const before = done();
      const strike = fault && { kind: fault.kind, after: fault.at, outward: fault.outward, meanwhile };
      const { struck, issues } = yield* this.perform(name, program, strike, (process) => team.watching(process));
      this.#isOpen ||= !struck && issues.every(({ hint }) => hint.includes('pr sync'));
      yield* this.othersDone;
      this.breaches.push(
        ...unless('budget', { 'an issue without the label was worked on': !isWithdrawn || done() === before }),
      );
      team.mend();
    });
  }

  #stage({ moves, passes, fault, repeated }: Stage): Program<void> {
    return Effect.gen(this, function* () {
      for (const move of moves) yield* this.#move(move);
      this.agents.passes = [...passes];
      yield* this.#command(fault);
      if (repeated) yield* this.#command();
      this.agents.passes = [];
    });
  }

  /** With no more faults, the operator repeats the command, and the team approves a draft. */
  #settle(): Program<ReadonlyArray<Breach>> {
    return Effect.gen(this, function* () {
      for (let look = 1; ; look++) {
        if (this.team.pull?.isDraft) yield* this.#move('approve');
        yield* this.#command();
        const left = yield* checkSettled(this.team, this.agents);
        if (!left.length || look === MOST_LOOKS) return left;
      }
    });
  }

  whole(): Program<ReadonlyArray<Breach>> {
    return Effect.gen(this, function* () {
      const { scenario, team, agents } = this;
      const { forge } = team;
      const first = forge.origin.refs.get(BASE) ?? '';
      forge.fileIssue({ title: 'sum subtracts', body: 'It should add.', labels: [LABEL] });
      team.speakOnIssue();
      for (const stage of scenario.opening) yield* this.#stage(stage);
      for (let look = 1; look <= MOST_LOOKS && !forge.pulls.length; look++) yield* this.#command();
      for (const stage of scenario.rounds) yield* this.#stage(stage);
      const unsettled = yield* this.#settle();

      yield* team.merge(scenario.merge);
      const sent = forge.writes.length + team.pushes.length;
      yield* this.#stage({ moves: [], passes: [], fault: scenario.lastFault, repeated: true });
      const { status } = (yield* inspectWork(WORK)).work;
      return [
        ...(yield* checkForge(team, agents, first)),
        ...(yield* audit),
        ...this.breaches,
        ...unsettled,
        ...unless('convergence', {
          'Assay wrote to the forge after the merge': forge.writes.length + team.pushes.length === sent,
          [`the merge left the work ${status}`]: status === (scenario.dossier === 'ref' ? 'archived' : 'merged'),
        }),
      ];
    });
  }
}

/** Takes an issue to a merged pull request through the real engine, in a world of its own. */
export async function playDelivery(scenario: DeliveryScenario): Promise<Played> {
  const agents = new Agents(scenario.draft);
  const world = await createWorld({
    files: { ...FIRST_FILES, 'WORKFLOW.md': `## Handoff\n- dossier: ${scenario.dossier}\n` },
    programs: { [FIX.command]: (files) => agents.check(files) },
    agent: (request, files) => agents.turn(request, files),
  });
  const run = new DeliveryPlay(scenario, new Team(await addForge(world)), agents);
  const breaches = await world
    .run(run.whole())
    .catch((error: unknown): Breach[] => [{ checker: 'convergence', message: `the delivery broke down: ${error}` }]);
  return { breaches, steps: run.steps };
}
