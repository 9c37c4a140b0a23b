import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import * as Effect from 'effect/Effect';
import { type Environment, findExecutable } from '../../adapters/process/environment.ts';
import { Terminal } from '../../commands/frame/terminal.ts';
import { type AssayError, failure } from '../../core/errors.ts';
import { WORKFLOW_FILE } from '../../core/places.ts';
import { UNCONFINED, whyNoSandbox } from '../../library/unconfined.ts';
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
  /** Why no sandbox can start. The workflow then asks for none. */
  readonly noSandbox: string | null;
}

type Place = Omit<Scratch, 'noSandbox'>;

async function makePlace(userEnv: Environment, { name, codex }: ScratchRequest): Promise<Place> {
  const folder = fs.mkdtempSync(join(fs.realpathSync(tmpdir()), 'assay-demo-'));
  const [bin, home, repository] = [join(folder, 'bin'), join(folder, 'home'), join(folder, name)];
  for (const each of [bin, home, repository]) fs.mkdirSync(each);
  const [git, bwrap] = await Promise.all(['git', 'bwrap'].map((program) => findExecutable(userEnv, program, folder)));
  for (const [program, target] of Object.entries({ codex: codex?.program, git, bwrap }))
    if (target) fs.symlinkSync(fs.realpathSync(target), join(bin, program));
  const env = codex
    ? await createCodexHome({ home, modelUrl: codex.modelUrl, programFolders: [bin] })
    : scratchEnv(home, [bin]);
  fs.writeFileSync(join(home, '.gitconfig'), '[user]\nname = Assay demo\nemail = demo@example.com\n');
  return { repository, env };
}

function commit({ repository, env }: Place, { name, files }: ScratchRequest): void {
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
}

export const attempt = <A>(action: () => Promise<A>): Effect.Effect<A, AssayError> =>
  Effect.tryPromise({
    try: action,
    catch: (cause) =>
      failure('io_failed', `The demo could not be set up: ${cause}`, 'It needs git, and a temporary folder.'),
  });

/** A new repository, and an environment in which nothing of the user's is in reach. */
export const scratchRepository = (userEnv: Environment, request: ScratchRequest): Effect.Effect<Scratch, AssayError> =>
  Effect.gen(function* () {
    const place = yield* attempt(() => makePlace(userEnv, request));
    const noSandbox = yield* whyNoSandbox({ root: place.repository, env: place.env });
    const files = { ...request.files, ...(noSandbox && { [WORKFLOW_FILE]: UNCONFINED }) };
    yield* attempt(async () => commit(place, { ...request, files }));
    return { ...place, noSandbox };
  });

export const sandboxNote = (noSandbox: string | null): string =>
  noSandbox
    ? `${noSandbox}\nSo this demo runs its scripted agent unconfined, and its checks too. Real work would stop here: \`assay doctor sandbox\` gives the fix.`
    : 'The checks run in a sandbox, with no network and no sight of your files.';

/** Shows the command that would do what the demo does next. */
export const step = (line: string): Effect.Effect<void, never, Terminal> =>
  Effect.flatMap(Terminal, ({ out, paint }) => out(`\n${paint('cyan', `$ assay ${line}`)}`));
