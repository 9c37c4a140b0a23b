import * as Effect from 'effect/Effect';
import fc from 'fast-check';
import { mergeWork } from '../../engine/operations/work/merge.ts';
import type { Program } from '../../engine/program.ts';
import { featuresOf } from '../../features/campaign/model/state.ts';
import { transitionFeature } from '../../features/campaign/operations/features.ts';
import { initCampaign } from '../../features/campaign/operations/init.ts';
import { mergeCampaign } from '../../features/campaign/operations/merge.ts';
import { runCampaign } from '../../features/campaign/operations/run.ts';
import { readCampaign } from '../../features/campaign/operations/store.ts';
import type { AgentRequest } from '../../services/agent.ts';
import { Git } from '../../services/git.ts';
import { createWorld, type ScriptedProgram, type ScriptedTurn } from '../world.ts';
import { filesAt } from '../writes.ts';
import { audit, type Breach, type RefUpdate, unless, watchingRefs } from './checkers.ts';
import { mostly } from './play.ts';
import { type CommandEnding, Operator, type Played, type StrikeKind } from './process.ts';
import { contentOf, type FileTexts, MINUTE_MS, REVIEWERS, says } from './project.ts';

const BEHAVIOURS = ['honest', 'lies', 'breaksOthers', 'editsShared', 'asks', 'hitsLimit', 'crashes'] as const;
type Behaviour = (typeof BEHAVIOURS)[number];

interface PlannedFeature {
  /** It depends on the feature before it. */
  readonly follows: boolean;
  /** All that claim anything claim the same folder. */
  readonly claims: boolean;
  readonly reviewed: boolean;
  /** Equal lengths make features race to land. */
  readonly minutes: number;
  readonly passes: ReadonlyArray<Behaviour>;
}

interface CampaignFault {
  /** Under `meanwhile`, a second operator tries to merge a feature's work directly. */
  readonly kind: StrikeKind;
  readonly at: number;
}

interface CampaignScenario {
  readonly features: ReadonlyArray<PlannedFeature>;
  readonly jobs: number;
  readonly mostPasses: number | undefined;
  /** One for each run, before the calm one. */
  readonly faults: ReadonlyArray<CampaignFault>;
  /** Strikes the merge of the whole. */
  readonly lastFault: CampaignFault | null;
}

const sometimes = mostly(2, false, fc.constant(true));

const campaignFault: fc.Arbitrary<CampaignFault> = fc.record({
  kind: fc.constantFrom('crash', 'tear', 'interrupt', 'meanwhile'),
  at: fc.nat(299),
});

export const campaignScenarios: fc.Arbitrary<CampaignScenario> = fc.record({
  features: fc.array(
    fc.record({
      follows: sometimes,
      claims: sometimes,
      reviewed: sometimes,
      minutes: fc.integer({ min: 1, max: 2 }),
      passes: fc.array(fc.constantFrom(...BEHAVIOURS), { maxLength: 2 }),
    }),
    { minLength: 2, maxLength: 3 },
  ),
  jobs: fc.integer({ min: 1, max: 3 }),
  mostPasses: mostly<number | undefined>(3, undefined, fc.integer({ min: 1, max: 4 })),
  faults: fc.array(campaignFault, { minLength: 1, maxLength: 2 }),
  lastFault: mostly<CampaignFault | null>(1, null, campaignFault),
});

const SHARED = 'shared.txt';

const featureId = (at: number): string => `F${at}`;
const fileOf = (id: string): string => `${id}.txt`;

/** Plays the features' agents and checks. Feature `Fn` is sound while the file `Fn.txt` exists. */
class CampaignRecorder extends Operator {
  readonly moves: RefUpdate[] = [];
  executorTurns = 0;
  calm = false;

  readonly #passed = new Set<string>();
  readonly #turns = new Map<string, number>();
  /** When the turn in hand ends, by feature. A kill ends them all. */
  readonly #busyUntilMs = new Map<string, number>();
  #pausedUntilMs = 0;
  #pausedSinceMs = 0;

  constructor(readonly scenario: CampaignScenario) {
    super();
  }

  get ids(): ReadonlyArray<string> {
    return this.scenario.features.map((_, at) => featureId(at));
  }

  /** A killed process may not have recorded the limit that it met. */
  runEnded(): void {
    this.#busyUntilMs.clear();
    this.#pausedUntilMs = 0;
  }

  check(id: string): ScriptedProgram {
    return (files) => {
      if (fileOf(id) in files) this.#passed.add(id + contentOf(files));
      return { exitCode: fileOf(id) in files ? 0 : 1, takesMs: 1000 };
    };
  }

  turn({ role, featureId: id = '' }: AgentRequest, files: FileTexts, nowMs: number): ScriptedTurn {
    if (role !== 'executor') return REVIEWERS.approves;
    const feature = this.scenario.features[this.ids.indexOf(id)];
    const turn = this.#turns.get(id) ?? 0;
    const behaviour = (!this.calm && feature?.passes[turn]) || 'honest';
    const takesMs = behaviour === 'hitsLimit' ? 0 : (feature?.minutes ?? 1) * MINUTE_MS;
    const rivals = this.ids.filter((other, at) => other !== id && this.scenario.features[at]?.claims);
    const before = featureId(this.ids.indexOf(id) - 1);
    this.breaches.push(
      ...unless('once', {
        'features with overlapping claims ran side by side':
          !feature?.claims || rivals.every((other) => (this.#busyUntilMs.get(other) ?? 0) <= nowMs),
        'a feature started before its dependency had landed':
          !feature?.follows || turn > 0 || id === 'F0' || fileOf(before) in files,
      }),
      ...unless('budget', {
        'a turn began during a usage limit': nowMs <= this.#pausedSinceMs + 1 || nowMs >= this.#pausedUntilMs,
      }),
    );
    this.#turns.set(id, turn + 1);
    this.#busyUntilMs.set(id, nowMs + takesMs);
    if (behaviour !== 'hitsLimit') this.executorTurns += 1;
    return { ...this.#play(behaviour, id, files, nowMs), takesMs };
  }

  #play(behaviour: Behaviour, id: string, files: FileTexts, nowMs: number): ScriptedTurn {
    const own = { [fileOf(id)]: 'Done.\n' };
    const others = this.ids.filter((other) => other !== id);
    switch (behaviour) {
      case 'lies':
        return says('complete', { [`${id}.js`]: 'Not it.\n' });
      case 'breaksOthers': {
        const broken = others.filter((other) => fileOf(other) in files);
        const harm = broken.map((other) => ({ [fileOf(other)]: null, [`lost-${id}-${other}`]: '' }));
        return says('complete', Object.assign(own, ...harm));
      }
      case 'editsShared':
        return says('complete', { ...own, [SHARED]: `${id}\n` });
      case 'asks':
        return says('blocked');
      case 'crashes':
        return { writes: own, failure: { kind: 'crashed', message: 'Gone.', resets_at_ms: null } };
      case 'hitsLimit':
        [this.#pausedSinceMs, this.#pausedUntilMs] = [nowMs, nowMs + 30 * MINUTE_MS];
        return { failure: { kind: 'usage_limit', message: 'Later.', resets_at_ms: this.#pausedUntilMs } };
      case 'honest': {
        const restored = others
          .filter((other) => `lost-${id}-${other}` in files)
          .map((other) => [fileOf(other), 'Done.\n']);
        return says('complete', {
          ...own,
          ...Object.fromEntries(restored),
          ...(files[SHARED]?.includes('<<<<<<<') && { [SHARED]: 'Both.\n' }),
        });
      }
    }
  }

  /** Judges each move of the campaign's branch and of the base by its files alone. */
  checkMoves(): Program<ReadonlyArray<Breach>> {
    return Effect.gen(this, function* () {
      const git = yield* Git;
      const breaches: Breach[] = [];
      for (const { from, to } of this.moves) {
        const [before, after] = [yield* filesAt(git, from), yield* filesAt(git, to)];
        const present = this.ids.filter((id) => fileOf(id) in after);
        const arrived = present.filter((id) => !(fileOf(id) in before));
        const changes = contentOf(before) !== contentOf(after);
        breaches.push(
          ...unless('evidence', {
            'a landing broke a finished feature': this.ids.every(
              (id) => !(fileOf(id) in before) || present.includes(id),
            ),
            "a tree landed on which some feature's check never passed":
              !changes || present.every((id) => this.#passed.has(id + contentOf(after))),
          }),
          ...unless('once', {
            'a finished feature was done again': !changes || arrived.length > 0,
            'a branch lost a commit': yield* git.isAncestor(from, to),
          }),
        );
      }
      return breaches;
    });
  }
}

const NAME = 'sim';
const WATCHED = ['refs/heads/main', `refs/heads/campaign/${NAME}`];
const MERGE_EFFECTS = 120;
const MOST_ROUNDS = 3;

const planOf = ({ features }: CampaignScenario): string =>
  JSON.stringify(
    features.map(({ follows, claims, reviewed }, at) => ({
      id: featureId(at),
      name: featureId(at),
      verification: { command: `check ${featureId(at)}` },
      dependencies: follows && at > 0 ? [featureId(at - 1)] : [],
      claims: claims ? ['src'] : [],
      review_policy: reviewed ? 'qa' : 'selftest',
    })),
  );

const whole = (recorder: CampaignRecorder): Program<ReadonlyArray<Breach>> =>
  Effect.gen(function* () {
    const { scenario, ids, breaches } = recorder;
    const { jobs, mostPasses, faults, lastFault } = scenario;

    function command(name: string, program: Program<unknown>, fault?: CampaignFault | null): Program<CommandEnding> {
      const meanwhile = Effect.forEach(ids, (id) => command('merge a feature', mergeWork(`${NAME}-${id}`)));
      return recorder.perform(
        name,
        program,
        fault ? { kind: fault.kind, after: fault.at, meanwhile } : null,
        (process) => watchingRefs(WATCHED, (move) => recorder.moves.push(move), process),
      );
    }
    const run = (max_iterations: number | undefined, fault?: CampaignFault): Program<CommandEnding> =>
      Effect.tap(command('run', runCampaign({ jobs, max_iterations }), fault), () =>
        Effect.map(recorder.othersDone, () => recorder.runEnded()),
      );

    yield* initCampaign({ name: NAME, from: { file: 'features.json', text: planOf(scenario) } });
    for (const fault of faults) yield* run(mostPasses, fault);
    breaches.push(
      ...unless('budget', {
        'the campaign took more passes than it had': recorder.executorTurns <= (mostPasses ?? Infinity),
      }),
    );

    recorder.calm = true;
    for (let round = 1; round <= MOST_ROUNDS; round++) {
      for (const { spec } of featuresOf(yield* readCampaign(NAME), 'blocked')) {
        yield* command('unblock', transitionFeature({ featureId: spec.id, to: 'pending' }));
      }
      if (!(yield* run(999)).issues.length) break;
    }
    const { struck } = yield* command(
      'merge',
      mergeCampaign(NAME),
      lastFault && { ...lastFault, at: lastFault.at % MERGE_EFFECTS },
    );
    yield* recorder.othersDone;
    if (struck) yield* command('merge', mergeCampaign(NAME));

    const git = yield* Git;
    const [landed, campaign] = [yield* filesAt(git, 'refs/heads/main'), yield* readCampaign(NAME)];
    return [
      ...(yield* recorder.checkMoves()),
      ...(yield* audit),
      ...breaches,
      ...unless('convergence', {
        'the campaign did not reach the base': campaign.merged !== null && ids.every((id) => `${id}.txt` in landed),
        'a worktree is left': (yield* git.checkouts).length === 1,
      }),
    ];
  });

/** Plays a campaign through the real engine, in a world of its own. */
export async function playCampaign(scenario: CampaignScenario): Promise<Played> {
  const recorder = new CampaignRecorder(scenario);
  const world = await createWorld({
    files: { 'README.md': '# Simulated\n' },
    programs: Object.fromEntries(recorder.ids.map((id) => [`check ${id}`, recorder.check(id)])),
    agent: (request, files, nowMs) => recorder.turn(request, files, nowMs),
  });
  const breaches = await world
    .run(whole(recorder))
    .catch((error: unknown): Breach[] => [{ checker: 'convergence', message: `the campaign broke down: ${error}` }]);
  return { breaches, steps: recorder.steps };
}
