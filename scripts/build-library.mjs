// Writes the library's three entries to dist/lib. They share chunks, so that a tag or an error class exists only once.
import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { build } from 'esbuild';
import { replace } from './replace.mjs';

const root = dirname(import.meta.dirname);
const chunks = join(root, 'dist/lib/chunks');

/** A younger chunk may belong to a build that runs beside this one. */
const STALE_MS = 60_000;

const bundle = (options) =>
  build({
    absWorkingDir: root,
    outdir: 'dist/lib',
    bundle: true,
    write: false,
    packages: 'external',
    platform: 'node',
    format: 'esm',
    target: 'node20.19',
    loader: { '.md': 'text' },
    ...options,
  }).catch((error) => {
    // esbuild has already shown what is wrong with the source.
    if (error.errors) process.exit(1);
    throw error;
  });

const { metafile } = await bundle({ entryPoints: ['src/library/operations.ts'], metafile: true });
const [{ exports: operations }] = Object.values(metafile.outputs);

/** An entry's own exports come before those of `export *`, so each operation gives way to its traced form. */
const tracedOperations = {
  name: 'traced operations',
  setup: ({ onLoad }) =>
    onLoad({ filter: /\/src\/index\.ts$/ }, ({ path }) => ({
      loader: 'ts',
      contents: `${readFileSync(path, 'utf8')}
        import { TRACED } from './library/traced.ts';
        export const { ${operations} } = TRACED;`,
    })),
};

const { outputFiles } = await bundle({
  entryPoints: { index: 'src/index.ts', core: 'src/library/core.ts', testing: 'src/testing/index.ts' },
  chunkNames: 'chunks/[hash]',
  splitting: true,
  plugins: [tracedOperations],
});

// Chunks first, so that no entry names one that is not there yet.
const isChunk = ({ path }) => dirname(path) === chunks;
for (const { path, contents } of outputFiles.toSorted((a, b) => isChunk(b) - isChunk(a))) replace(path, contents);

for (const path of readdirSync(chunks).map((name) => join(chunks, name))) {
  if (statSync(path, { throwIfNoEntry: false })?.mtimeMs < Date.now() - STALE_MS) rmSync(path, { force: true });
}
