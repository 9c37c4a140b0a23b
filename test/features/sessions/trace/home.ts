import { EventEmitter } from 'node:events';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { Readable, Writable } from 'node:stream';
import * as Effect from 'effect/Effect';
import { onTestFinished } from 'vitest';
import { terminalLayer, unlocatedTerminalLayer } from '../../../../src/cli/live.ts';
import { ASSAY } from '../../../../src/cli/program.ts';
import { runCli } from '../../../../src/commands/frame/run.ts';
import { spoolFolder } from '../../../../src/features/sessions/model/hook/places.ts';
import { unlocatedLayer } from '../../../../src/library/live.ts';

/** A real home, not yet made, and a folder beside it that is no repository. */
export function scratchHome() {
  const top = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'assay-traces-')));
  onTestFinished(() => fs.rmSync(top, { recursive: true }));
  const [folder, cwd] = [join(top, 'home'), join(top, 'app')];
  fs.mkdirSync(cwd);
  const env = { ASSAY_HOME: folder, HOME: top, PATH: process.env.PATH, GIT_CEILING_DIRECTORIES: top };

  function write(path, content) {
    fs.mkdirSync(dirname(join(folder, path)), { recursive: true, mode: 0o700 });
    fs.writeFileSync(join(folder, path), content, { mode: 0o600 });
  }
  const paths = () => fs.readdirSync(folder, { recursive: true }).sort();
  const files = () => paths().filter((path) => !path.startsWith('locks') && fs.statSync(join(folder, path)).isFile());

  async function assay(line) {
    const seen = { stdout: '', stderr: '' };
    const output = (name) =>
      new Writable({
        write(chunk, _, done) {
          seen[name] += chunk;
          done();
        },
      });
    const io = Object.assign(new EventEmitter(), {
      argv: ['node', 'assay', ...line.split(' ')],
      execArgv: [],
      env,
      stdin: Readable.from([]),
      stdout: output('stdout'),
      stderr: output('stderr'),
      cwd: () => cwd,
    });
    const status = await runCli({ ...ASSAY, layer: terminalLayer, unlocated: unlocatedTerminalLayer, io });
    return { status, ...seen };
  }

  return {
    folder,
    cwd,
    env,
    write,
    paths,
    files,
    assay,
    json: async (line) => JSON.parse((await assay(`${line} --json`)).stdout),
    contents: () =>
      files()
        .map((path) => fs.readFileSync(join(folder, path), 'utf8'))
        .join('\n'),
    run: (program) => Effect.runPromise(Effect.provide(program, unlocatedLayer({ cwd, env }))),
    spool(observations) {
      for (const each of observations) write(`${spoolFolder(each.session_id)}/${each.id}.json`, JSON.stringify(each));
    },
  };
}
