import { statSync } from 'node:fs';
import * as Effect from 'effect/Effect';
import type { HostService } from '../services/host.ts';
import { onDisk, unlessAbsent } from './filesystem/disk.ts';
import { gitCli } from './git/cli.ts';
import { requireVersion } from './git/repository.ts';
import type { Environment } from './process/environment.ts';
import { type Driver, loadDriver } from './sqlite/driver.ts';

function sqliteVersion(Database: Driver): string {
  const database = new Database(':memory:');
  const version = database.prepare('select sqlite_version()').pluck().get();
  database.close();
  return String(version);
}

export const liveHost = (env: Environment, home: string): HostService => ({
  node: process.versions.node,
  platform: process.platform,
  arch: process.arch,
  home,
  homeIsShared: onDisk('read', home, () => Boolean(unlessAbsent(() => statSync(home).mode & 0o077))),
  git: Effect.suspend(() => gitCli(env, '/').text(['--version'])).pipe(
    Effect.tap(requireVersion),
    Effect.map((banner) => banner.replace(/^git version /, '').trim()),
  ),
  sqlite: Effect.map(loadDriver, sqliteVersion),
});
