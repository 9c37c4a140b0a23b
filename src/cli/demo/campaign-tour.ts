import { join } from 'node:path';
import * as Deferred from 'effect/Deferred';
import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import { inMemoryAgent } from '../../adapters/in-memory/scripted.ts';
import type { Frame, Reply } from '../../commands/frame/command.ts';
import { Terminal } from '../../commands/frame/terminal.ts';
import { columns, paragraphs } from '../../commands/render/table.ts';
import { renderEvidence } from '../../commands/render/work.ts';
import { type AssayError, errorOf } from '../../core/errors.ts';
import { Observer, type Progress } from '../../engine/progress.ts';
import { withBoard } from '../../features/campaign/commands/board.ts';
import { featureTable } from '../../features/campaign/commands/render.ts';
import { progressText } from '../../features/campaign/commands/run.ts';
import { campaignView } from '../../features/campaign/model/overview.ts';
import { initCampaign } from '../../features/campaign/operations/init.ts';
import { mergeCampaign } from '../../features/campaign/operations/merge.ts';
import { runCampaign } from '../../features/campaign/operations/run.ts';
import { inspectCampaign } from '../../features/campaign/operations/status.ts';
import { liveLayer } from '../../library/live.ts';
import type { Agent } from '../../services/agent.ts';
import { Files } from '../../services/files.ts';
import { CAMPAIGN, FEATURES, PASSES, REPOSITORY } from './campaign-story.ts';
import { scratchRepository } from './stage.ts';

/** Long enough to be seen in the table. */
const PASS_MS = 800;
const LONGEST_WAIT_MS = 60_000;

const CAUGHT = "Caught: F002 passes its own check, but breaks F001's once merged. It goes back to its agent.";

function scriptedAgent(firstLanding: Deferred.Deferred<void>): Layer.Layer<Agent, never, Files> {
  const passes = new Map(Object.entries(PASSES).map(([id, all]) => [id, [...all]]));
  return inMemoryAgent(({ role, featureId = '', cwd, obligations }) =>
    Effect.gen(function* () {
      if (role === 'reviewer') {
        return { answer: JSON.stringify({ result: 'PASS', summary: 'The three fit together.', met: obligations }) };
      }
      const { summary = '', writes = {}, isLate = false } = passes.get(featureId)?.shift() ?? {};
      yield* Effect.sleep(PASS_MS);
      if (isLate) yield* Effect.ignore(Effect.timeout(firstLanding, LONGEST_WAIT_MS));
      for (const [path, text] of Object.entries(writes))
        yield* Effect.orDie((yield* Files).write(join(cwd, path), text));
      return { answer: JSON.stringify({ status: 'complete', summary }) };
    }),
  );
}

export const tour: Effect.Effect<Reply, AssayError, Frame> = Effect.gen(function* () {
  const { out, paint, env: userEnv } = yield* Terminal;
  const { repository, env } = yield* scratchRepository(userEnv, { name: 'blog', files: REPOSITORY });
  const firstLanding = yield* Deferred.make<void>();
  const services = Layer.provideMerge(scriptedAgent(firstLanding), liveLayer({ root: repository, env }));
  const step = (line: string): Effect.Effect<void> => out(`\n${paint('cyan', `$ assay ${line}`)}`);
  const watch = (progress: Progress): Effect.Effect<void> => {
    const type = 'event' in progress && progress.event.type;
    if (type === 'feature_finished') return Effect.asVoid(Deferred.succeed(firstLanding, undefined));
    return type === 'landing_refused' ? out(paint('yellow', `  -> ${CAUGHT}`)) : Effect.void;
  };

  yield* out(`A scratch repository with three features to build: ${repository}`);
  yield* out('The agent and the reviewer are scripted. The checks, the queue and the merges are real.');
  const campaign = yield* Effect.gen(function* () {
    yield* step(`campaign init "Link to blog posts" --from features.json --name ${CAMPAIGN}`);
    const from = { file: 'features.json', text: JSON.stringify({ features: FEATURES }) };
    yield* out(featureTable(yield* initCampaign({ goal: 'Link to blog posts', from, name: CAMPAIGN })));
    yield* step('campaign run --jobs 2');
    const outcome = yield* Effect.provideService(withBoard(runCampaign({ jobs: 2 })), Observer, watch);
    if (outcome.issues.length) return yield* errorOf(outcome.issues);
    yield* out(`\n${progressText(outcome.campaign)}`);
    yield* step(`branch merge --campaign ${CAMPAIGN}`);
    yield* out(renderEvidence(paint, yield* Effect.provideService(mergeCampaign(CAMPAIGN), Observer, watch)));
    return (yield* inspectCampaign({ name: CAMPAIGN })).campaign;
  }).pipe(Effect.provide(services));

  const places = [
    ['The regression', `assay work log ${CAMPAIGN}-F002 --project-root ${repository}`],
    ['The commits', `git -C ${repository} log --graph --oneline`],
  ];
  return {
    data: { agent: 'scripted', repository, campaign: campaignView(campaign) },
    text: paragraphs(`Where to look:\n${columns(places, '  ')}`, paint('green', 'The campaign is merged.')),
  };
});
