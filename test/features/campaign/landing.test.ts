// What a campaign adds to the history of its base.
import * as Effect from 'effect/Effect';
import { expect, it } from 'vitest';
import { pathsOf } from '../../../src/core/tree.ts';
import { tipOf } from '../../../src/engine/git/refs.ts';
import { pointAt } from '../../../src/engine/git/trees.ts';
import { readHistory } from '../../../src/engine/ledger/history.ts';
import { archiveWork } from '../../../src/engine/operations/work/archive.ts';
import { openSession } from '../../../src/engine/operations/work/open.ts';
import { runWork } from '../../../src/engine/operations/work/run.ts';
import { verifyWork } from '../../../src/engine/operations/work/verify.ts';
import { cleanCommit } from '../../../src/engine/repository/clean-commit.ts';
import { addFeature } from '../../../src/features/campaign/operations/features.ts';
import { initCampaign } from '../../../src/features/campaign/operations/init.ts';
import { mergeCampaign, readyCampaign } from '../../../src/features/campaign/operations/merge.ts';
import { runCampaign } from '../../../src/features/campaign/operations/run.ts';
import { readCampaign } from '../../../src/features/campaign/operations/store.ts';
import { Git } from '../../../src/services/git.ts';
import { project, says } from '../../engine/story.ts';

const has = (name) => (files) => ({ exitCode: `${name}.txt` in files ? 0 : 1 });
const feature = (id, more = {}) => ({ id, name: `Add ${id}`, description: `We need ${id}.`, ...more });

/** Features `b` and then `a`, both done. `writes.whole` is the repair of the whole. */
async function complete(writes = {}, files = {}) {
  const world = await project({
    files: { '.commitlintrc': '{}', ...files },
    programs: Object.fromEntries(['a', 'b', 'c'].map((name) => [`has ${name}`, has(name)])),
    agent: ({ role, featureId, obligations }) =>
      role === 'reviewer'
        ? { answer: { result: 'PASS', met: obligations } }
        : says(
            'complete',
            `Wrote ${featureId ?? 'more'}.`,
            writes[featureId ?? 'whole'] ?? { [`${featureId}.txt`]: 'x\n' },
          ),
  });
  const features = [feature('a', { dependencies: ['b'] }), feature('b')].map((each) => ({
    ...each,
    verification: { command: `has ${each.id}` },
  }));
  await world.run(initCampaign({ from: { file: 'plan.json', text: JSON.stringify({ features }) }, name: 'demo' }));
  await world.run(runCampaign());
  const main = () => world.run(tipOf('main'));
  return {
    ...world,
    main,
    grow: () =>
      world.run(Effect.zipRight(addFeature({ feature: feature('c', { commands: ['has c'] }) }), runCampaign())),
    /** The commits that a merge adds, each with its subject, its files and the owners of its dossiers. */
    async merge(options = {}) {
      const before = await main();
      const { state } = await world.run(mergeCampaign('demo', options));
      const { events } = await world.run(readHistory(state.id));
      const proven = events.findLast(({ type }) => type === 'merge_started').data.to.tree;
      expect((await world.run(pointAt(state, await main()))).tree).toBe(proven);
      const commits = await world.run(Git.commitsSince(before, await main()));
      const added = [];
      for (const { id, parents, message } of commits) {
        const paths = pathsOf(await world.run(Git.changes(parents[0], id)));
        const names = paths.map((path) => path.replace(/^docs\/exec-plans\/completed\/(demo-(?:at|\w))\b.*/, '$1'));
        added.push({ id, message, brief: [message.split('\n')[0], ...new Set(names)].join(' | ') });
      }
      return { whole: state.id, added, briefs: added.map(({ brief }) => brief) };
    },
  };
}

const A = 'feat: add a | a.txt | demo-a | demo-at';
const B = 'feat: add b | b.txt | demo-b';

it('lands a commit for each feature, in order and with its dossier, on a base that has moved', async () => {
  const world = await complete();
  await world.commit('main', { 'NEWS.md': 'Moved.\n' });
  const { whole, added, briefs } = await world.merge();
  expect(briefs).toEqual([B, A]);
  const { head } = await world.run(readHistory('demo-b'));
  expect(added[0].message).toBe(
    `feat: add b\n\nWe need b.\n\nWrote b.\n\nAssay-Work: demo-b\nAssay-Evidence: sha256:${head.hash}`,
  );
  expect(added[1].message).toContain(`\nAssay-Campaign: ${whole}\n`);
  await world.run(archiveWork(whole));
  expect([await world.main(), await world.codes(verifyWork(whole))]).toEqual([added[1].id, []]);
  expect(await world.run(verifyWork())).toMatchObject({ id: whole, issues: [] });
  await world.grow();
  expect((await world.merge()).briefs).toEqual(['feat: add c | c.txt | demo-at | demo-c']);
});

it('puts what the whole has beyond its features in one further commit, and no conflict in any', async () => {
  const world = await complete({ whole: { 'b.txt': 'both\n', 'NEWS.md': 'Both.\n' } });
  await world.commit('main', { 'b.txt': 'theirs\n' });
  expect(await world.codes(mergeCampaign('demo'))).toEqual(['merge_conflict']);
  await world.run(Effect.flatMap(readyCampaign('demo'), (id) => runWork(id)).pipe(Effect.ignore));
  const { added, briefs } = await world.merge();
  expect(briefs).toEqual([
    B,
    'feat: add a | a.txt | demo-a',
    'docs: make the features of demo work together | NEWS.md | demo-at',
  ]);
  expect(await world.run(Git.read(added[0].id, ['b.txt']))).toEqual(['both\n']);
});

it("is one commit with the operator's message", async () => {
  const { briefs } = await (await complete()).merge({ message: 'All of it' });
  expect(briefs).toEqual(['All of it | a.txt | b.txt | demo-a | demo-at | demo-b']);
});

it('is one commit where a feature held what has since become a secret', async () => {
  const secret = 'q7Lm2Zx9Rt4Vb8Kd3Wn6';
  const world = await complete({ b: { 'b.txt': secret }, a: { 'a.txt': '', 'b.txt': '' } });
  await world.write({ '.env': `API_TOKEN=${secret}\n` });
  expect((await world.merge()).added).toHaveLength(1);
});

it('brings back a last feature that a reset took off the base', async () => {
  const world = await complete();
  const [first, last] = (await world.merge()).added;
  await world.run(Git.setRef('refs/heads/main', first.id));
  await world.run(Git.restore('/repo', first.id, pathsOf(await world.run(Git.changes(first.id, last.id)))));
  expect((await world.merge()).briefs).toEqual([A]);
});

it('brings back an earlier feature that was reverted', async () => {
  const world = await complete();
  const [first, last] = (await world.merge()).added;
  const tree = await world.run(Git.edit(last.id, [{ path: 'b.txt', remove: true }]));
  const message = `Revert\n\nThis reverts commit ${first.id}.`;
  const revert = await world.run(Git.commit({ tree, parents: [last.id], message }));
  await world.run(Effect.zipRight(Git.setRef('refs/heads/main', revert), Git.restore('/repo', revert, ['b.txt'])));
  expect((await world.merge()).briefs).toEqual(['feat: add b | b.txt | demo-at']);
});

async function mergedAtForge(dossier) {
  const world = await complete({}, { 'WORKFLOW.md': `## Handoff\n- dossier: ${dossier}\n` });
  const [id, before] = [await world.run(readyCampaign('demo')), await world.main()];
  const history = await world.run(readHistory(id));
  const commit = await world.run(
    cleanCommit(history, { parents: [before], base: before, tree: history.work.candidate.tree }),
  );
  await world.run(
    Effect.flatMap(openSession(id, 'the test'), (session) =>
      session.decide({ kind: 'acknowledge_merge', commit, pull: 'https://forge.example/a/b/pulls/1' }),
    ).pipe(Effect.scoped),
  );
  return { world, id, before, commit };
}

it.each([false, true])('hears of a merge at a forge, which the base lacks yet (grown since: %s)', async (grows) => {
  const { world, id, before, commit } = await mergedAtForge('ref');
  if (grows) await world.grow();
  expect(await world.codes(mergeCampaign('demo'))).toEqual(grows ? ['branch_mismatch'] : []);
  expect((await world.run(readCampaign())).merges).toMatchObject([{ work_id: id, commit }]);
  expect(await world.main()).toBe(before);
});

it('archives a committed dossier only once the base has the merge at the forge', async () => {
  const { world, id, before, commit } = await mergedAtForge('committed');
  expect([await world.codes(mergeCampaign('demo')), await world.main()]).toEqual([['not_merged'], before]);
  const paths = pathsOf(await world.run(Git.changes(before, commit)));
  await world.run(Effect.zipRight(Git.setRef('refs/heads/main', commit), Git.restore('/repo', commit, paths)));
  expect(await world.codes(mergeCampaign('demo'))).toEqual([]);
  expect((await world.run(readCampaign())).merges).toMatchObject([{ work_id: id, commit }]);
  expect(await world.run(Git.children(await world.main(), [`docs/exec-plans/active/${id}`]))).toEqual([]);
});
