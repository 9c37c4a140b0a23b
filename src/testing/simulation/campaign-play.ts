import * as Effect from 'effect/Effect';
import * as Fiber from 'effect/Fiber';
import { surveyStreams } from '../../engine/ledger/streams.ts';
import { mergeWork } from '../../engine/operations/work/merge.ts';
import type { Program, Services } from '../../engine/program.ts';
import { featuresOf } from '../../features/campaign/model/state.ts';
import { initCampaign } from '../../features/campaign/operations/init.ts';
import { mergeCampaign } from '../../features/campaign/operations/merge.ts';
import { runCampaign } from '../../features/campaign/operations/run.ts';
import { readCampaign } from '../../features/campaign/operations/store.ts';
import { transitionFeature } from '../../features/campaign/operations/transition.ts';
import { Git } from '../../services/git.ts';
import { createWorld } from '../world.ts';
import type { CampaignFault, CampaignScenario } from './campaign-scenario.ts';
import { CampaignWitness, featureId } from './campaign-witness.ts';
import { type Breach, unless } from './checkers.ts';
import type { Played } from './play.ts';
import { asProcess, breakdowns, type Ending } from './process.ts';
import { filesAt, watchingRefs } from './witness.ts';

const NAME = 'sim';
const WATCHED = ['refs/heads/main', `refs/heads/campaign/${NAME}`];
const MERGE_EFFECTS = 80;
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

const audit: Program<ReadonlyArray<Breach>> = surveyStreams(({ id, kind, events }) =>
  Effect.succeed(
    kind
      .violations(events)
      .map(
        ({ invariant, seq, message }): Breach => ({ checker: invariant, message: `${id}, event ${seq}: ${message}` }),
      ),
  ),
).pipe(
  Effect.map(({ found, unreadable }) => [
    ...found.flat(),
    ...unless('convergence', { 'a ledger cannot be read': !unreadable.length }),
  ]),
);

const whole = (witness: CampaignWitness, steps: Array<Played['steps'][number]>): Program<ReadonlyArray<Breach>> =>
  Effect.gen(function* () {
    const { scenario, ids, breaches } = witness;
    const { jobs, mostPasses, faults, lastFault } = scenario;
    const context = yield* Effect.context<Services>();
    const others: Array<Fiber.RuntimeFiber<unknown, unknown>> = [];

    const command = (name: string, program: Program<unknown>, fault: CampaignFault | null = null): Program<Ending> =>
      Effect.gen(function* () {
        const intruder = Effect.forEach(ids, (id) => command('merge a feature', mergeWork(`${NAME}-${id}`)));
        const meanwhile = Effect.forkDaemon(Effect.interruptible(Effect.provide(intruder, context))).pipe(
          Effect.map((fiber) => others.push(fiber)),
          Effect.zipRight(Effect.sleep(1)),
        );
        const process = asProcess(program, fault && { kind: fault.kind, after: fault.at, meanwhile });
        const ending = yield* watchingRefs(WATCHED, (move) => witness.moves.push(move), process);
        steps.push({
          name,
          struck: ending.struck && fault ? fault.kind : null,
          codes: ending.issues.map(({ code }) => code),
        });
        breaches.push(...breakdowns(name, ending));
        return ending;
      });
    const run = (max_iterations: number | undefined, fault?: CampaignFault): Program<Ending> =>
      Effect.tap(command('run', runCampaign({ jobs, max_iterations }), fault), () =>
        Effect.map(Fiber.awaitAll(others), () => witness.runEnded()),
      );

    yield* initCampaign({ name: NAME, from: { file: 'features.json', text: planOf(scenario) } });
    for (const fault of faults) yield* run(mostPasses, fault);
    breaches.push(
      ...unless('budget', {
        'the campaign took more passes than it had': witness.executorTurns <= (mostPasses ?? Infinity),
      }),
    );

    witness.calm = true;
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
    yield* Fiber.awaitAll(others);
    if (struck) yield* command('merge', mergeCampaign(NAME));

    const git = yield* Git;
    const [landed, campaign] = [yield* filesAt(git, 'refs/heads/main'), yield* readCampaign(NAME)];
    return [
      ...(yield* witness.checkMoves()),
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
  const witness = new CampaignWitness(scenario);
  const world = await createWorld({
    files: { 'README.md': '# Simulated\n' },
    programs: Object.fromEntries(witness.ids.map((id) => [`check ${id}`, witness.check(id)])),
    agent: (request, files, nowMs) => witness.turn(request, files, nowMs),
  });
  const steps: Array<Played['steps'][number]> = [];
  const breaches = await world
    .run(whole(witness, steps))
    .catch((error: unknown): Breach[] => [{ checker: 'convergence', message: `the campaign broke down: ${error}` }]);
  return { breaches, steps };
}
