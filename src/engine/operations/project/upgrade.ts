import * as Effect from 'effect/Effect';
import { failure } from '../../../core/errors.ts';
import { isNewer, MANIFEST_FILE } from '../../../core/install/manifest.ts';
import type { Issue } from '../../../core/issue.ts';
import { type Applied, applyOwned, RELEASE } from '../../install/apply.ts';
import { ownedIssues, readInstallManifest, surveyOwned } from '../../install/survey.ts';
import { type Program, refuseIf } from '../../program.ts';

export interface UpgradeReport extends Applied {
  readonly warnings: ReadonlyArray<Issue>;
}

/** Brings the files that Assay owns to this release. If one has a local edit, it changes nothing. */
export const upgradeProject = ({ dryRun = false }: { readonly dryRun?: boolean } = {}): Program<UpgradeReport> =>
  Effect.gen(function* () {
    const manifest = yield* readInstallManifest;
    if (!manifest) {
      return yield* failure(
        'not_found',
        `There is no ${MANIFEST_FILE}, so Assay owns nothing here.`,
        'Run `assay init`.',
      );
    }
    const { owned, warnings } = yield* surveyOwned(manifest);
    if (isNewer(manifest.version, RELEASE) && owned.some(({ standing }) => standing !== 'current')) {
      const message = `Assay ${manifest.version} wrote this project's files, and this is ${RELEASE}.`;
      return yield* failure('invalid_input', message, `Install Assay ${manifest.version} or newer.`);
    }
    yield* refuseIf(owned.filter(({ standing }) => standing === 'edited').flatMap(ownedIssues));
    return { ...(yield* applyOwned(manifest, owned, { wrappers: manifest.wrappers, dryRun })), warnings };
  });
