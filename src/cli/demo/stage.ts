import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import type * as Scope from 'effect/Scope';
import { inMemoryAgent } from '../../adapters/in-memory/scripted.ts';
import { type Environment, findExecutable } from '../../adapters/process/environment.ts';
import { type AssayError, failure } from '../../core/errors.ts';
import type { Services } from '../../engine/program.ts';
import { liveLayer } from '../../library/live.ts';
import { Agent } from '../../services/agent.ts';
import { Files } from '../../services/files.ts';
import { type ModelReply, scratchEnv } from '../../testing/model-server.ts';
import { applyPatch, createCodexHome, say, startScriptedModel } from '../../testing/scripted-model.ts';
import { REPOSITORY, type ScriptedTurn, TURNS } from './story.ts';

export interface DemoSetup {
  readonly repository: string;
  readonly services: Layer.Layer<Services, AssayError>;
  readonly agent: 'codex' | 'scripted';
  /** Who plays the agent, and why, for a person. */
  readonly agentNote: string;
}

const added = ([path, text]: [string, string]): string =>
  `*** Add File: ${path}\n${text.trimEnd().replace(/^/gm, '+')}`;

const repliesFor = ({ writes, answer }: ScriptedTurn): ReadonlyArray<ModelReply> => [
  ...Object.entries(writes).map((file) => applyPatch(added(file))),
  say(answer),
];

function scriptedAgent(): Layer.Layer<Agent, never, Files> {
  const turns = [...TURNS];
  return inMemoryAgent(({ cwd }) =>
    Effect.gen(function* () {
      const turn = turns.shift();
      for (const [path, text] of Object.entries(turn?.writes ?? {}))
        yield* Effect.orDie((yield* Files).write(join(cwd, path), text));
      return { answer: JSON.stringify(turn?.answer ?? null) };
    }),
  );
}

/** Only the copy that was installed beside Assay: the demo never starts the user's own Codex. */
const bundledCodex = (): string | undefined =>
  createRequire(import.meta.url)
    .resolve.paths('@openai/codex')
    ?.slice(0, 2)
    .map((modules) => join(modules, '.bin', 'codex'))
    .find((program) => fs.existsSync(program));

interface Setting {
  readonly name: string;
  readonly files: Readonly<Record<string, string>>;
  /** Without it, no Codex is set up. */
  readonly codex?: { readonly program: string | undefined; readonly modelUrl: string };
}

interface Scratch {
  readonly repository: string;
  readonly env: Environment;
}

async function build(userEnv: Environment, { name, files, codex }: Setting): Promise<Scratch> {
  const folder = fs.mkdtempSync(join(fs.realpathSync(tmpdir()), 'assay-demo-'));
  const [bin, home, repository] = [join(folder, 'bin'), join(folder, 'home'), join(folder, name)];
  for (const each of [bin, home]) fs.mkdirSync(each);
  const programs = { codex: codex?.program, git: await findExecutable(userEnv, 'git', folder) };
  for (const [program, target] of Object.entries(programs))
    if (target) fs.symlinkSync(fs.realpathSync(target), join(bin, program));
  const env = codex
    ? await createCodexHome({ home, modelUrl: codex.modelUrl, programFolders: [bin] })
    : scratchEnv(home, [bin]);
  fs.writeFileSync(join(home, '.gitconfig'), '[user]\nname = Assay demo\nemail = demo@example.com\n');
  for (const [path, text] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(repository, path)), { recursive: true });
    fs.writeFileSync(join(repository, path), text);
  }
  for (const args of [
    ['init', '-b', 'main'],
    ['add', '.'],
    ['commit', '-m', `Add ${name}`],
  ]) {
    execFileSync('git', args, { cwd: repository, env, stdio: 'pipe' });
  }
  return { repository, env };
}

const attempt = <A>(action: () => Promise<A>): Effect.Effect<A, AssayError> =>
  Effect.tryPromise({
    try: action,
    catch: (cause) =>
      failure('io_failed', `The demo could not be set up: ${cause}`, 'It needs git, and a temporary folder.'),
  });

/** A new repository, and an environment in which nothing of the user's is in reach. */
export const scratchRepository = (userEnv: Environment, setting: Setting): Effect.Effect<Scratch, AssayError> =>
  attempt(() => build(userEnv, setting));

export const setUpDemo = (userEnv: Environment): Effect.Effect<DemoSetup, AssayError, Scope.Scope> =>
  Effect.gen(function* () {
    const model = yield* Effect.acquireRelease(
      attempt(() => startScriptedModel(TURNS.flatMap(repliesFor))),
      ({ close }) => Effect.promise(close),
    );
    const codex = bundledCodex();
    const { repository, env } = yield* scratchRepository(userEnv, {
      name: 'slugify',
      files: REPOSITORY,
      codex: { program: codex, modelUrl: model.url },
    });
    const live = liveLayer({ root: repository, env });

    const trouble = codex
      ? yield* Effect.flatMap(Agent, (agent) =>
          agent.check({ name: 'codex', profile: null, role: 'executor', cwd: repository }),
        ).pipe(Effect.provide(live), Effect.match({ onSuccess: () => null, onFailure: ({ message }) => message }))
      : 'The dev dependency @openai/codex is not installed.';
    if (!trouble) {
      return {
        repository,
        services: live,
        agent: 'codex',
        agentNote: 'the real Codex CLI, against a scripted model on loopback.',
      };
    }
    const services = Layer.provideMerge(scriptedAgent(), live);
    return { repository, services, agent: 'scripted', agentNote: `a scripted agent. ${trouble}` };
  });
