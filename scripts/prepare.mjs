// npm runs this after an install in a clone, before packing, and when it installs Assay from a git URL.
import { spawnSync } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';

const root = dirname(import.meta.dirname);
const { ASSAY_BUILD_FOLLOWS, npm_command, npm_config_global } = process.env;
const tsc = join(root, 'node_modules/typescript/bin/tsc');

function node(...args) {
  const { status } = spawnSync(process.execPath, args, { cwd: root, stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

if (existsSync(tsc)) {
  if (!ASSAY_BUILD_FOLLOWS) node('scripts/build.mjs');
  rmSync(join(root, 'dist/types'), { recursive: true, force: true });
  node(tsc, '--project', 'tsconfig.types.json');
} else {
  console.error(
    npm_config_global
      ? 'Assay cannot be built during a global install. Run `npm pack` on its URL, and install that tarball.'
      : 'Assay is not built, since its dev dependencies are missing. Run `npm ci --include=dev`.',
  );
  // `npm ci --omit=dev` has done what was asked. A package with nothing in it has not.
  if (npm_config_global || !['ci', 'install'].includes(npm_command)) process.exitCode = 1;
}
