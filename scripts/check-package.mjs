// Usage: node scripts/check-package.mjs [--quick] [--keep] [tarball] [git]
// Packs a copy of the working tree and checks what the tarball holds. Then installs it into an empty project, in each
// way, and uses it there. It publishes nothing. An install may compile SQLite, which takes minutes; `--quick` borrows
// this clone's addon for the tarball instead. `--keep` leaves the tarball in the clone, once all has passed.
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { build } from 'esbuild';
import { dependencyFaults, fileFaults } from './package/contents.mjs';
import { USES } from './package/use.mjs';

const ADDON = 'node_modules/better-sqlite3/build/Release/better_sqlite3.node';

const root = dirname(import.meta.dirname);
const manifest = JSON.parse(fs.readFileSync(join(root, 'package.json'), 'utf8'));
const options = { quick: { type: 'boolean' }, keep: { type: 'boolean' } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const scratch = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'assay-package-')));
const copy = join(scratch, 'copy');

const run = (cwd, program, ...args) =>
  execFileSync(program, args, { cwd, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });

/** Packing empties `dist`, which a linked `assay` may be running from. The copy is a repository, for its URL. */
function copyWorkingTree() {
  const paths = run(root, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0');
  for (const path of paths.filter((it) => it && fs.existsSync(join(root, it)))) {
    fs.cpSync(join(root, path), join(copy, path));
  }
  const settings = ['user.name=Assay', 'user.email=assay@example.com', 'commit.gpgsign=false'];
  const git = (...args) => run(copy, 'git', ...settings.flatMap((setting) => ['-c', setting]), ...args);
  git('init', '--quiet');
  git('add', '--all');
  git('commit', '--quiet', '--no-verify', '--message', 'The working tree');
  fs.symlinkSync(join(root, 'node_modules'), join(copy, 'node_modules'));

  const head = run(root, 'git', 'rev-parse', '--short', 'HEAD').trim();
  const isChanged = run(root, 'git', 'status', '--porcelain') !== '';
  console.log(`Packing the working tree: ${head}${isChanged ? ', with changes that are not committed' : ''}.`);
}

/** The packages that the files import. The page's script runs in a browser, and imports none. */
async function importsOf(files) {
  const { metafile } = await build({
    entryPoints: files.filter((path) => /^dist\/(?!page).*\.c?js$/.test(path)),
    absWorkingDir: copy,
    outdir: scratch,
    bundle: true,
    write: false,
    metafile: true,
    packages: 'external',
    platform: 'node',
    format: 'esm',
    logLevel: 'error',
  });
  return Object.values(metafile.outputs).flatMap(({ imports }) => imports.map(({ path }) => path));
}

async function pack() {
  const [{ filename, files, size }] = JSON.parse(run(copy, 'npm', 'pack', '--json', '--silent'));
  const packed = files.map(({ path }) => path);
  const faults = [...fileFaults(manifest, packed), ...dependencyFaults(manifest, await importsOf(packed))];
  if (faults.length) throw new Error([...faults, 'The rules are in scripts/package/contents.mjs.'].join('\n'));
  console.log(`${filename}: ${packed.length} files in ${(size / 1e6).toFixed(1)} MB, all of them allowed`);
  return filename;
}

function install(way, source) {
  const project = join(scratch, way);
  const quick = values.quick && way === 'tarball';
  fs.mkdirSync(project);
  const own = { private: true, type: 'module', allowScripts: { 'better-sqlite3': true } };
  fs.writeFileSync(join(project, 'package.json'), JSON.stringify(own));
  const packages = [source, `@types/node@${manifest.devDependencies['@types/node']}`];
  run(project, 'npm', 'install', '--no-audit', '--no-fund', ...(quick ? ['--ignore-scripts'] : []), ...packages);
  if (quick) fs.cpSync(join(root, ADDON), join(project, ADDON));
  console.log(`${way}: installs${quick ? ", with this clone's SQLite addon" : ''}`);
  return project;
}

const SOURCES = { tarball: (filename) => join(copy, filename), git: () => `git+${pathToFileURL(copy)}` };

try {
  const unknown = positionals.find((way) => !Object.hasOwn(SOURCES, way));
  if (unknown) throw new Error(`${unknown} is not one of: ${Object.keys(SOURCES).join(', ')}.`);
  copyWorkingTree();
  const filename = await pack();
  for (const way of new Set(positionals.length ? positionals : Object.keys(SOURCES))) {
    const project = install(way, SOURCES[way](filename));
    for (const [what, use] of Object.entries(USES)) {
      use(project);
      console.log(`${way}: ${what}`);
    }
  }
  if (values.keep) fs.copyFileSync(join(copy, filename), join(root, filename));
  console.log(`Nothing was published.${values.keep ? ` The tarball is ./${filename}.` : ''}`);
} catch (error) {
  console.error([error.message, error.stdout].filter(Boolean).join('\n'));
  process.exitCode = 1;
} finally {
  fs.rmSync(scratch, { recursive: true, force: true });
}
