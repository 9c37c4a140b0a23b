import * as Effect from 'effect/Effect';
import * as Schema from 'effect/Schema';
import type { Commands } from '../../../core/detect/commands.ts';
import { isCovered, PRE_COMMIT_ID, type PreCommit } from '../../../core/detect/pre-commit.ts';
import { digest } from '../../../core/digest.ts';
import { parseWorkflow } from '../../../core/documents/workflow.ts';
import { commandItem } from '../../../core/dossier/markdown.ts';
import { failure } from '../../../core/errors.ts';
import { isNewer, MANIFEST_FILE } from '../../../core/install/manifest.ts';
import { STARTER_CONFIG, STARTER_IGNORE, starterDocuments, starterWorkflow } from '../../../core/install/starters.ts';
import type { Issue } from '../../../core/issue.ts';
import { WORKFLOW_FILE } from '../../../core/places.ts';
import { joinPath, pathsOf } from '../../../core/tree.ts';
import { Files } from '../../../services/files.ts';
import { Git } from '../../../services/git.ts';
import { Home } from '../../../services/home.ts';
import { Project } from '../../../services/project.ts';
import { decodeStored, projectRoot, readProjectSource, readText } from '../../files.ts';
import { detectIn, preCommitIn } from '../../inputs/draft.ts';
import { orRefuse, type Program, refuseIf } from '../../program.ts';
import {
  type AppliedFiles,
  applyOwned,
  ownedIssues,
  RELEASE,
  readInstallManifest,
  surveyOwned,
} from './owned-files.ts';

// Each project has a file of its own, so that two `init`s need no lock and a bad entry spoils no other.

const Entry = Schema.Struct({ root: Schema.String.pipe(Schema.pattern(/^\/[^\0]*$/)) });

export interface Registered {
  readonly entry: string;
  /** `null` if the entry cannot be read. */
  readonly root: string | null;
}

const registryFolder: Program<string> = Effect.map(Home, ({ folder }) => joinPath(folder, 'registry'));

const register = (root: string): Program<void> =>
  Effect.gen(function* () {
    const entry = joinPath(yield* registryFolder, `${digest(root).slice(0, 16)}.json`);
    yield* Files.write(entry, `${JSON.stringify(Entry.make({ root }))}\n`);
  });

export const registeredProjects: Program<ReadonlyArray<Registered>> = Effect.gen(function* () {
  const folder = yield* registryFolder;
  const names = (yield* Files.children(folder)).filter((name) => name.endsWith('.json'));
  const found = yield* Effect.forEach(names, (name) =>
    Effect.gen(function* () {
      const entry = joinPath(folder, name);
      const text = yield* Effect.orElseSucceed(readText(entry), () => null);
      return { entry, root: decodeStored(Entry, text)?.root ?? null };
    }),
  );
  return found.sort((a, b) => (a.root ?? '').localeCompare(b.root ?? '', 'en'));
});

export interface InitRequest {
  readonly dryRun?: boolean;
  /** Whether a new workflow should hold the pre-commit check, which a dry run shows as `offer`. */
  readonly preCommit?: boolean;
  /** Adds the shell wrappers. Once added, they stay. */
  readonly wrappers?: boolean;
  /** Lists the project for `doctor --all`. */
  readonly register?: boolean;
}

export interface InitReport extends Commands {
  /** Relative to the project root. In a dry run, `created` and `updated` are what would be. */
  readonly created: ReadonlyArray<string>;
  readonly updated: ReadonlyArray<string>;
  readonly kept: ReadonlyArray<string>;
  /** The folder that holds the updated files as they were. */
  readonly backup: string | null;
  /** The commands of the workflow's validations, as it now stands. */
  readonly validations: ReadonlyArray<string>;
  /** The pre-commit check, if the workflow does not run it. */
  readonly offer: PreCommit | null;
  /** What `init` leaves to `upgrade`, or to the operator. */
  readonly warnings: ReadonlyArray<Issue>;
}

/** Writes those that do not exist, and names them. From then on they are the operator's. */
const seed = (starters: Readonly<Record<string, string>>, dryRun: boolean): Program<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const root = yield* projectRoot;
    const found = yield* Files.inspect(Object.keys(starters).map((name) => joinPath(root, name)));
    const absent = Object.entries(starters).filter((_, at) => !found[at]);
    if (!dryRun) for (const [name, text] of absent) yield* Files.write(joinPath(root, name), text);
    return absent.map(([name]) => name);
  });

/** Adds what a project lacks. Of what exists, only `AGENTS.md` and the manifest are ever changed. */
export const initProject = (request: InitRequest = {}): Program<InitReport> =>
  Effect.gen(function* () {
    const { dryRun = false, preCommit = false } = request;
    const { checkout } = yield* Project;
    const tree = (yield* Git.head(checkout)).commit ?? (yield* Git.snapshot(checkout, []));
    const { test, setup, carry } = yield* detectIn(tree);
    const hook = yield* preCommitIn(tree);

    const items = test ? [commandItem('TEST', test.command)] : [];
    if (preCommit && hook?.command && hook.command !== test?.command)
      items.push(commandItem(PRE_COMMIT_ID, hook.command));
    const workflow = (yield* readProjectSource(WORKFLOW_FILE)) ?? {
      file: WORKFLOW_FILE,
      text: starterWorkflow(setup?.command ?? null, setup ? [] : carry, items),
    };
    const { validations } = yield* orRefuse(parseWorkflow(workflow));
    const starters = {
      [WORKFLOW_FILE]: workflow.text,
      '.assay/config.toml': STARTER_CONFIG,
      '.assay/.gitignore': STARTER_IGNORE,
      ...starterDocuments(test?.command ?? null, validations),
    };

    const manifest = yield* readInstallManifest;
    const wrappers = Boolean(request.wrappers || manifest?.wrappers);
    const { owned, warnings } = yield* surveyOwned({ files: manifest?.files ?? {}, wrappers });
    const taken = owned.filter(({ standing }) => standing === 'missing' || standing === 'current');

    const seeded = yield* seed(starters, dryRun);
    const { created, updated, backup } = yield* applyOwned(manifest, taken, { wrappers, dryRun });
    if (request.register && !dryRun) yield* register(yield* projectRoot);
    return {
      test,
      setup,
      created: [...seeded, ...created],
      updated,
      kept: [
        ...Object.keys(starters).filter((name) => !seeded.includes(name)),
        ...pathsOf(owned.filter(({ exists, standing }) => exists && standing !== 'missing')),
      ],
      backup,
      validations: validations.map(({ command }) => command),
      offer: hook && !isCovered(hook, validations) ? hook : null,
      warnings: [...warnings, ...owned.filter((each) => !taken.includes(each)).flatMap(ownedIssues)],
    };
  });

export interface UpgradeReport extends AppliedFiles {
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
