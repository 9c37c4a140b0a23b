import * as Effect from 'effect/Effect';
import { describe, expect, it } from 'vitest';
import { doTask } from '../../../src/engine/operations/work/create.ts';
import { workDiff } from '../../../src/engine/operations/work/read.ts';
import { runWork } from '../../../src/engine/operations/work/run.ts';
import { withSecrets } from '../../../src/engine/secrets.ts';
import { Git } from '../../../src/services/git.ts';
import { approves, BRANCH, created, dataOf, fixes, ID, project, says, source } from '../story.ts';

const SECRET = 'kT9wQz4LbN7xRc2V';
const CUSTOMERS = 'name,city\nAda,Leeds\n';
const IGNORED = 'dist/\nlocal/\n.env\n.env.local\n';
const FILES = {
  '.gitignore': IGNORED,
  '.env.example': 'SHARED_TOKEN=made-up-9f8e7d6c\n',
  '.env': 'SHARED_TOKEN=made-up-9f8e7d6c\nHOST=localhost\nDB_PASSWORD=postgres\n',
  'web/.env.local': `DB_PW=${SECRET}\n`,
  'local/customers.csv': CUSTOMERS,
  'dist/bundle.js': 'console.log("built");\n',
};
const base64 = (text) => Buffer.from(text).toString('base64');
const adds = (writes) => says('complete', 'Done.', { ...source('a + b'), ...writes });

async function judged(writes, options = { worktree: true }) {
  const declared = Object.keys(writes).map((path) => ({ path, reason: 'The task needs it.' }));
  const turn = { ...adds(writes), answer: { status: 'complete', summary: 'Done.', test_changes: declared } };
  const world = await created({ files: FILES, executor: [turn], reviewer: [approves] });
  const codes = await world.codes(runWork(ID, { ...options, max_iterations: 1 }));
  const { events, text } = await world.history();
  const { concerns } = dataOf(events, 'guard_recorded').findLast(({ guard }) => guard === 'secrets');
  return { world, codes, text, said: concerns.map(({ message }) => message).join('\n') };
}

/** Every message, name and file of the commits that the branch adds. */
const published = (world) =>
  world.run(
    Effect.gen(function* () {
      const git = yield* Git;
      const commits = yield* git.commitsSince('refs/heads/main', `refs/heads/${BRANCH}`);
      const diffs = yield* Effect.forEach(commits, ({ id }) => git.diff('refs/heads/main', id));
      return JSON.stringify([commits, diffs]);
    }),
  );

describe('the secrets guard', () => {
  it('names each leak by its place and never by its value, whatever was declared', async () => {
    const { world, codes, text, said } = await judged({
      'src/db.js': `// Settings\nexport const password = '${SECRET}';\n`,
      'src/auth.js': `'Basic ${base64(`app:${SECRET}`)}'`,
      'data.bin': `\0\0${SECRET}`,
      [`cache/${SECRET}.json`]: '{}',
      'fixtures/people.csv': CUSTOMERS,
    });
    expect(codes).toContain('guard_failed');
    for (const place of ['src/db.js:2', 'src/auth.js:1', 'data.bin', 'The name of cache/[redacted].json'])
      expect(said).toContain(`${place} holds a secret from web/.env.local`);
    expect(said).toContain("fixtures/people.csv is a copy of the operator's private local/customers.csv");
    expect(text + JSON.stringify(await world.run(workDiff(ID)))).not.toContain(SECRET);
  });

  it('fails a .gitignore that lets a private file out', async () => {
    const { said } = await judged({ '.gitignore': '.env\n.env.local\n' });
    expect(said).toMatch(/stops ignoring the operator's private local\/customers.csv, which .* Do not delete/);
  });

  it('knows a private file that was moved', async () => {
    const { said } = await judged({ 'local/customers.csv': null, 'people.csv': CUSTOMERS }, {});
    expect(said).toContain("people.csv is the operator's private local/customers.csv, and may be the only copy.");
  });

  it('passes examples, ordinary and made-up values, and what tools made', async () => {
    const { codes } = await judged({
      '.gitignore': 'local/\n.env*\n!.env.example\n!.env.sample\n',
      'web/.env.example': 'DB_PW=\nHOST=localhost\n',
      '.env.sample': FILES['.env'],
      'src/fixture.js': `['made-up-9f8e7d6c', 'postgres', 'ghp_${'a1B2'.repeat(9)}'];\n`,
      'src/bundle.js': FILES['dist/bundle.js'],
    });
    expect(codes).toEqual([]);
  });

  it("does not take the agent's own .env for the operator's in a later run", async () => {
    const settings = 'API_TOKEN=invented-by-the-agent-1\n';
    const executor = [says('continue', 'Half.', { 'api/.env': settings }), adds({ 'api/.env.example': settings })];
    const world = await created({ files: FILES, executor, reviewer: [approves] });
    await world.run(runWork(ID, { max_iterations: 1 }));
    expect(await world.codes(runWork(ID, { max_iterations: 2 }))).toEqual([]);
  });

  it('leaves no commit with the secret on the branch, once a pass has taken it out', async () => {
    const executor = [adds({ 'debug.txt': SECRET }), adds({ 'debug.txt': null })];
    const world = await created({ files: FILES, executor, reviewer: [approves] });
    expect(await world.codes(runWork(ID, { max_iterations: 2 }))).toEqual([]);
    expect(world.requests[1].prompt).toContain('debug.txt:1 holds a secret');
    expect((JSON.stringify(world.requests) + (await published(world))).includes(SECRET)).toBe(false);
  });
});

describe('what the operator types', () => {
  it('loses a secret before it is cut into a title or an ID', async () => {
    const reviewer = [{ answer: { ...approves.answer, met: ['REQ-1'] } }];
    const world = await project({ files: FILES, executor: [fixes()], reviewer });
    const task = `Use ${SECRET} ${'and so on '.repeat(57)}${SECRET}`;
    const { work, issues } = await world.run(doTask({ task, checks: ['npm test'], here: true }));
    expect([work.id, issues]).toEqual(['use-redacted', []]);
    expect(JSON.stringify([world.requests, await world.files('/repo/docs')])).not.toContain(SECRET.slice(0, 6));
  });

  it.each([{ checks: [`TOKEN=${SECRET} npm test`] }, { checks: ['npm test'], id: SECRET }])(
    'is refused where masking would change its meaning: %j',
    async (request) => {
      const world = await project();
      const error = await world.run(withSecrets(doTask({ task: 'Add', ...request }), [SECRET])).catch((each) => each);
      expect(error.issues).toMatchObject([{ code: 'invalid_input', message: expect.stringContaining('[redacted]') }]);
    },
  );
});
