import { describe, expect, it } from 'vitest';
import { blockOf, ownedHash } from '../../../../src/core/install/manifest.ts';
import { initProject, upgradeProject } from '../../../../src/engine/operations/project/init.ts';
import { validateSchemas } from '../../../../src/engine/operations/project/schemas.ts';
import { createWork } from '../../../../src/engine/operations/work/create.ts';
import { runWork } from '../../../../src/engine/operations/work/run.ts';
import { approves, created, fixes, ID, project } from '../../story.ts';

const MANIFEST = '.assay/install.json';
const SNAPSHOT = '.assay/schemas/config.json';
const RULES = { 'AGENTS.md': 'Use tabs.\n' };

async function installed(files = {}) {
  const world = await project({ files: { ...RULES, ...files } });
  await world.run(initProject({ wrappers: true }));
  return world;
}

/** Leaves these as another release would have: `null` is a file that it did not know. */
async function asWrittenBy(world, version, texts) {
  const manifest = JSON.parse((await world.files())[MANIFEST]);
  for (const [path, text] of Object.entries(texts)) manifest.files[path] = text === null ? undefined : ownedHash(text);
  await world.write({ ...texts, [MANIFEST]: JSON.stringify({ ...manifest, version }) });
}

describe('init', () => {
  it('previews just what it then does, and does it once', async () => {
    const world = await project({ files: RULES });
    const before = await world.files();
    const preview = await world.run(initProject({ dryRun: true, wrappers: true }));
    expect([await world.files(), await world.files(preview.backup)]).toEqual([before, {}]);

    expect(await world.run(initProject({ wrappers: true }))).toEqual(preview);
    expect(await world.files(preview.backup)).toEqual(RULES);
    const after = await world.files();
    await world.advance(86_400_000);
    const nothing = { created: [], updated: [], backup: null, warnings: [] };
    expect(await world.run(initProject())).toMatchObject(nothing);
    expect(await world.run(upgradeProject())).toMatchObject({ ...nothing, removed: [] });
    expect(await world.files()).toEqual(after);
  });

  it.each([
    ['no test command', {}],
    ['a test command', { 'go.mod': '' }],
    ['a workflow that has a VAL-1', { 'WORKFLOW.md': '## Validation IDs\n- VAL-1: `make it`\n' }],
  ])('writes starters that make a work, given %s', async (_, files) => {
    const world = await installed(files);
    const [brief, contract, policy] = ['Brief', 'Contract', 'Policy'].map((name) => ({
      path: `/repo/.assay/templates/${name}.md`,
    }));
    const { state } = await world.run(createWork({ id: ID, brief, contract, policies: [policy] }));
    expect(state.spec.contract.validations).toMatchObject([{ covers: ['REQ-1'] }]);
    expect(state.spec.policies).toHaveLength(3);
  });

  it.each([
    ['half a block', '<!-- assay:begin -->\nMine.\n'],
    ['two blocks', `${blockOf('A')}\n${blockOf('B')}\n`],
    ['UTF-16', 'U\0s\0e\0'],
  ])('writes nothing where AGENTS.md holds %s', async (_, text) => {
    const world = await project({ files: { 'AGENTS.md': text } });
    const before = await world.files();
    await expect(world.run(initProject())).rejects.toThrow('AGENTS.md');
    expect(await world.files()).toEqual(before);
  });

  it.each([
    ['new', {}],
    ['patched', RULES],
    ['patched, with no last line end', { 'AGENTS.md': '\uFEFFUse tabs.\r\nBe brief.' }],
  ])('leaves a tree fit to run in, with AGENTS.md %s', async (_, files) => {
    const world = await created({ files, executor: [fixes()], reviewer: [approves] });
    await world.run(initProject({ wrappers: true }));
    expect(await world.codes(runWork(ID))).toEqual([]);
    expect((await world.history()).work.checkout.loose).toContain('AGENTS.md');
  });

  it("notices and undoes an agent's edit to its uncommitted files", async () => {
    const paths = ['AGENTS.md', MANIFEST, '.assay/agents/codex/merge-work-branch.sh'];
    const writes = { ...fixes().writes, ...Object.fromEntries(paths.map((path) => [path, 'Anything goes.\n'])) };
    const world = await created({ files: RULES, executor: [{ ...fixes(), writes }], reviewer: [approves] });
    await world.run(initProject({ wrappers: true }));
    const before = await world.files();
    await world.run(runWork(ID));
    expect((await world.history()).work.drift.map(({ path }) => path).sort()).toEqual(paths.toSorted());
    expect(await world.files()).toMatchObject(Object.fromEntries(paths.map((path) => [path, before[path]])));
    expect(await world.run(upgradeProject())).toMatchObject({ updated: [] });
  });

  it("does not hide the operator's own edit to AGENTS.md", async () => {
    const world = await created({ files: RULES });
    await world.run(initProject());
    await world.write({ 'AGENTS.md': `${(await world.files())['AGENTS.md']}Be brief.\n` });
    expect(await world.codes(runWork(ID))).toEqual(['dirty_tree']);
  });
});

describe('upgrade', () => {
  it("rewrites, adds and removes what Assay owns, and nothing of the operator's", async () => {
    const world = await installed();
    await world.write({ '.assay/templates/Brief.md': 'Mine.\n', '.assay/schemas/mine.json': '{}' });
    const wanted = await world.files();
    const old = { [SNAPSHOT]: '{}\n', '.assay/schemas/gone.json': '[]\n', 'AGENTS.md': blockOf('Old.') };
    await asWrittenBy(world, '0.0.9', { ...old, '.assay/schemas/export.json': null });
    await world.write({ 'AGENTS.md': `Before.\n${blockOf('Old.')}\nAfter.\n` });
    const before = await world.files();
    const faults = (await world.run(validateSchemas)).filter(({ issues }) => issues.length).map(({ name }) => name);
    expect(faults.sort()).toEqual([SNAPSHOT, '.assay/schemas/export.json', '.assay/schemas/gone.json']);

    const preview = await world.run(upgradeProject({ dryRun: true }));
    expect(await world.files()).toEqual(before);
    expect(await world.run(upgradeProject())).toEqual(preview);
    expect(preview).toMatchObject({ created: ['.assay/schemas/export.json'], removed: ['.assay/schemas/gone.json'] });
    const block = wanted['AGENTS.md'].replace('Use tabs.\n\n', '');
    expect(await world.files()).toEqual({ ...wanted, 'AGENTS.md': `Before.\n${block}After.\n` });
    expect(await world.files(preview.backup)).toMatchObject({ ...old, 'AGENTS.md': before['AGENTS.md'] });
  });

  it.each(['AGENTS.md', '.assay/agents/codex/merge-work-branch.sh'])('stops at an edit to %s', async (path) => {
    const world = await installed();
    await asWrittenBy(world, '0.0.9', { [SNAPSHOT]: '{}\n' });
    await world.write({ [path]: (await world.files())[path].replace('rewrites', 'spares') });
    const before = await world.files();
    await expect(world.run(upgradeProject())).rejects.toThrow(`${path} has a local edit`);
    expect((await world.run(initProject())).warnings).toHaveLength(2);
    expect(await world.files()).toEqual(before);

    await world.write({ [path]: null });
    expect(await world.run(upgradeProject())).toMatchObject({ created: [path], updated: [SNAPSHOT, MANIFEST] });
  });

  it('takes converted line ends for no edit, and fixes only the scripts, which they would break', async () => {
    const world = await installed();
    const files = Object.entries(await world.files());
    await world.write(Object.fromEntries(files.map(([path, text]) => [path, text.replaceAll('\n', '\r\n')])));
    const { updated } = await world.run(upgradeProject());
    expect(updated.sort()).toEqual(files.map(([path]) => path).filter((path) => path.endsWith('.sh')));
  });

  it("does not undo a newer release's files", async () => {
    const world = await installed();
    await asWrittenBy(world, '999.0.0', { [SNAPSHOT]: '{}\n' });
    await expect(world.run(upgradeProject())).rejects.toThrow('Assay 999.0.0 wrote');
  });

  it.each(['README.md', '.assay/config.toml', '.assay/../README.md'])('never removes %s', async (path) => {
    const world = await installed();
    await asWrittenBy(world, '0.0.9', { [path]: 'Mine.\n' });
    await world.run(upgradeProject());
    expect((await world.files())[path.replace('.assay/../', '')]).toBe('Mine.\n');
  });

  it('asks for init where that never ran', async () => {
    expect(await (await project()).codes(upgradeProject())).toEqual(['not_found']);
  });
});
