import * as Effect from 'effect/Effect';
import release from '../../../package.json';
import { isNewer } from '../../core/install/manifest.ts';
import { issue } from '../../core/issue.ts';
import { Host, type HostService } from '../../services/host.ts';
import { Runner } from '../../services/runner.ts';
import type { Program } from '../program.ts';
import { asFatal, type Check, type DoctorTopic, info, type Remark, warn } from './check.ts';

const OLDEST_NODE = release.engines.node.replace('>=', '');

const ofHost = (
  name: string,
  topics: ReadonlyArray<DoctorTopic>,
  look: (host: HostService) => Program<Remark>,
): Check => ({
  name,
  topics,
  needs: 'host',
  run: () => Effect.flatMap(Host, (host) => Effect.forEach(host ? [host] : [], look)),
});

const unfit = (message: string, hint: string): Remark => asFatal(issue('setup_failed', message, hint));

export const HOST_CHECKS: ReadonlyArray<Check> = [
  ofHost('system', ['general', 'platform'], ({ platform, arch }) =>
    Effect.succeed(
      release.os.includes(platform)
        ? info(`Assay ${release.version} on ${platform} ${arch}`)
        : unfit(`Assay does not run on ${platform}.`, 'Use Linux or macOS. On Windows, use WSL.'),
    ),
  ),
  ofHost('node', ['general', 'platform'], ({ node }) =>
    Effect.succeed(
      isNewer(OLDEST_NODE, node)
        ? unfit(`Node ${node} is too old.`, `Install Node ${OLDEST_NODE} or newer.`)
        : info(node),
    ),
  ),
  ofHost('git', ['general', 'platform'], ({ git }) => Effect.map(git, info)),
  ofHost('sqlite', ['general', 'platform'], ({ sqlite }) => Effect.map(sqlite, info)),
  ofHost('bash', ['general', 'platform', 'commands'], () =>
    Effect.flatMap(Runner, (runner) => runner.which('bash', '/')).pipe(
      Effect.map((path) =>
        path ? info(path) : unfit('bash was not found on the PATH.', 'Install bash. Setup and validations run in it.'),
      ),
    ),
  ),
  ofHost('home', ['platform', 'security', 'privacy'], ({ home, homeIsShared }) =>
    Effect.map(homeIsShared, (shared) =>
      shared
        ? warn(`Other users can reach ${home}, where clean rooms hold carried files.`, 'Give it mode 700 with chmod.')
        : info(home),
    ),
  ),
];
