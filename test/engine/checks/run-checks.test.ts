import * as Effect from 'effect/Effect';
import { describe, expect, it } from 'vitest';
import { DEFAULT_WORKFLOW } from '../../../src/core/documents/workflow.ts';
import { defaultValidation } from '../../../src/core/spec/work-spec.ts';
import { confinementOf } from '../../../src/engine/checks/confine.ts';
import { runChecks } from '../../../src/engine/checks/run-checks.ts';
import { Git } from '../../../src/services/git.ts';
import { Ledger } from '../../../src/services/ledger.ts';
import { npmTest, project, source } from '../story.ts';

const check = (id, command, more) => ({ validation: { ...defaultValidation(id, command), ...more } });
const TEST = check('TEST', 'npm test');
const SECRET = 'correct-horse-battery';
const ENV = { path: '.env', content: new TextEncoder().encode(`KEY=${SECRET}`), hash: 'h', executable: false };

/** A project in which no work is ever created. `run` checks its main branch with some files written over it. */
async function withoutWork(programs) {
  const world = await project({ programs });
  const run = (writes, request, hooks) =>
    world.run(
      Effect.gen(function* () {
        const git = yield* Git;
        const parent = yield* git.resolve('refs/heads/main');
        const tree = yield* git.edit(
          parent,
          Object.entries(writes).map(([path, content]) => ({ path, content })),
        );
        const carried = { files: [], key: '', secrets: [] };
        const context = { owner: 'trial', directory: '', carried, ...confinementOf(DEFAULT_WORKFLOW) };
        return yield* runChecks({ ...context, tree, parent, setup: [], checks: [TEST], ...request }, hooks);
      }),
    );
  return { world, run };
}

describe('runChecks', () => {
  it('judges the tree that it is given, and starts no ledger', async () => {
    const { world, run } = await withoutWork();
    const [[red], [green]] = [await run({}), await run(source('a + b'))];
    expect(red).toMatchObject({ status: 'failed', detail: 'failed with exit 1', census: { totals: { failed: 1 } } });
    expect(green).toMatchObject({ status: 'passed', durationMs: 2000, census: { totals: { passed: 1 } } });
    expect(await world.run(Effect.flatMap(Ledger, (ledger) => ledger.list('works')))).toEqual([]);
  });

  it('gives each check what Setup, Carry and the checks before it made, and masks secrets', async () => {
    const { run } = await withoutWork({
      'npm ci': () => ({ exitCode: 0, writes: { 'dist/lib.js': 'installed' } }),
      'npm run build': () => ({ exitCode: 0, writes: { 'dist/sum.js': 'built' } }),
      'npm test': (files) => ({
        exitCode: 0,
        output: [files['dist/lib.js'], files['dist/sum.js'], files['.env']].join(' '),
      }),
    });
    const results = await run(
      {},
      {
        setup: [{ command: 'npm ci', inputs: [] }],
        carried: { files: [ENV], key: 'env', secrets: [SECRET] },
        checks: [check('BUILD', 'npm run build'), TEST],
      },
    );
    expect(results).toMatchObject([{ leftFiles: true }, { output: 'installed built KEY=[redacted]' }]);
  });

  it("keeps to each check's timeout and retries", async () => {
    let tries = 0;
    const { run } = await withoutWork({ flaky: () => npmTest(source(tries++ ? 'a + b' : 'a - b')) });
    const checks = [check('SLOW', 'npm test', { timeout_ms: 1000 }), check('FLAKY', 'flaky', { retries: 1 })];
    expect(await run({}, { checks })).toMatchObject([
      { status: 'timed_out' },
      { status: 'passed', flakyTests: ['adds'] },
    ]);
  });

  it('fails every check for a Setup that fails, unless the caller ends the run there', async () => {
    const { world, run } = await withoutWork({ 'npm ci': () => ({ exitCode: 1, output: 'No network.' }) });
    const request = { setup: [{ command: 'npm ci', inputs: [] }] };
    expect(await run({}, request)).toMatchObject([{ status: 'setup_failed', output: 'No network.' }]);
    await expect(run({}, request, { onSetupFailure: ({ output }) => Effect.dieMessage(output) })).rejects.toThrow(
      'No network.',
    );
    expect(world.commands).not.toContain('npm test');
  });
});
