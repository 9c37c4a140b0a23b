import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { text } from 'node:stream/consumers';
import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import { afterAll, afterEach, beforeAll, beforeEach, describe, it } from 'vitest';
import { Project } from '../../src/services/project.ts';

/** Gives each test a store that does not exist yet. Each `run` builds its layer anew, as a new command would. */
export function scratchStore() {
  let top: string;
  beforeEach(() => {
    top = fs.mkdtempSync(`${tmpdir()}/assay-store-`);
  });
  afterEach(() => fs.rmSync(top, { recursive: true }));
  return {
    get path() {
      return `${top}/git/assay`;
    },
    run(layer, effect) {
      const project = Layer.succeed(Project, { checkout: top, directory: '', store: this.path, workspace: top });
      return Effect.runPromise(Effect.provide(Effect.scoped(effect), Layer.provide(layer, project)));
    },
  };
}

export function conforms(store, cases, layers) {
  describe.each(Object.entries(layers))('%s', (_, layer) => {
    for (const { name, run } of cases) it(name, () => store.run(layer, run));
  });
}

/** Gives the function that starts `store-user.ts` on the store, in a process of its own. */
export function otherProcesses(store) {
  const children = [];
  let folder: string;
  beforeAll(() => {
    folder = fs.mkdtempSync(`${tmpdir()}/assay-store-user-`);
    fs.symlinkSync(fs.realpathSync('node_modules'), `${folder}/node_modules`);
    execFileSync(process.execPath, ['scripts/build.mjs', 'test/adapters/store-user.ts', `${folder}/user.cjs`]);
  });
  afterEach(() => {
    for (const child of children.splice(0)) child.kill('SIGKILL');
  });
  afterAll(() => fs.rmSync(folder, { recursive: true }));

  return (action, { fileLimitKb = 'unlimited' } = {}) => {
    const command = [process.execPath, `${folder}/user.cjs`, store.path, action];
    const child = spawn('bash', ['-c', `ulimit -f ${fileLimitKb}; exec "$@"`, 'bash', ...command], {
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    children.push(child);
    return {
      pid: child.pid,
      ready: () => once(child.stdout, 'data'),
      result: async () => JSON.parse(await text(child.stdout)),
      kill: () => Promise.all([once(child, 'exit'), child.kill('SIGKILL')]),
    };
  };
}
