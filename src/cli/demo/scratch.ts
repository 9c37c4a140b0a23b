import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import * as Effect from 'effect/Effect';
import { type Environment, findExecutable } from '../../adapters/process/environment.ts';
import { Terminal } from '../../commands/frame/terminal.ts';
import { type AssayError, failure } from '../../core/errors.ts';
import { scratchEnv } from '../../testing/model-server.ts';
import { createCodexHome } from '../../testing/scripted-model.ts';

interface ScratchRequest {
  readonly name: string;
  readonly files: Readonly<Record<string, string>>;
  /** Without it, no Codex is set up. */
  readonly codex?: { readonly program: string | undefined; readonly modelUrl: string };
}

interface Scratch {
  readonly repository: string;
  readonly env: Environment;
}

async function build(userEnv: Environment, { name, files, codex }: ScratchRequest): Promise<Scratch> {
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

export const attempt = <A>(action: () => Promise<A>): Effect.Effect<A, AssayError> =>
  Effect.tryPromise({
    try: action,
    catch: (cause) =>
      failure('io_failed', `The demo could not be set up: ${cause}`, 'It needs git, and a temporary folder.'),
  });

/** A new repository, and an environment in which nothing of the user's is in reach. */
export const scratchRepository = (userEnv: Environment, request: ScratchRequest): Effect.Effect<Scratch, AssayError> =>
  attempt(() => build(userEnv, request));

/** Shows the command that would do what the demo does next. */
export const step = (line: string): Effect.Effect<void, never, Terminal> =>
  Effect.flatMap(Terminal, ({ out, paint }) => out(`\n${paint('cyan', `$ assay ${line}`)}`));
