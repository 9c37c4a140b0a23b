import * as Effect from 'effect/Effect';
import release from '../../../../package.json';
import { isNewer } from '../../../core/install/manifest.ts';
import { issue } from '../../../core/issue.ts';
import { plural } from '../../../core/text.ts';
import { Git } from '../../../services/git.ts';
import { Host, type HostService } from '../../../services/host.ts';
import { Project } from '../../../services/project.ts';
import { Runner } from '../../../services/runner.ts';
import {
  asFatal,
  asWarning,
  type DoctorCheck,
  type DoctorRequest,
  type DoctorTopic,
  info,
  neverFatal,
  orInfo,
  type Remark,
  warn,
} from '../../diagnosis.ts';
import { fromFeatures } from '../../feature.ts';
import { projectRoot } from '../../files.ts';
import { DETACHED, identityIssues, NO_COMMITS, operationIssues } from '../../git/refs.ts';
import { collect, type Program, type Services } from '../../program.ts';
import { masked } from '../../secrets.ts';
import { verifyLedgers } from '../ledger/verify.ts';
import { ownedIssues, RELEASE, readInstallManifest, surveyOwned } from '../project/owned-files.ts';
import { AGENT_CHECKS, COMMAND_CHECKS, SECURITY_CHECKS, SETTINGS_CHECKS } from './settings.ts';

const OLDEST_NODE = release.engines.node.replace('>=', '');

const ofHost = (
  name: string,
  topics: ReadonlyArray<DoctorTopic>,
  look: (host: HostService) => Program<Remark>,
): DoctorCheck => ({
  name,
  topics,
  needs: 'host',
  run: () => Effect.flatMap(Host, (host) => Effect.forEach([host], look)),
});

const unfit = (message: string, hint: string): Remark => asFatal(issue('setup_failed', message, hint));

const HOST_CHECKS: ReadonlyArray<DoctorCheck> = [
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
    Runner.which('bash', '/').pipe(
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

const checkoutState: Program<ReadonlyArray<Remark>> = Effect.gen(function* () {
  const { checkout } = yield* Project;
  const head = yield* Git.head(checkout);
  if (!head.commit) return [asFatal(NO_COMMITS)];
  const concerns = head.branch || head.operation ? operationIssues(checkout, head) : [DETACHED];
  return orInfo(concerns.map(asWarning), `${yield* projectRoot}, on ${head.branch}`);
});

const identity: Program<ReadonlyArray<Remark>> = Effect.map(identityIssues, (issues) =>
  orInfo(issues.map(asFatal), 'git has a name and an address to commit with.'),
);

const ledgers: Program<ReadonlyArray<Remark>> = Effect.map(verifyLedgers(), (checks) =>
  orInfo(
    checks.flatMap(({ issues, warnings }) => [
      ...issues.map((each) => (each.code.startsWith('ledger_') ? asFatal(each) : asWarning(each))),
      ...warnings.map(asWarning),
    ]),
    checks.length ? `${plural(checks.length, 'ledger')} verified.` : 'There are none yet.',
  ),
);

/** Never fatal, since Assay runs without any of these files. */
const installState: Program<ReadonlyArray<Remark>> = Effect.gen(function* () {
  const manifest = yield* readInstallManifest;
  if (!manifest) return [info('`assay init` has not run here. Assay works without it.')];
  if (isNewer(manifest.version, RELEASE)) {
    return [warn(`Assay ${manifest.version} set this project up, and this is ${RELEASE}.`, 'Install the newer one.')];
  }
  const { owned, warnings } = yield* surveyOwned(manifest);
  return orInfo([...warnings, ...owned.flatMap(ownedIssues)].map(asWarning), 'All that Assay owns is up to date.');
}).pipe(neverFatal);

const REPOSITORY_CHECKS: ReadonlyArray<DoctorCheck> = [
  { name: 'repository', topics: ['general'], needs: 'repository', run: () => checkoutState },
  { name: 'identity', topics: ['general'], needs: 'repository', run: () => identity },
  { name: 'ledgers', topics: ['general'], needs: 'repository', run: () => ledgers },
  { name: 'install', topics: ['general'], needs: 'repository', run: () => installState },
];

export type DoctorFinding = { readonly check: string } & Remark;

/** In the order of the report. The features' checks follow. */
const CHECKS: ReadonlyArray<DoctorCheck> = [
  ...HOST_CHECKS,
  ...REPOSITORY_CHECKS,
  ...SETTINGS_CHECKS,
  ...AGENT_CHECKS,
  ...COMMAND_CHECKS,
  ...SECURITY_CHECKS,
];

export type Diagnosis = Effect.Effect<ReadonlyArray<DoctorFinding>, never, Services>;

const perform = ({ name, run }: DoctorCheck, request: DoctorRequest): Diagnosis =>
  run(request).pipe(
    Effect.catchAll(({ issues }) => Effect.succeed(issues.map(asFatal))),
    Effect.flatMap((remarks) =>
      Effect.forEach(remarks, (remark) =>
        Effect.map(masked(remark.message), (message) => ({ check: name, ...remark, message })),
      ),
    ),
  );

/** Runs the topic's checks that have one of these needs. One that fails does not stop the others. */
export const diagnose = (request: DoctorRequest, needs: ReadonlyArray<DoctorCheck['needs']>): Diagnosis =>
  Effect.gen(function* () {
    const due = [...CHECKS, ...(yield* fromFeatures('doctor')).flat()].filter(
      (check) => check.topics.includes(request.topic ?? 'general') && needs.includes(check.needs),
    );
    return yield* collect(due, (check) => perform(check, request));
  });

/** Looks at the machine and the project, and changes neither. Calls no model, unless `modelCheck` asks. */
export const diagnoseProject = (request: DoctorRequest = {}): Diagnosis =>
  diagnose(request, ['host', 'folder', 'repository']);
