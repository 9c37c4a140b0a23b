import * as Effect from 'effect/Effect';
import { isNewer } from '../../core/install/manifest.ts';
import { plural } from '../../core/text.ts';
import { Git } from '../../services/git.ts';
import { Project } from '../../services/project.ts';
import { RELEASE } from '../install/apply.ts';
import { ownedIssues, projectRoot, readInstallManifest, surveyOwned } from '../install/survey.ts';
import { verifyLedgers } from '../operations/ledger/verify.ts';
import type { Program } from '../program.ts';
import { DETACHED, identityIssues, NO_COMMITS, operationIssues } from '../repository/readiness.ts';
import { asFatal, asWarning, type Check, info, neverFatal, orWell, type Remark, warn } from './check.ts';

const checkoutState: Program<ReadonlyArray<Remark>> = Effect.gen(function* () {
  const { checkout } = yield* Project;
  const head = yield* (yield* Git).head(checkout);
  if (!head.commit) return [asFatal(NO_COMMITS)];
  const doubts = head.branch || head.operation ? operationIssues(checkout, head) : [DETACHED];
  return orWell(doubts.map(asWarning), `${yield* projectRoot}, on ${head.branch}`);
});

const identity: Program<ReadonlyArray<Remark>> = Effect.map(identityIssues, (issues) =>
  orWell(issues.map(asFatal), 'git has a name and an address to commit with.'),
);

const ledgers: Program<ReadonlyArray<Remark>> = Effect.map(verifyLedgers(), (checks) =>
  orWell(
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
  return orWell([...warnings, ...owned.flatMap(ownedIssues)].map(asWarning), 'All that Assay owns is up to date.');
}).pipe(neverFatal);

export const REPOSITORY_CHECKS: ReadonlyArray<Check> = [
  { name: 'repository', topics: ['general'], needs: 'repository', run: () => checkoutState },
  { name: 'identity', topics: ['general'], needs: 'repository', run: () => identity },
  { name: 'ledgers', topics: ['general'], needs: 'repository', run: () => ledgers },
  { name: 'install', topics: ['general'], needs: 'repository', run: () => installState },
];
