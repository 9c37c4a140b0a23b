import { build } from 'esbuild';
import { expect, it } from 'vitest';
import { ASSAY } from '../../src/cli/program.ts';
import { VIEWS, viewIn } from '../../src/cli/views.ts';
import { project } from '../e2e/project.ts';

it.each([
  ['status --json', 'status'],
  ['--project-root work work inspect a', 'work inspect'],
  ['work list', 'work list'],
  ['status --help', undefined],
  ['help work list', undefined],
  ['work', undefined],
  ['work run status', undefined],
  ['campaign status', undefined],
])('for `assay %s`, the only command to be loaded is %s', (line, name) => {
  expect(viewIn(line.split(' '))).toBe(name);
});

it('hides no command by loading a view alone', () => {
  for (const view of VIEWS.commands) {
    expect(ASSAY.commands.filter(({ name }) => `${name} `.startsWith(`${view.name} `))).toEqual([view]);
  }
});

it('they load no parser of documents or commands, and no driver', async () => {
  const options = { bundle: true, write: false, metafile: true, platform: 'node', format: 'esm', packages: 'external' };
  const { metafile } = await build({ ...options, entryPoints: ['src/cli/main.ts'], loader: { '.md': 'text' } });
  const loaded = new Set(['src/cli/main.ts']);
  for (const file of loaded) {
    for (const { path, kind } of metafile.inputs[file]?.imports ?? []) if (kind !== 'dynamic-import') loaded.add(path);
  }
  expect(loaded).toContain('src/engine/operations/work/inspect.ts');
  expect(
    [...loaded].filter((path) => /^(markdown-it|smol-toml|unbash|yaml)\b|engine.*\/driver\.ts$/.test(path)),
  ).toEqual([]);
});

it('status warns of campaigns that cannot be listed, and still succeeds', async (test) => {
  const repo = project(test);
  repo.write({ '.git/assay/campaigns': 'not a folder' });
  expect(await repo.ok('status')).toMatchObject({ works: [], warnings: [{ code: 'io_failed' }] });
});
