import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import * as Schema from 'effect/Schema';
import { expect, it } from 'vitest';
import { failure } from '../../../src/core/errors.ts';
import { tipOf } from '../../../src/engine/git/refs.ts';
import { readHistory } from '../../../src/engine/ledger/history.ts';
import { handle } from '../../../src/engine/ledger/writer.ts';
import { holdWork } from '../../../src/engine/operations/work/open.ts';
import { withSecrets } from '../../../src/engine/secrets.ts';
import { campaignDecider } from '../../../src/features/campaign/model/decide.ts';
import { CAMPAIGN_STREAMS } from '../../../src/features/campaign/model/events.ts';
import { parsePlan } from '../../../src/features/campaign/model/plan/parse.ts';
import { VIEW_SCHEMAS } from '../../../src/features/campaign/model/views.ts';
import { addFeature, amendFeature, checkpointFeature } from '../../../src/features/campaign/operations/features.ts';
import { resetCampaign } from '../../../src/features/campaign/operations/reset.ts';
import { runCampaign } from '../../../src/features/campaign/operations/run.ts';
import { inspectCampaign, summarizeCampaign } from '../../../src/features/campaign/operations/status.ts';
import { holdCampaign, readCampaign } from '../../../src/features/campaign/operations/store.ts';
import { validateCampaign } from '../../../src/features/campaign/operations/validate.ts';
import { changeCampaign } from '../../../src/features/campaign/operations/write.ts';
import { Files } from '../../../src/services/files.ts';
import { Git } from '../../../src/services/git.ts';
import { Ledger } from '../../../src/services/ledger.ts';
import { transcript } from '../../commands/transcript.ts';
import { source } from '../../engine/story.ts';
import { feature, planned, unplanned } from '../../golden/campaign-story.ts';

const VIEWS = '/repo/.git/assay/campaigns/demo';
const NO_LIMITS = { passes: null, tokens: null, time_ms: null };

const typed = (world, ...lines) => transcript(world, ...lines.map((line) => `campaign ${line}`));
const output = async (world, line) => (await typed(world, line)).replace(/^.*\n/, '');
const read = (world, branch, path) =>
  world.run(Effect.flatMap(Git, (git) => git.read(`refs/heads/${branch}`, [path]))).then(([text]) => text);
const holding = (lock, operation) => Effect.scoped(Effect.zipRight(lock, operation));

async function focused(features) {
  const world = await planned(features);
  await typed(world, 'focus a');
  return world;
}

it('takes a campaign by hand from its plan to its archive', async () => {
  const world = await unplanned();
  const features = [
    feature('a', { manual_checks: ['Read it aloud'], scope_out: ['docs/'] }),
    feature('b', { status: 'done' }),
  ];
  world.script('planner', { answer: { goal: 'Letters', features } });
  const before = await typed(
    world,
    'init "Write the letters" --name demo --mode standard',
    'focus a',
    'approve',
    'add "Add c" --feature-id c --check "has c" --depends-on b',
    'next',
    'checkpoint --feature-id a',
    'focus',
    'focus b',
    'checkpoint --quick-verify --next-step "Write a.txt"',
    'change propose --title "The file"',
    'change to-spec --change-id CHG-001 --spec-path nowhere.md',
    'change archive --change-id CHG-001',
  );
  await world.write({ 'a.txt': 'x\n', 'docs/stray.md': 'x\n', ...source('a + b') });
  const after = await typed(
    world,
    'checkpoint --quick-verify --completed-step "Wrote it" --open-issue "It is short"',
    'summary',
    'transition --to done',
    'change to-spec --change-id chg-001 --spec-path README.md',
    'change to-verify --change-id CHG-001 --verify-evidence a.txt',
    'change archive --change-id CHG-001 --files-touched a.txt',
    'change status',
    'checkpoint --manual-check-done aloud',
    'contract --add-command "has b"',
    'contract --update-command "has b" "has a"',
    'contract --update-command "has b" "npm test"',
    'transition --to done',
    'transition --feature-id b --to skipped',
    'status',
    'validate',
    'next',
    'reset --label "Phase 1" --dry-run',
    'reset --label "Phase 1"',
    'status',
  );
  await expect(before + after).toMatchFileSnapshot('../../golden/files/campaign-by-hand.txt');
});

it('blocks a feature at its third failure in a row, and masks what it is told', async () => {
  const world = await focused();
  const fail = withSecrets(checkpointFeature({ failure: { summary: 'Bad key hunter2hunter2' } }), ['hunter2hunter2']);
  const statuses = [];
  for (const step of [fail, checkpointFeature({ quickVerify: true }), fail]) {
    await world.write({ 'note.txt': 'x\n' });
    statuses.push((await world.run(step)).feature.status);
  }
  expect(statuses).toEqual(['in_progress', 'in_progress', 'blocked']);
  expect(JSON.stringify(await world.files(VIEWS))).toMatch(/Bad key (?!hunter2)/);
  expect(await world.codes(checkpointFeature({ featureId: 'a' }))).toEqual(['invalid_input']);
});

it("warns of files outside a feature's claims", async () => {
  const world = await focused([feature('a', { claims: ['src'] })]);
  await world.write({ 'src/new.js': '', 'srcs.txt': '' });
  const { checkpoint } = (await world.run(checkpointFeature())).feature;
  expect(checkpoint).toMatchObject({ files_touched: ['src/new.js', 'srcs.txt'], out_of_scope: ['srcs.txt'] });
});

it('amends only the commands of the open work, and completes an amendment that was cut short', async () => {
  const world = await focused();
  const specNow = async () => (await world.run(readHistory('demo-a'))).work.spec;
  const before = await specNow();
  const amend = amendFeature({ from: 'has a', to: 'has c' });
  const diskFull = Effect.updateService(amend, Ledger, (ledger) => ({
    ...ledger,
    append: (stream, ...rest) =>
      stream.startsWith('campaigns') ? failure('io_failed', 'Full.', '') : ledger.append(stream, ...rest),
  }));
  expect(await world.codes(diskFull)).toEqual(['io_failed']);
  expect(await world.codes(validateCampaign())).toEqual(['contract_drift']);
  await world.run(amend);
  expect((await world.run(amend)).command_history).toMatchObject([{ from: 'has a', to: 'has c' }]);
  expect(await world.codes(validateCampaign())).toEqual([]);

  const after = await specNow();
  expect(after.contract.validations.map(({ command }) => command)).toEqual(['has c']);
  expect({ ...after, contract: before.contract, texts: before.texts }).toEqual(before);
  await world.write({ 'c.txt': 'x\n' });
  expect(await typed(world, 'transition --to done')).toContain('a is done');
});

it('keeps the bar from being lowered by an agent, or during a run', async () => {
  const world = await focused();
  const { updatedAt, features } = await world.run(readCampaign());
  const lowering = [
    'contract --update-command "has a" true',
    'approve',
    'transition --to skipped',
    'transition --feature-id b --to backlog',
  ];
  for (const sign of ['ASSAY_ROLE', 'CLAUDECODE', 'CODEX_THREAD_ID'])
    for (const line of lowering)
      expect(await typed({ ...world, env: { [sign]: '1' } }, line)).toContain('Only the operator');
  const tryAll = Effect.promise(() => typed(world, ...lowering));
  expect((await world.run(holding(holdCampaign('demo', 'the run'), tryAll))).match(/exit 3/g)).toHaveLength(4);
  for (const operation of [amendFeature({ to: 'true' }), resetCampaign()])
    expect(await world.codes(holding(holdWork('demo-a', 'the run'), operation))).toEqual(['checkout_busy']);
  expect(await world.run(readCampaign())).toMatchObject({ updatedAt, features });
});

it('reports drift on either branch, but none for dossiers', async () => {
  const world = await planned();
  await world.run(runCampaign());
  expect((await world.run(validateCampaign())).warnings).toEqual([]);
  await world.commit('campaign/demo', { 'sneaked.txt': '' });
  await world.commit('main', { 'NEWS.md': '' });
  const { drift, warnings } = await world.run(validateCampaign());
  expect([drift.campaign.paths, drift.base.paths, warnings.length]).toEqual([['sneaked.txt'], ['NEWS.md'], 2]);
});

it('keeps views that fit their schemas, can be imported, and come back', async () => {
  const world = await planned([
    feature('a', { manual_checks: ['Read it'], scope_out: ['docs/'], claims: ['a.txt'], timeout_ms: 90_000 }),
    feature('b', { description: 'Two\n\nparagraphs', expected: 'A file' }),
    { id: 'c', name: 'Later', status: 'backlog', dependencies: ['b'] },
  ]);
  await world.run(runCampaign());
  expect(await typed(world, 'transition --feature-id c --to pending')).toContain('no verification command');
  const views = await world.files(VIEWS);
  for (const [name, schema] of Object.entries(VIEW_SCHEMAS))
    Schema.decodeUnknownSync(schema, { onExcessProperty: 'error' })(JSON.parse(views[name]));
  const { features } = Either.getOrThrow(parsePlan({ file: 'features.json', text: views['features.json'] }));
  const known = [...(await world.run(readCampaign())).features.values()];
  expect(features).toEqual(known.map(({ spec, status }) => ({ ...spec, status })));

  await world.write({ 'features.json': '{}', 'progress.md': null }, VIEWS);
  expect((await world.run(validateCampaign())).restored_views).toEqual(['features.json', 'progress.md']);
  expect(await world.files(VIEWS)).toEqual(views);
  await world.write({ 'features.json': null, 'session-summary.json': '{}' }, VIEWS);
  await world.run(inspectCampaign());
  expect(await world.files(VIEWS)).toEqual(views);
});

it('goes on when a view cannot be written', async () => {
  const world = await planned();
  const added = Effect.updateService(
    addFeature({ feature: { name: 'More', commands: ['has c'] } }),
    Files,
    (files) => ({
      ...files,
      write: () => failure('io_failed', 'Full.', ''),
    }),
  );
  expect((await world.run(added)).campaign.features.size).toBe(3);
});

it('reads a killed run as interrupted', async () => {
  const world = await planned();
  await world.run(changeCampaign('demo', { kind: 'start_run', data: { jobs: 1, limits: NO_LIMITS }, unpaid: [] }));
  expect((await world.run(holding(holdCampaign('demo', 'the run'), summarizeCampaign()))).status).toBe('running');
  expect(await world.run(summarizeCampaign())).toMatchObject({ status: 'interrupted', handoff_reason: 'interrupted' });
});

it('stays short at 500 features with long names and failures, and asks git nothing', async () => {
  const long = 'A "long" \\ name '.repeat(60);
  const ids = Array.from({ length: 500 }, (_, at) => `with-a-long-id-${at}`);
  const many = ids.map((id) => feature(id, { name: long, manual_checks: [1, 2, 3, 4, 5].map((n) => n + long) }));
  const world = await planned(many, long);
  const blocks = ids.slice(250).map((id) => ({ type: 'feature_moved', data: { id, to: 'blocked', reason: long } }));
  const atOnce = { ...campaignDecider, decide: () => Either.right(blocks) };
  await world.run(handle({ kind: CAMPAIGN_STREAMS, decider: atOnce }, 'demo', null));
  await typed(world, 'focus');
  await world.run(checkpointFeature({ nextStep: long, openIssues: Array(9).fill(long), failure: { summary: long } }));

  expect((await output(world, 'summary')).length).toBeLessThan(2000);
  const json = await output(world, 'summary --json');
  expect(json.length).toBeLessThan(2000);
  expect(JSON.parse(json).known_failures.length).toBeGreaterThan(1);
  const status = await output(world, 'status');
  expect(status.split('\n').length).toBeLessThan(50);
  expect(status).toMatch(/NOTE\n\S+ +blocked/);
  expect((await world.run(Effect.provideService(inspectCampaign(), Git, {}))).views).toBe(VIEWS);
});

it('archives without loss, under a label that is no path, and frees the name', async () => {
  const world = await focused();
  await world.write({ 'a.txt': 'unsaved\n' });
  const tip = await world.run(tipOf('campaign/demo'));
  await world.run(resetCampaign({ dryRun: true }));
  expect((await world.run(readHistory('demo-a'))).work.abandoned).toBeNull();

  const { archive, branch, checkout, abandoned } = await world.run(resetCampaign({ label: '../../phase 1' }));
  expect([archive, checkout, abandoned]).toEqual([`${VIEWS}/archive/20300101T090000Z_phase-1`, '/repo', ['demo-a']]);
  expect(Object.keys(await world.files(archive))).toContain('features.json');
  expect(await world.files(VIEWS)).not.toHaveProperty(['features.json']);
  expect([await world.run(tipOf(branch)), await world.run(tipOf('campaign/demo'))]).toEqual([tip, null]);
  expect(await read(world, 'codex/demo-a', 'a.txt')).toBe('unsaved\n');

  expect(await typed(world, `init --from ${archive}/features.json --name demo --base main`)).not.toContain('[exit');
  expect(await world.codes(runCampaign())).toEqual([]);
});

it('keeps a features.json that was edited, and no other', async () => {
  const world = await planned([feature('a')]);
  await typed(world, 'contract --feature-id a --add-command true');
  await typed(world, 'add More --check true');
  expect(await world.files('/repo/.git/assay/backups')).toEqual({});
  const edited = (await world.files(VIEWS))['features.json'].replace('More', 'Much more');
  await world.write({ 'features.json': edited }, VIEWS);
  expect(await typed(world, 'reset')).toContain('are kept in');
  expect(Object.values(await world.files('/repo/.git/assay/backups'))).toEqual([edited]);
});

it('leaves an earlier archive alone that was built on', async () => {
  const world = await planned([feature('a')]);
  const { archive, branch } = await world.run(resetCampaign());
  await world.commit(branch, { 'mine.txt': 'x' });
  await typed(world, `init --from ${archive}/features.json --name demo`);
  expect((await world.run(resetCampaign())).branch).toBe(`${branch}-2`);
});
