// Usage: node scripts/build.mjs [ENTRY [PROGRAM]]
// Writes PROGRAM, which is the launcher, and beside it the bundle of ENTRY. With neither, it builds both of the
// package's programs, the dashboard's page and the library.
import { readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { build } from 'esbuild';
import { nativeHashing } from './native-hashing.mjs';
import { replace } from './replace.mjs';

const root = dirname(import.meta.dirname);

/**
 * Decoding anything else takes a twentieth of a start. esbuild leaves other characters only in comments, regular
 * expressions and the `String.raw` templates that make them, where an escape means the same.
 */
function asAscii(code) {
  if (/(?<!\\)(\\\\)*\\[\x80-\uffff]/.test(code)) throw new Error('A character that is not ASCII is escaped already.');
  return code.replace(/[\x80-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

async function writeBundle(entry, stem, external) {
  const { outputFiles } = await build({
    entryPoints: [entry],
    absWorkingDir: root,
    bundle: true,
    write: false,
    platform: 'node',
    format: 'cjs',
    target: 'node20.19',
    // Packages' ES modules can be shaken; their CommonJS cannot.
    mainFields: ['module', 'main'],
    minify: true,
    // Node prints the whole line of an uncaught error.
    lineLimit: 200,
    external,
    plugins: [nativeHashing],
    loader: { '.md': 'text' },
    // A cached script has no `import()`. It becomes a `require` that is just as lazy.
    supported: { 'dynamic-import': false },
    define: {
      'import.meta.url': 'importMetaUrl',
      'import.meta.dirname': '__dirname',
      'import.meta.filename': '__filename',
    },
    banner: { js: '"use strict";const importMetaUrl=require("node:url").pathToFileURL(__filename).href;' },
  }).catch((error) => {
    // esbuild has already shown what is wrong with the source.
    if (error.errors) process.exit(1);
    throw error;
  });
  replace(`${stem}.bundle.cjs`, asAscii(outputFiles[0].text), 0o644);
}

const script = (name) => readFileSync(join(root, 'scripts', name), 'utf8');

const writeLauncher = (stem, start) => replace(`${stem}.cjs`, `${script('launcher.cjs')}\n${start}`, 0o755);

async function buildProgram(entry, program = join(root, 'dist/assay.cjs')) {
  const stem = program.replace(/\.cjs$/, '');
  // An addon cannot be bundled, nor a parser that finds its WASM beside itself. Only `assay mcp` should read the SDK.
  await writeBundle(resolve(entry), stem, ['better-sqlite3', '@vscode/tree-sitter-wasm', '@modelcontextprotocol/sdk']);
  writeLauncher(stem, "launch('');\n");
}

async function buildHook() {
  const stem = join(root, 'dist/assay-hook');
  // The hook loads SQLite's addon itself.
  for (const events of ['tools', 'all']) await writeBundle(`src/hook/${events}.ts`, `${stem}.${events}`, ['bindings']);
  writeLauncher(stem, script('start-hook.cjs'));
}

if (process.argv.length > 2) {
  await buildProgram(...process.argv.slice(2));
} else {
  await buildProgram(join(root, 'src/cli/main.ts'));
  await buildHook();
  await import('./build-page.mjs');
  await import('./build-library.mjs');
}
