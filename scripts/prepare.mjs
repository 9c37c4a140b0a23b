// npm runs this after an install in a clone, before packing, and when it installs Assay from a git URL.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pruneTypes } from './package/prune-types.mjs';
import { replace } from './replace.mjs';

const root = dirname(import.meta.dirname);
const { ASSAY_BUILD_FOLLOWS, npm_command, npm_config_global } = process.env;
const tsc = join(root, 'node_modules/typescript/bin/tsc');

function node(...args) {
  const { status } = spawnSync(process.execPath, args, { cwd: root, stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

function writeTypes() {
  node(tsc, '--project', 'tsconfig.types.json');
  const { exports } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const entries = Object.values(exports).flatMap(({ types }) => (types ? join(root, types) : []));
  pruneTypes(join(root, 'dist/types'), entries);
}

if (existsSync(tsc)) {
  // Older builds and every start leave files in `dist` that belong in no package.
  const stale = ['pack', 'publish'].includes(npm_command) ? 'dist' : 'dist/types';
  rmSync(join(root, stale), { recursive: true, force: true });
  if (!ASSAY_BUILD_FOLLOWS) node('scripts/build.mjs');
  writeTypes();
  // It needs esbuild, which may be missing.
  const { bundledNotices } = await import('./package/notices.mjs');
  replace(join(root, 'dist/THIRD-PARTY-NOTICES.txt'), await bundledNotices(root));
} else {
  console.error(
    npm_config_global
      ? 'Assay cannot be built during a global install. Run `npm pack` on its URL, and install that tarball.'
      : 'Assay is not built, since its dev dependencies are missing. Run `npm ci --include=dev`.',
  );
  // `npm ci --omit=dev` has done what was asked. A package with nothing in it has not.
  if (npm_config_global || !['ci', 'install'].includes(npm_command)) process.exitCode = 1;
}
