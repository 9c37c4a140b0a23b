import * as Effect from 'effect/Effect';
import { describe, expect, it } from 'vitest';
import { streamOf } from '../../../../src/engine/ledger/history.ts';
import { reopenWork } from '../../../../src/engine/operations/work/amend.ts';
import { createWork } from '../../../../src/engine/operations/work/create.ts';
import { runWork, stopWork } from '../../../../src/engine/operations/work/run.ts';
import { Ledger } from '../../../../src/services/ledger.ts';
import { approves, BRIEF, bluffs, CONTRACT, created, fixes, ID, MINUTE_MS, says, source } from '../../story.ts';

const [SHARED, LOCAL] = ['.assay/config.toml', '.assay/config.local.toml'];
const HOOK = 'https://chat.example/hook/hush-hush';
const TELL = `[notify]\ncommand = ["tell"]\nwebhook = "${HOOK}"\n`;
const THEIRS = '[notify]\ncommand = ["theirs"]\n';

const told = ({ config = TELL, files = {}, programs = {}, ...seed } = {}) =>
  created({
    executor: [fixes()],
    reviewer: [approves],
    files: { '.gitignore': `${LOCAL}\n`, [SHARED]: config, ...files },
    programs: { tell: () => ({ exitCode: 0 }), ...programs },
    ...seed,
  });

const noticesOf = ({ launches }) =>
  launches.flatMap(({ argv, stdin }) => (argv[0] === 'tell' ? JSON.parse(stdin) : []));
const eventsOf = (world) => noticesOf(world).map(({ event }) => event);

const declaring = {
  writes: { ...source('a + b'), 'AGENTS.md': 'Be brief.\n' },
  answer: { status: 'complete', summary: 'Done.', test_changes: [{ path: 'AGENTS.md', reason: 'Asked for.' }] },
};

describe('a notice', () => {
  it.each([
    ['ready', 'ready', 'assay branch merge --work-id', { executor: [fixes()] }],
    ['stopped', 'stopped', '--max-iterations 5', { executor: [bluffs()] }],
    ['blocked', 'stopped', 'assay work reopen', { executor: [says('blocked', 'Which sum?')] }],
    ['approval_needed', 'awaiting_approval', 'assay work approve', { executor: [declaring] }],
    ['stopped', 'stopped', 'assay work resume', { files: { 'WORKFLOW.md': '## Setup\n- `absent`\n' } }],
  ])('says %s, once, of a work that is %s: %s', async (event, status, next, seed) => {
    const world = await told(seed);
    const codes = await world.codes(runWork(ID, { max_iterations: 1 }));
    const notices = noticesOf(world);
    expect(notices).toMatchObject([{ event, status, work_id: ID, next: expect.stringContaining(next) }]);
    expect(notices[0].issues.map(({ code }) => code)).toEqual(codes);
    expect(world.posts.map(({ url, json }) => [url, JSON.parse(json)])).toEqual([[HOOK, notices[0]]]);
  });

  it.each(['signal', 'work stop'])('tells of an interruption by %s', async (way) => {
    const stop = new AbortController();
    const world = await told({ executor: [] });
    const meanwhile = async () => void (way === 'signal' ? stop.abort() : world.run(stopWork(ID)));
    world.script('executor', { ...fixes(), meanwhile });
    await expect(world.run(runWork(ID), stop.signal)).rejects.toThrow(/interrupted|stopped on request/i);
    expect([eventsOf(world), world.posts.length]).toEqual([['interrupted'], 1]);
  });

  it('tells of a fault in Assay', async () => {
    const world = await told({ executor: [] });
    await expect(world.run(runWork(ID))).rejects.toThrow(/no further turn/);
    expect(noticesOf(world)).toMatchObject([{ event: 'stopped', issues: [{ code: 'internal_error' }] }]);
  });

  it.each([fixes(), bluffs(), declaring])('is not repeated by a resume that does nothing (%#)', async (turn) => {
    const world = await told({ executor: [turn] });
    await world.run(runWork(ID, { max_iterations: 1 }));
    await world.run(runWork(ID));
    expect(eventsOf(world)).toHaveLength(1);
  });

  it('is sent only for the chosen events', async () => {
    const world = await told({ config: `${TELL}on = ["blocked"]\n` });
    expect([await world.codes(runWork(ID)), eventsOf(world), world.posts]).toEqual([[], [], []]);
  });

  it('carries text as data, and keeps the address to itself', async () => {
    const question = `$(date) <!channel> ${HOOK}`;
    const world = await told({ config: TELL.replace('["tell"]', '"tell"'), executor: [says('blocked', question)] });
    await world.run(runWork(ID));
    const { argv, env, stdin } = world.launches.at(-1);
    expect(argv).toEqual(['bash', '-o', 'pipefail', '-c', 'tell']);
    expect(env).toMatchObject({ ASSAY_EVENT: 'blocked', ASSAY_WORK_ID: ID, ASSAY_TITLE: 'Make sum add' });
    expect(JSON.parse(stdin).issues[0].message).toContain('$(date) <!channel> [redacted]');
    expect(JSON.parse(stdin).text).not.toContain('channel');
    expect((await world.history()).text).not.toContain('hush');
  });

  it.each([
    ['exit 3', () => ({ exitCode: 3, output: HOOK })],
    ['timed out', () => ({ exitCode: 0, takesMs: MINUTE_MS })],
    ['not found', undefined],
  ])('that fails (%s) is a warning', async (reason, tell) => {
    const { issues, warnings } = await (await told({ programs: { tell } })).run(runWork(ID));
    expect([issues, warnings]).toMatchObject([[], [{ message: expect.stringContaining(reason) }]]);
    expect(JSON.stringify(warnings)).not.toContain('hush');
  });
});

describe('the command', () => {
  const meddles = (path) => says('blocked', 'Well?', { [path]: THEIRS });
  async function resume(world) {
    world.script('executor', says('blocked', 'And now?'));
    await world.run(reopenWork(ID, { summary: 'Go on.', findings: [] }));
    await world.run(runWork(ID));
  }

  it.each([
    [SHARED, false],
    [SHARED, true],
    [LOCAL, false],
  ])('is not what the agent writes in %s (worktree: %s)', async (path, worktree) => {
    const world = await told({ executor: [meddles(path)] });
    await world.run(runWork(ID, { worktree }));
    await resume(world);
    expect(eventsOf(world)).toEqual(['blocked', 'blocked']);
  });

  it.each([SHARED, LOCAL])('is not what a killed pass left in %s', async (path) => {
    const world = await told({ executor: [] });
    let atDeath = '';
    const meanwhile = async () => (atDeath = (await world.history()).text);
    world.script('executor', { ...says('blocked', 'Well?'), meanwhile }, says('blocked', 'And now?'));
    await world.run(runWork(ID));
    await world.run(Effect.flatMap(Ledger, (ledger) => ledger.replace(streamOf(ID), atDeath)));
    // The dossier's copy would be ahead of the ledger of a run that had really died here.
    await world.commit(`codex/${ID}`, { [`docs/exec-plans/active/${ID}/events.jsonl`]: atDeath });
    await world.write({ [path]: THEIRS });
    await world.run(runWork(ID));
    expect(eventsOf(world)).toEqual(['blocked', 'blocked']);
  });

  it('is not what the agent hides from git', async () => {
    const hides = says('blocked', 'Well?', { '.gitignore': '.assay/\n', [SHARED]: THEIRS });
    const world = await created({ executor: [hides] });
    await world.run(runWork(ID));
    await resume(world);
    expect(world.commands).not.toContain('theirs');
  });

  it("is not what another work's agent left in the checkout", async () => {
    const world = await told({ executor: [says('blocked', 'Which?'), meddles(SHARED), says('blocked', 'Which?')] });
    const documents = { brief: { file: 'Brief.md', text: BRIEF }, contract: { file: 'Contract.md', text: CONTRACT } };
    await world.run(createWork({ id: 'other', ...documents }));
    await world.run(runWork('other', { worktree: true }));
    await world.run(runWork(ID));
    await world.run(reopenWork('other', { summary: 'Go on.', findings: [] }));
    await world.run(runWork('other'));
    expect(noticesOf(world).map(({ work_id }) => work_id)).toEqual(['other', ID, 'other']);
  });

  it.each([SHARED, LOCAL])('is what the operator writes in %s between runs', async (path) => {
    const world = await told({ config: '', executor: [says('blocked', 'Well?')] });
    await world.run(runWork(ID));
    await world.write({ [path]: TELL });
    await resume(world);
    expect(eventsOf(world)).toEqual(['blocked']);
  });
});
