// Runs `npm ci` unless node_modules already holds what the lockfile names.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const root = dirname(import.meta.dirname);
const packagesIn = (lockfile) => JSON.parse(readFileSync(join(root, lockfile), 'utf8')).packages;

function isInstalled() {
  // npm writes this record last, so an install that was cut short has none.
  const record = 'node_modules/.package-lock.json';
  if (!existsSync(join(root, record))) return false;
  const installed = packagesIn(record);
  return Object.entries(packagesIn('package-lock.json')).every(([path, { version, optional }]) => {
    if (path === '' || (optional && !installed[path])) return true;
    return installed[path]?.version === version && existsSync(join(root, path));
  });
}

if (!isInstalled()) {
  console.error('Installing dependencies. This takes a minute or two if SQLite has to be compiled.');
  const { status, error } = spawnSync('npm', ['ci', '--include=dev', '--no-audit', '--no-fund'], {
    cwd: root,
    env: { ...process.env, ASSAY_BUILD_FOLLOWS: '1' },
    stdio: ['ignore', process.stderr, process.stderr],
  });
  if (error) console.error(`Could not run npm: ${error.message}`);
  process.exitCode = status ?? 1;
}
