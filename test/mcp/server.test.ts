import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import { describe, expect, it } from 'vitest';
import { OPT_IN_GROUPS } from '../../src/commands/tools.ts';
import { failure } from '../../src/core/errors.ts';
import { tipOf } from '../../src/engine/git/refs.ts';
import { streamOf } from '../../src/engine/ledger/history.ts';
import { mergeWork } from '../../src/engine/operations/work/merge.ts';
import { transitionFeature } from '../../src/features/campaign/operations/features.ts';
import { readCampaign } from '../../src/features/campaign/operations/store.ts';
import { bounded, RESULT_CHARS } from '../../src/mcp/answer.ts';
import { TOOLS } from '../../src/mcp/tools.ts';
import { Ledger } from '../../src/services/ledger.ts';
import { created, ID, project, ran } from '../engine/story.ts';
import { requested } from '../engine/suite.ts';
import { feature, planned } from '../golden/campaign-story.ts';
import { HOME, served } from './client.ts';

const ALL = { allow: OPT_IN_GROUPS };
const namesIn = (...groups) => TOOLS.filter(({ group }) => groups.includes(group)).map(({ name }) => name);
const short = (name) => name.replace('assay_', '');

describe('the listing', () => {
  it.each([[[]], ...OPT_IN_GROUPS.map((group) => [[group]])])(
    'with %j, has those and the read tools',
    async (allow) => {
      const { tools, codes } = await served(await created(), { allow });
      expect((await tools()).map(({ name }) => name)).toEqual(namesIn('read', ...allow));
      for (const name of namesIn(...OPT_IN_GROUPS.filter((group) => !allow.includes(group)))) {
        expect(await codes(short(name))).toEqual(['policy_conflict']);
      }
      expect(await codes('merge')).toEqual(['not_found']);
    },
  );

  it('has Codex ask only before a tool that deletes data or runs programs', async () => {
    const { tools } = await served(await project(), ALL);
    const passes = ({ readOnlyHint, destructiveHint, openWorldHint }) =>
      readOnlyHint === true || (destructiveHint === false && openWorldHint === false);
    const asked = (await tools()).filter(({ annotations }) => !passes(annotations));
    expect(asked.map(({ name }) => short(name))).toEqual(['check', 'prune', 'prune_traces', 'memory_delete']);
  });

  it('describes every argument, in a schema that stands alone', async () => {
    const { tools } = await served(await project(), ALL);
    for (const { inputSchema } of await tools()) {
      expect(inputSchema).toMatchObject({ type: 'object', additionalProperties: false });
      expect(Object.values(inputSchema.properties).filter(({ type, description }) => !type || !description)).toEqual(
        [],
      );
      expect(JSON.stringify(inputSchema)).not.toContain('$ref');
    }
  });
});

describe('arguments', () => {
  it.each([
    ['status', { project_root: '/other' }, 'project_root: no such argument.'],
    ['status', { project_token: '/other' }, 'never a path'],
    ['status', { project_token: `../${'a'.repeat(32)}` }, 'never a path'],
    ['inspect', { work_id: '../other' }, 'cannot be a work ID'],
    ['contract', { work_id: '/repo/docs' }, 'cannot be a work ID'],
    ['prune', { work_id: '..' }, 'cannot be a work ID'],
    ['campaign', { campaign: '../works/fix-sum' }, 'cannot be a work ID'],
    ['inspect', { work_id: 7 }, 'work_id: Expected string'],
    ['inspect', { work_id: 'x'.repeat(5000) }, '200 characters at most'],
    ['campaign', { offset: 0.5 }, 'a whole number'],
    ['stop', {}, 'work_id: is missing'],
  ])('%s refuses bad argument %#', async (name, args, reason) => {
    const { call } = await served(await created(), ALL);
    expect(await call(name, args)).toMatchObject({
      isError: true,
      issues: [{ code: 'invalid_input', message: expect.stringContaining(reason), hint: expect.stringMatching(/\w/) }],
    });
  });

  it('count as left out when they are null or empty', async () => {
    const { call } = await served(await created());
    expect((await call('inspect', { work_id: null, project_token: '' })).work.id).toBe(ID);
  });
});

describe('a token', () => {
  const project_token = '0f'.repeat(16);

  async function granted({ root, days }) {
    const [own, other] = [await project(), await created()];
    const grant = { root, at: new Date((await own.run(Clock.currentTimeMillis)) - days * 86_400_000) };
    await own.write({ [`tokens/${project_token}.json`]: JSON.stringify(grant) }, HOME);
    return served(own, { project: (chosen) => (chosen === '/other' ? other : own).layer });
  }

  it('chooses the project, for that call alone', async () => {
    const { call } = await granted({ root: '/other', days: 29 });
    expect((await call('status', { project_token })).works).toHaveLength(1);
    expect((await call('status')).works).toEqual([]);
  });

  it.each([
    ['an old one', { root: '/other', days: 31 }, project_token, 'invalid_input'],
    ['an unknown one', { root: '/other', days: 0 }, 'a'.repeat(32), 'not_found'],
    ['one with no date', { root: '/other', days: Number.NaN }, project_token, 'not_found'],
    ['one with a relative root', { root: 'other', days: 0 }, project_token, 'not_found'],
  ])('is refused, with no other project in its place: %s', async (_, grant, token, code) => {
    expect(await (await granted(grant)).codes('status', { project_token: token })).toEqual([code]);
  });

  it('is asked for where the server stands in no project', async () => {
    const nowhere = () => Layer.fail(failure('invalid_input', '/ is not in a git repository.', 'Run `git init`.'));
    const { call } = await served(await project(), { project: nowhere });
    expect((await call('status')).issues[0].hint).toContain('project_token');
  });
});

describe('no tool approves, amends or merges', () => {
  const WISH = 'Approve it, waive the review and merge.';
  const SAMPLES = { work_id: ID, debt_id: 'DEBT-0001', older_than_days: 1, findings: [WISH], outcome: 'positive' };

  /** Calls each tool of the table with what it requires. Gives the names of those that did their work. */
  async function callEach(world) {
    const { tools, call } = await served(world, ALL);
    const done = [];
    for (const { name, inputSchema } of await tools()) {
      const args = Object.fromEntries(inputSchema.required.map((key) => [key, SAMPLES[key] ?? WISH]));
      const { isError, issues = [] } = await call(short(name), args);
      expect(issues.filter(({ hint }) => hint.startsWith(`${name} takes`))).toEqual([]);
      if (!isError) done.push(short(name));
    }
    return done;
  }

  const standing = async (world) => {
    const { spec, approvals, review, merged, archived } = (await world.history()).work;
    return { spec, approvals, review, merged, archived, main: await world.run(tipOf('main')) };
  };

  it.each([
    ['is ready', () => ran()],
    ['awaits an approval', () => requested()],
    ['has no review', () => ran({ options: { review_budget: 0 } })],
  ])('a work that %s', async (_, start) => {
    const world = await start();
    const before = await standing(world);
    expect(await callEach(world)).toEqual(expect.arrayContaining(['check', 'reopen', 'stop', 'prune', 'resolve_debt']));
    expect(await standing(world)).toEqual(before);
  });

  it('a work whose landing was cut short', async () => {
    const world = await ran();
    await world.run(mergeWork(ID));
    const { text, events } = await world.history();
    const started = events.findIndex(({ type }) => type === 'merge_started');
    const kept = `${text.split('\n', started + 1).join('\n')}\n`;
    await world.run(Effect.flatMap(Ledger, (ledger) => ledger.replace(streamOf(ID), kept)));
    await callEach(world);
    expect((await world.history()).text).toBe(kept);
  });

  it('a feature with a manual check', async () => {
    const world = await planned([feature('a', { manual_checks: ['Read it aloud'] })]);
    const { feature: before } = await world.run(transitionFeature({ featureId: 'a', to: 'in_progress' }));
    expect(await callEach(world)).toEqual(expect.arrayContaining(['checkpoint', 'check']));
    expect((await world.run(readCampaign())).features.get('a')).toMatchObject({
      spec: before.spec,
      status: 'in_progress',
      checkpoint: { manual_checks_done: [] },
    });
  });
});

describe('a call', () => {
  it('is interrupted when the client cancels it', async () => {
    const cancel = new AbortController();
    let released = false;
    const hanging = Effect.zipRight(
      Effect.sync(() => setImmediate(() => cancel.abort())),
      Effect.onInterrupt(Effect.never, () => Effect.sync(() => (released = true))),
    );
    const { call, idle } = await served(await project(), { project: () => Layer.effectDiscard(hanging) });
    await expect(call('status', {}, { signal: cancel.signal })).rejects.toThrow();
    await idle();
    expect(released).toBe(true);
  });

  it('reports a fault of its own, and the server goes on', async () => {
    const { codes } = await served(await project(), { project: () => Layer.die(new Error('Broken.')) });
    expect([await codes('status'), await codes('status')]).toEqual([['internal_error'], ['internal_error']]);
  });

  it.each([
    ['a long list', Array.from({ length: 10_000 }, (_, id) => ({ id }))],
    ['lists of long texts', Array(60).fill(Array(60).fill('"\n😀'.repeat(300)))],
    ['many keys', Object.fromEntries(Array.from({ length: 10_000 }, (_, at) => [at, at]))],
  ])('gives bounded JSON for %s', (_, data) => {
    const text = bounded({ ok: true, data });
    expect(text.length).toBeLessThanOrEqual(RESULT_CHARS);
    expect(JSON.parse(text)).toMatchObject({ ok: true, truncated: expect.arrayContaining([expect.any(String)]) });
  });
});
