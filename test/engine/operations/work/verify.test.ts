import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import { expect, it } from 'vitest';
import { inMemoryArtifacts, inMemoryLedger } from '../../../../src/adapters/in-memory/store.ts';
import { readStatement } from '../../../../src/core/evidence/statement.ts';
import { reopenWork } from '../../../../src/engine/operations/work/amend.ts';
import { mergeWork } from '../../../../src/engine/operations/work/merge.ts';
import { runWork } from '../../../../src/engine/operations/work/run.ts';
import { verifyWork } from '../../../../src/engine/operations/work/verify.ts';
import { cleanCommit } from '../../../../src/engine/repository/clean-commit.ts';
import { evidenceCommit, evidenceRef } from '../../../../src/engine/repository/evidence.ts';
import { Git } from '../../../../src/services/git.ts';
import { Project } from '../../../../src/services/project.ts';
import { approves, BRANCH, DOSSIER, fixes, ID, NO_PROOF, ran } from '../../story.ts';

const REF = evidenceRef(ID);

/** A ready work whose dossier lies under a ref, and a remote to publish it on. */
async function ready() {
  const world = await ran({ files: { 'WORKFLOW.md': `${NO_PROOF}## Handoff\n- dossier: ref\n` } });
  const origin = world.addRemote('origin', 'https://forge.example/a/b.git');

  async function publish({ on, alter = (history) => history } = {}) {
    const history = await world.history();
    const { base, candidate } = history.work;
    const request = { parents: [on ?? base.commit], base: base.commit, tree: candidate.tree };
    const commit = await world.run(cleanCommit(history, request));
    const point = { commit, tree: candidate.tree };
    origin.refs.set(REF, await world.run(evidenceCommit(alter(history), point, origin.refs.get(REF) ?? null)));
    return commit;
  }

  /** Runs with no ledger, at this commit, and with no ref of the work's but what an earlier visit has kept. */
  const visit = (commit, operation) =>
    Effect.gen(function* () {
      const before = yield* Git.refs('refs/assay/');
      const hidden = [...before.filter((ref) => ref !== REF), `refs/heads/${BRANCH}`];
      const [ids, { branch }] = [yield* Git.resolveAll(hidden), yield* Git.head('/repo')];
      for (const ref of hidden) yield* Git.setRef(ref, null);
      yield* Git.setRef('refs/heads/ci', commit);
      yield* Git.setHead('/repo', 'ci');
      const result = yield* Effect.exit(Effect.provide(operation, Layer.merge(inMemoryLedger, inMemoryArtifacts)));
      for (const [at, ref] of hidden.entries()) yield* Git.setRef(ref, ids[at]);
      yield* Git.setHead('/repo', branch);
      return yield* result;
    });

  async function repair(body) {
    world.script('executor', fixes(body));
    world.script('reviewer', approves);
    await world.run(reopenWork(ID, { summary: 'Once more.' }));
    await world.run(runWork(ID));
  }

  const reword = (commit, message) => world.run(Git.commit({ tree: commit, parents: [], message }));
  return { ...world, origin, publish, visit, repair, reword };
}

it('verifies each round of a pull request by its own evidence, whatever was fetched before', async () => {
  const { run, publish, visit, repair, history } = await ready();
  const first = await publish();
  const { events } = await run(visit(first, verifyWork()));
  await repair('a + b + 0');
  const second = await publish({ on: first });
  const latest = (await history()).head.seq;
  expect(await run(visit(second, verifyWork()))).toMatchObject({ id: ID, events: latest, issues: [] });
  expect(await run(visit(first, verifyWork(ID)))).toMatchObject({ events, issues: [] });
});

it('names the folder of the project that has the evidence', async () => {
  const { run, origin, publish, visit } = await ready();
  const commit = await publish();
  const inFolder = (directory) =>
    visit(commit, verifyWork(ID)).pipe(Effect.updateService(Project, (project) => ({ ...project, directory })));
  const hintOf = (root) => ({ code: 'not_found', hint: `Run \`assay work verify ${ID} --project-root ${root}\`.` });
  await expect(run(inFolder('web'))).rejects.toMatchObject(hintOf('/repo'));

  const evidence = origin.refs.get(REF);
  const paths = (await run(Git.files(evidence))).map(({ path }) => path);
  const texts = await run(Git.read(evidence, paths));
  const moves = paths.flatMap((path, at) => [
    { path, remove: true },
    { path: `my app/${path}`, content: texts[at] },
  ]);
  origin.refs.set(
    REF,
    await run(Git.commit({ tree: await run(Git.edit(evidence, moves)), parents: [], message: 'M' })),
  );
  await expect(run(inFolder(''))).rejects.toMatchObject(hintOf("'/repo/my app'"));
});

it('prefers newer evidence about the same commit, and does without a remote that is down', async () => {
  const { run, codes, origin, publish, visit, repair, history } = await ready();
  const commit = await publish();
  origin.outage = 'It is down.';
  expect(await codes(visit(commit, verifyWork()))).toEqual(['forge_unavailable']);
  origin.outage = null;
  await run(visit(commit, verifyWork()));
  await repair('a + b');
  await publish();
  const newest = { events: (await history()).head.seq, issues: [] };
  expect(await run(visit(commit, verifyWork()))).toMatchObject(newest);
  origin.outage = 'It is down.';
  expect(await run(visit(commit, verifyWork()))).toMatchObject(newest);
});

it('finds the work by its tree, and refuses a trailer that names no line of its ledger', async () => {
  const { run, codes, publish, visit, reword } = await ready();
  const commit = await publish();
  const strange = await reword(commit, `Fix\n\nAssay-Work: ${ID}\nAssay-Evidence: sha256:${'0'.repeat(64)}`);
  expect(await run(visit(await reword(commit, 'Fix'), verifyWork()))).toMatchObject({ id: ID, issues: [] });
  expect(await codes(visit(strange, verifyWork(ID)))).toEqual(['evidence_stale']);
});

it('runs nothing for a ledger that the statement does not name, or without a demanded signature', async () => {
  const { codes, commands, publish, visit } = await ready();
  const commit = await publish({ alter: (history) => ({ ...history, head: { seq: 1, hash: '0'.repeat(64) } }) });
  const signers = { file: 'signers', text: `ada ssh-ed25519 AAAA${'a'.repeat(64)}\n` };
  const started = commands.length;
  expect(await codes(visit(commit, verifyWork(ID)))).toEqual(['ledger_tampered']);
  expect(await codes(visit(commit, verifyWork(ID, { signers })))).toEqual(['signature_invalid']);
  expect(commands).toHaveLength(started);
});

it('keeps evidence of a landing on a base that has moved, and verifies it with no remote', async () => {
  const world = await ready();
  const base = await world.commit('main', { 'other.txt': 'other\n' });
  await world.run(mergeWork(ID));
  const commit = await world.run(Git.resolve('refs/heads/main'));
  const [text] = await world.run(Git.read(REF, [`${DOSSIER}/statement.json`]));
  expect(readStatement(text)).toMatchObject({ commit, base, signatures: [] });
  const paths = (await world.run(Git.files(REF))).map(({ path }) => path);
  expect(paths.filter((path) => !path.startsWith(DOSSIER))).toEqual([]);
  world.origin.outage = 'It is down.';
  for (const operation of [verifyWork(ID), verifyWork(), world.visit(commit, verifyWork())]) {
    expect(await world.run(operation)).toMatchObject({ commit, issues: [] });
  }
});

it('refuses code that a later commit has put into a dossier, and takes a document', async () => {
  const { run, publish, visit } = await ready();
  const commit = await publish();
  const adding = async (name) => {
    const tree = await run(Git.edit(commit, [{ path: `docs/exec-plans/active/x/${name}`, content: 'throw 1;\n' }]));
    return visit(await run(Git.commit({ tree, parents: [commit], message: 'More' })), verifyWork(ID));
  };
  expect((await run(await adding('a.test.js'))).issues).toMatchObject([{ code: 'evidence_stale' }]);
  expect((await run(await adding('Notes.md'))).issues).toEqual([]);
});

it('says whose turn it is when the evidence was not pushed, or is damaged', async () => {
  const { run, origin, publish, visit } = await ready();
  const commit = await publish({
    alter: (history) => ({ ...history, text: history.text.replace('"seq":2', '"seq":9') }),
  });
  const hint = async () => (await run(Effect.flip(visit(commit, verifyWork())))).hint;
  expect(await hint()).toBe('Have its author publish the work again.');
  origin.refs.delete(REF);
  expect(await hint()).toContain(`git push origin ${REF}`);
});
