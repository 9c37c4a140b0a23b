import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import { agentLayer } from '../adapters/agents.ts';
import { artifactsLayer } from '../adapters/filesystem/artifacts.ts';
import { filesLayer } from '../adapters/filesystem/files.ts';
import { ledgerLayer } from '../adapters/filesystem/ledger.ts';
import { gitLayer } from '../adapters/git/index.ts';
import { locateProject } from '../adapters/git/locate.ts';
import { webhookLayer } from '../adapters/http/webhook.ts';
import type { Environment } from '../adapters/process/environment.ts';
import { runnerLayer } from '../adapters/process/runner.ts';
import { indexLayer } from '../adapters/sqlite/index.ts';
import { lockLayer } from '../adapters/sqlite/lock.ts';
import type { AssayError } from '../core/errors.ts';
import { secretsAmong } from '../core/redact.ts';
import type { Services } from '../engine/program.ts';
import { Secrets } from '../engine/secrets.ts';
import { Project } from '../services/project.ts';
import { Terminal } from './cli/terminal.ts';

/** Real git, disk, SQLite, processes and agents, for the project at `root` or else around `cwd`. */
export function servicesAt(cwd: string, root: string | null, env: Environment): Layer.Layer<Services, AssayError> {
  const home = resolve(cwd, env.ASSAY_HOME || join(env.HOME || homedir(), '.assay'));
  return Layer.mergeAll(agentLayer(env), ledgerLayer, artifactsLayer, indexLayer, gitLayer(env)).pipe(
    Layer.provideMerge(Layer.mergeAll(runnerLayer(env), lockLayer, filesLayer, webhookLayer)),
    Layer.provideMerge(Layer.succeed(Secrets, secretsAmong(env))),
    Layer.provideMerge(Layer.effect(Project, locateProject({ cwd, root, home, env }))),
  );
}

export const liveLayer = (root: string | null): Layer.Layer<Services, AssayError, Terminal> =>
  Layer.unwrapEffect(Effect.map(Terminal, ({ cwd, env }) => servicesAt(cwd, root, env)));
