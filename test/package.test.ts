import * as fs from 'node:fs';
import { dirname } from 'node:path';
import { describe, expect, it } from 'vitest';
import manifest from '../package.json';
import locked from '../package-lock.json';
import { dependencyFaults, fileFaults, requiredFiles } from '../scripts/package/contents.mjs';
import { noticesOf } from '../scripts/package/notices.mjs';
import { pruneTypes } from '../scripts/package/prune-types.mjs';
import { scratchFolder } from './commands/fixtures/scratch.ts';

const scratch = scratchFolder();

function folderWith(files) {
  const folder = fs.mkdtempSync(`${scratch}/`);
  for (const [path, text] of Object.entries(files)) {
    fs.mkdirSync(dirname(`${folder}/${path}`), { recursive: true });
    fs.writeFileSync(`${folder}/${path}`, text);
  }
  return folder;
}

describe('the list of packed files', () => {
  const required = requiredFiles(manifest);

  it('may hold the corpus, the schemas, chunks and types', () => {
    const shipped = ['corpus', 'schemas']
      .flatMap((folder) => fs.readdirSync(folder, { recursive: true }).map((name) => `${folder}/${name}`))
      .filter((path) => fs.statSync(path).isFile());
    const built = ['dist/lib/chunks/25MU6J7Q.js', 'dist/types/src/core/errors.d.ts'];
    expect(fileFaults(manifest, [...required, ...shipped, ...built])).toEqual([]);
  });

  it('requires only what a build or a pack writes', () => {
    const byPacking = /^dist\/(types|THIRD-PARTY)/;
    expect(required.filter((path) => !byPacking.test(path) && !fs.existsSync(path))).toEqual([]);
  });

  it.each([
    '.env',
    'src/index.ts',
    'dist/assay.v20.20.2-x64.cache',
    'dist/assay.bundle.cjs.4242',
    'dist/assay-hook.bundle.cjs',
    'dist/lib/index.js.map',
    'dist/types/test/story.d.ts',
    'corpus/apps/python-app/tally/__pycache__/cli.cpython-311.pyc',
    'corpus/apps/ts-app/.assay/config.json',
  ])('may not hold %s', (path) => {
    expect(fileFaults(manifest, [...required, path])).toEqual([`${path} is not allowed.`]);
  });

  it.each(['dist/page/page.js', 'dist/page/page.css', 'dist/assay-hook.cjs', 'dist/types/src/library/core.d.ts'])(
    'must hold %s',
    (path) => {
      const others = required.filter((other) => other !== path);
      expect(fileFaults(manifest, others)).toEqual([`${path} is missing.`]);
    },
  );
});

it('the dependencies are those that the packed code imports', () => {
  const dependencies = { '@a/used': '1', idle: '1', sucrase: '1', '@octokit/graphql': '1', '@octokit/request': '1' };
  expect(dependencyFaults({ dependencies }, ['node:fs', 'path', '@a/used/deep.js', 'stray/deep'])).toEqual([
    'stray is needed, but is no dependency.',
    'Nothing that is packed needs idle.',
  ]);
});

describe('each dependency, for development too', () => {
  /** Packages that are started as programs. */
  const PROGRAMS = [
    '@anthropic-ai/claude-code',
    '@biomejs/biome',
    '@openai/codex',
    'sucrase',
    'typescript',
    'vite-node',
  ];
  /** Named only to keep Octokit to versions that allow Node 20. */
  const HELD_BACK = ['@octokit/graphql', '@octokit/request'];
  const SPECIFIER = /(?:from |import |(?:import|require|resolve)\()['"]((?:@[\w-]+\/)?[\w-]+)/g;

  const sources = ['src', 'migrations', 'scripts', 'bench', 'test']
    .flatMap((top) => fs.readdirSync(top, { recursive: true }).map((name) => `${top}/${name}`))
    .filter((path) => /\.(tsx?|[cm]js)$/.test(path));
  const imported = new Set(
    sources.flatMap((path) => [...fs.readFileSync(path, 'utf8').matchAll(SPECIFIER)].map(([, name]) => name)),
  );
  const listed = Object.keys({ ...manifest.dependencies, ...manifest.devDependencies });
  const peers = listed
    .filter((name) => imported.has(name))
    .flatMap((name) => Object.keys(locked.packages[`node_modules/${name}`].peerDependencies ?? {}));
  const isUsed = (name) => [...imported, ...PROGRAMS, ...HELD_BACK, ...peers].includes(name.replace('@types/', ''));

  it('is imported, started, the peer of one that is imported, or the types of one', () => {
    expect(listed.filter((name) => !isUsed(name))).toEqual([]);
    expect(['left-pad', '@types/left-pad'].filter(isUsed)).toEqual([]);
  });
});

it('types that no entry leads to are dropped', () => {
  const folder = folderWith({
    'index.d.ts': `export * from './a/named.ts';\nimport './bare.ts';\nimport { Effect } from 'effect';`,
    'a/named.d.ts': `export type A = import("../inline.ts").B;`,
    'inline.d.ts': `import type { A } from './a/named.ts';`,
    'bare.d.ts': '',
    'a/unreached.d.ts': '',
  });
  pruneTypes(folder, [`${folder}/index.d.ts`]);
  const kept = fs.readdirSync(folder, { recursive: true }).sort();
  expect(kept).toEqual(['a', 'a/named.d.ts', 'bare.d.ts', 'index.d.ts', 'inline.d.ts']);
});

describe('the notices', () => {
  const root = folderWith({
    'node_modules/a/package.json': '{"name":"a","version":"1.0.0"}',
    'node_modules/a/node_modules/@b/c/package.json': '{"name":"@b/c","version":"2.0.0","license":"MIT"}',
    'node_modules/a/node_modules/@b/c/license.md': 'Copyright C\n',
  });
  const noticesFor = (...paths) => noticesOf(root, { inputs: Object.fromEntries(paths.map((path) => [path, {}])) });

  it('quote each bundled package once', () => {
    const inner = 'node_modules/a/node_modules/@b/c';
    expect(noticesFor('src/own.ts', `${inner}/x.js`, `${inner}/lib/y.js`)).toBe('@b/c 2.0.0 (MIT)\n\nCopyright C\n');
  });

  it('cannot be written for a package without a licence file', () => {
    expect(() => noticesFor('node_modules/a/x.js')).toThrow('a is bundled, but has no licence file');
  });
});
