import { randomUUID } from 'node:crypto';
import { homedir, tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import * as Context from 'effect/Context';
import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import type * as Scope from 'effect/Scope';
import { agentLayer } from '../adapters/agents/layer.ts';
import { artifactsLayer } from '../adapters/filesystem/artifacts.ts';
import { removeAll } from '../adapters/filesystem/disk.ts';
import { filesLayer } from '../adapters/filesystem/files.ts';
import { homeDiskLayer } from '../adapters/filesystem/home-disk.ts';
import { ledgerLayer } from '../adapters/filesystem/ledger.ts';
import { gitLayer } from '../adapters/git/index.ts';
import { type LocateRequest, locateProject } from '../adapters/git/repository.ts';
import { liveHost } from '../adapters/host.ts';
import { webhookLayer } from '../adapters/http/webhook.ts';
import { runnerLayer } from '../adapters/process/runner.ts';
import { sandboxLayer } from '../adapters/sandbox/index.ts';
import { indexLayer } from '../adapters/sqlite/index.ts';
import { lockLayer } from '../adapters/sqlite/lock.ts';
import type { AssayError } from '../core/errors.ts';
import { secretsAmong } from '../core/redact.ts';
import { Features, type PromptRewriter, Prompts } from '../engine/feature.ts';
import type { Guard } from '../engine/guards/guard.ts';
import { refuseIf, type Services } from '../engine/program.ts';
import { Secrets } from '../engine/secrets.ts';
import { forgeLayer } from '../features/delivery/adapters/layer.ts';
import { learningLayer } from '../features/learning/adapters/layers.ts';
import type { AgentService } from '../services/agent.ts';
import { Home } from '../services/home.ts';
import { Host } from '../services/host.ts';
import { Ledger, type LedgerService } from '../services/ledger.ts';
import { Project, type ProjectLocation } from '../services/project.ts';
import { Runner, type RunnerService } from '../services/runner.ts';

/** A service of one's own, or a function that builds one on the built-in service. */
export type Replacement<Service> = Service | ((builtIn: Service) => Service);

export interface AssayOptions {
  /** The project's folder. Without it, the project is the one around `cwd`. */
  readonly root?: string;
  /** The default is the current folder. */
  readonly cwd?: string;
  /** What git, agents and checks inherit, and where `ASSAY_HOME` is looked up. */
  readonly env: Readonly<Record<string, string | undefined>>;
  /** By the name that `agent:` gives in `WORKFLOW.md`. They come before profiles and built-in agents. */
  readonly agents?: Readonly<Record<string, AgentService>>;
  /** Each is switched on by its name under `## Guard Modules`. */
  readonly guards?: ReadonlyArray<Guard>;
  readonly prompts?: PromptRewriter;
  readonly ledger?: Replacement<LedgerService>;
  /** Starts agents, Setup and validations. Assay's own calls to git do not go through it. */
  readonly runner?: Replacement<RunnerService>;
}

const replaced = <Id, Service extends object, E, R>(
  tag: Context.Tag<Id, Service>,
  builtIn: Layer.Layer<Id, E, R>,
  own: Replacement<Service> | undefined,
): Layer.Layer<Id, E, R> => {
  if (!own) return builtIn;
  if (typeof own !== 'function') return Layer.succeed(tag, own);
  return Layer.map(builtIn, (context) => Context.make(tag, own(Context.get(context, tag))));
};

/** The built-in guards bring several parsers, which a command that only looks at works has no use for. */
const guardsLayer = (guards: ReadonlyArray<Guard>): Layer.Layer<never, AssayError> =>
  Effect.promise(() => import('../engine/guards/registry.ts')).pipe(
    Effect.map(({ ExtraGuards, guardNameIssues }) =>
      Layer.effect(ExtraGuards, Effect.as(refuseIf(guardNameIssues(guards)), guards)),
    ),
    Layer.unwrapEffect,
  );

export const featuresLayer: Layer.Layer<Features> = Layer.succeed(
  Features,
  Effect.promise(async () => (await import('./features.ts')).FEATURES),
);

type Locate = (request: LocateRequest) => Effect.Effect<ProjectLocation, AssayError, Scope.Scope>;

/** A name that is free. Whatever is made under it goes when the scope closes. */
const scratchPath = Effect.acquireRelease(
  Effect.sync(() => join(tmpdir(), `assay-${randomUUID()}`)),
  (path) => Effect.ignore(removeAll(path)),
);

/** Real git, disk, SQLite, processes and agents, for one project. */
export const liveLayer = (options: AssayOptions): Layer.Layer<Services, AssayError> => layerAt(locateProject, options);

/** The same for a folder that may be no repository. It can start programs and read files; git and ledgers are void. */
export const unlocatedLayer = (options: AssayOptions): Layer.Layer<Services, AssayError> =>
  layerAt(
    ({ cwd, root }) =>
      Effect.map(scratchPath, (store) => ({ checkout: root ?? cwd, directory: '', store, workspace: store })),
    options,
  );

function layerAt(locate: Locate, options: AssayOptions): Layer.Layer<Services, AssayError> {
  const { env, agents, guards, prompts, ledger, runner } = options;
  const cwd = resolve(options.cwd ?? '.');
  const root = options.root === undefined ? null : resolve(cwd, options.root);
  const home = resolve(cwd, env.ASSAY_HOME || join(env.HOME || homedir(), '.assay'));
  const settings = Layer.mergeAll(
    Layer.succeed(Secrets, secretsAmong(env)),
    Layer.succeed(Host, liveHost(env, home)),
    Layer.effect(
      Home,
      Effect.map(Project, ({ store, workspace }) => ({
        folder: home,
        // Only a folder that is no repository has one scratch path for both.
        project: store === workspace ? null : basename(workspace),
        env,
      })),
    ),
    homeDiskLayer(home, lockLayer),
    guards ? guardsLayer(guards) : Layer.empty,
    prompts ? Layer.succeed(Prompts, prompts) : Layer.empty,
  );
  return Layer.mergeAll(
    agentLayer(env, agents),
    learningLayer(home, env),
    forgeLayer,
    replaced(Ledger, ledgerLayer, ledger),
    featuresLayer,
    artifactsLayer,
    indexLayer,
    gitLayer(env),
  ).pipe(
    Layer.provideMerge(sandboxLayer),
    Layer.provideMerge(Layer.mergeAll(replaced(Runner, runnerLayer(env), runner), lockLayer, filesLayer, webhookLayer)),
    Layer.provideMerge(settings),
    Layer.provideMerge(Layer.scoped(Project, locate({ cwd, root, home, env }))),
    // Effect builds a layer once however often it is named, and two projects must not share a ledger.
    Layer.fresh,
  );
}
