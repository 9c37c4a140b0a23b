import { EventEmitter } from 'node:events';
import { Readable, Writable } from 'node:stream';
import { ASSAY } from '../../src/cli/program.ts';
import { runCli } from '../../src/commands/frame/run.ts';
import { WORLD_PROJECT } from '../../src/testing/world.ts';

/** What a person sees who types these lines: both outputs in order, and any exit status but 0. */
export async function transcript(world, ...lines) {
  let shown = '';
  const output = () =>
    new Writable({
      write(chunk, _, done) {
        shown += chunk;
        done();
      },
    });
  for (const line of lines) {
    shown += `$ assay ${line}\n`;
    const words = line.match(/"[^"]*"|\S+/g).map((word) => word.replaceAll('"', ''));
    const io = Object.assign(new EventEmitter(), {
      argv: ['node', 'assay', ...words],
      execArgv: [],
      env: world.env ?? {},
      stdin: Readable.from([]),
      stdout: output(),
      stderr: output(),
      cwd: () => WORLD_PROJECT.checkout,
    });
    const status = await runCli({ ...ASSAY, layer: () => world.layer, io });
    shown += status ? `[exit ${status}]\n\n` : '\n';
  }
  return shown;
}
