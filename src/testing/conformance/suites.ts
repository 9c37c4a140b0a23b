import assert from 'node:assert/strict';
import { mkdir, mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import type * as Scope from 'effect/Scope';
import { filesLayer } from '../../adapters/filesystem/files.ts';
import { settle } from '../../library/call.ts';
import type { Agent, AgentChoice } from '../../services/agent.ts';
import type { Artifacts } from '../../services/artifacts.ts';
import type { Files } from '../../services/files.ts';
import type { Git } from '../../services/git.ts';
import type { Index } from '../../services/index.ts';
import type { Ledger } from '../../services/ledger.ts';
import type { Lock } from '../../services/lock.ts';
import { Project } from '../../services/project.ts';
import type { Runner } from '../../services/runner.ts';
import { type Delivery, Webhook } from '../../services/webhook.ts';
import { agentConformance } from './agent.ts';
import type { ConformanceCase } from './case.ts';
import { filesConformance } from './files.ts';
import { gitConformance } from './git.ts';
import { type AddRemote, gitRemotesConformance } from './git-remotes.ts';
import { runnerConformance } from './runner.ts';
import { artifactsConformance, indexConformance, ledgerConformance, lockConformance } from './stores.ts';

/** Sets up a server that meets every post in the given way. Its redirects lead back to itself. */
export type Listen = (
  delivery: Delivery,
) => Effect.Effect<{ readonly url: string; readonly bodies: ReadonlyArray<string> }, unknown, Scope.Scope>;

const json = JSON.stringify({ text: 'héllo "😀"\n' });

export function webhookConformance(listen: Listen): ReadonlyArray<ConformanceCase<Webhook>> {
  const webhookCase = (name: string, delivery: Delivery): ConformanceCase<Webhook> => ({
    name,
    run: Effect.gen(function* () {
      const { url, bodies } = yield* listen(delivery);
      const timeoutMs = delivery === 'timed_out' ? 50 : 10_000;
      assert.equal(yield* Effect.uninterruptible((yield* Webhook).post({ url, json, timeoutMs })), delivery);
      if (typeof delivery === 'number') assert.deepEqual(bodies, [json]);
    }),
  });
  return [
    webhookCase('posts the text as it is', 204),
    webhookCase('reports a refusal, and does not try again', 500),
    webhookCase('follows no redirect', 307),
    webhookCase('gives up on a silent server', 'timed_out'),
    webhookCase('reports a server that hangs up', 'unreachable'),
  ];
}

/** Hand it to any test runner. `run` rejects with the failed assertion, or with the adapter's own error. */
export interface ConformanceTest {
  readonly name: string;
  readonly run: () => Promise<void>;
}

/** It is built anew for each test, over real files and a `Project` in an empty scratch folder. */
export type AdapterLayer<Service> = Layer.Layer<Service, unknown, Project | Files>;
export type ConformanceSuite = ReadonlyArray<ConformanceTest>;

async function runInScratch<Service>(
  { run }: ConformanceCase<Service | Project | Files>,
  adapter: AdapterLayer<Service>,
): Promise<void> {
  const top = await realpath(await mkdtemp(join(tmpdir(), 'assay-conformance-')));
  const [checkout, store, workspace] = [join(top, 'checkout'), join(top, 'store'), join(top, 'workspace')];
  try {
    await Promise.all([mkdir(checkout), mkdir(workspace)]);
    const scratch = Layer.merge(filesLayer, Layer.succeed(Project, { checkout, directory: '', store, workspace }));
    settle(await run.pipe(Effect.scoped, Effect.provide(adapter), Effect.provide(scratch), Effect.runPromiseExit));
  } finally {
    await rm(top, { recursive: true, force: true });
  }
}

const testsOf = <Service>(
  cases: ReadonlyArray<ConformanceCase<NoInfer<Service> | Project | Files>>,
  adapter: AdapterLayer<Service>,
): ConformanceSuite => cases.map((each) => ({ name: each.name, run: () => runInScratch(each, adapter) }));

/** For each service, the tests that Assay's own adapters pass. */
export const conformance = {
  ledger: (adapter: AdapterLayer<Ledger>): ConformanceSuite => testsOf(ledgerConformance, adapter),
  artifacts: (adapter: AdapterLayer<Artifacts>): ConformanceSuite => testsOf(artifactsConformance, adapter),
  index: (adapter: AdapterLayer<Index>): ConformanceSuite => testsOf(indexConformance, adapter),
  lock: (adapter: AdapterLayer<Lock>): ConformanceSuite => testsOf(lockConformance, adapter),
  files: (adapter: AdapterLayer<Files>): ConformanceSuite => testsOf(filesConformance, adapter),
  /** It must offer `echo`, `cat`, `false`, `printenv`, `seq`, `sleep` and `touch`, and no program named `absent`. */
  runner: (adapter: AdapterLayer<Runner>): ConformanceSuite => testsOf(runnerConformance, adapter),
  /** The agent must obey the prompts `edit`, `nothing`, `fail` and `hang`. */
  agent: (
    adapter: AdapterLayer<Agent>,
    { name, profile = null }: Pick<AgentChoice, 'name'> & Partial<Pick<AgentChoice, 'profile'>> = { name: 'subject' },
  ): ConformanceSuite => testsOf(agentConformance({ name, profile }), adapter),
  /** Building it must make `Project.checkout` an empty repository on `main`, with an identity to commit under. */
  git: (adapter: AdapterLayer<Git>): ConformanceSuite => testsOf(gitConformance, adapter),
  gitRemotes: (adapter: AdapterLayer<Git>, addRemote: AddRemote): ConformanceSuite =>
    testsOf(gitRemotesConformance(addRemote), adapter),
  webhook: (adapter: AdapterLayer<Webhook>, listen: Listen): ConformanceSuite =>
    testsOf(webhookConformance(listen), adapter),
};
