import * as Arr from 'effect/Array';
import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import { parseConfig, parseForge, parseMemory, parseNotify, parseObserver } from '../../../core/documents/config.ts';
import { migrateSettings } from '../../../core/documents/migration.ts';
import type { Source } from '../../../core/documents/source.ts';
import { parseWorkflow } from '../../../core/documents/workflow.ts';
import { failure } from '../../../core/errors.ts';
import { MANIFEST_FILE } from '../../../core/install/manifest.ts';
import { SNAPSHOTS } from '../../../core/install/owned-files.ts';
import type { Issue } from '../../../core/issue.ts';
import { CONFIG_FILES, WORKFLOW_FILE } from '../../../core/places.ts';
import { countUpcast } from '../../../core/streams/contents.ts';
import { labelOf } from '../../../core/streams/names.ts';
import { isWithin, joinPath } from '../../../core/tree.ts';
import { Files } from '../../../services/files.ts';
import { Project } from '../../../services/project.ts';
import { backUp, readProjectSource } from '../../files.ts';
import { guardSettingIssues } from '../../guards/registry.ts';
import { surveyStreams } from '../../ledger/streams.ts';
import { orRefuse, type Program } from '../../program.ts';
import { ownedIssues, readInstallManifest, surveyOwned } from './owned-files.ts';

export interface SchemaCheck {
  readonly kind: 'workflow' | 'config' | 'manifest' | 'snapshot' | 'ledger';
  /** A file, or the name of a ledger. */
  readonly name: string;
  readonly issues: ReadonlyArray<Issue>;
}

export const checkWorkflow: Program<ReadonlyArray<SchemaCheck>> = Effect.gen(function* () {
  const source = yield* readProjectSource(WORKFLOW_FILE);
  return source && (yield* guardSettingIssues(yield* orRefuse(parseWorkflow(source))));
}).pipe(
  Effect.catchAll(({ issues }) => Effect.succeed(issues)),
  Effect.map((issues) => (issues ? [{ kind: 'workflow', name: WORKFLOW_FILE, issues }] : [])),
);

/** What is wrong with the layers of the configuration, taken together. */
const configIssues = (layers: ReadonlyArray<Source>): ReadonlyArray<Issue> =>
  Arr.dedupeWith(
    Arr.getLefts<ReadonlyArray<Either.Either<unknown, ReadonlyArray<Issue>>>>([
      parseConfig(layers),
      parseNotify(layers),
      parseForge(layers),
      parseObserver(layers),
      parseMemory([], layers),
    ]).flat(),
    (a, b) => a.message === b.message,
  );

export const checkConfig: Program<ReadonlyArray<SchemaCheck>> = Effect.gen(function* () {
  const read = yield* Effect.forEach(CONFIG_FILES, (name) => Effect.either(readProjectSource(name)));
  const together = configIssues(Arr.getRights(read).filter((layer) => layer !== null));
  return Arr.zip(CONFIG_FILES, read).flatMap(([name, layer]): ReadonlyArray<SchemaCheck> => {
    if (Either.isLeft(layer)) return [{ kind: 'config', name, issues: layer.left.issues }];
    const issues = together.filter(({ message }) => message.startsWith(name));
    return layer.right ? [{ kind: 'config', name, issues }] : [];
  });
});

const checkSnapshots: Program<ReadonlyArray<SchemaCheck>> = Effect.gen(function* () {
  const manifest = yield* readInstallManifest;
  const { owned } = manifest ? yield* surveyOwned(manifest, (name) => isWithin(name, SNAPSHOTS)) : { owned: [] };
  return owned.map((each): SchemaCheck => ({ kind: 'snapshot', name: each.path, issues: ownedIssues(each) }));
}).pipe(Effect.catchAll(({ issues }) => Effect.succeed([{ kind: 'manifest' as const, name: MANIFEST_FILE, issues }])));

/**
 * Reads the workflow, the configuration and every ledger as this release would. What does not exist is not listed,
 * except for a schema snapshot where `init` ran.
 */
export const validateSchemas: Program<ReadonlyArray<SchemaCheck>> = Effect.gen(function* () {
  const { found, unreadable } = yield* surveyStreams(({ kind, id }) => Effect.succeed({ kind, id, issues: [] }));
  return [
    ...(yield* checkWorkflow),
    ...(yield* checkConfig),
    ...(yield* checkSnapshots),
    ...[...found, ...unreadable].map(
      (each): SchemaCheck => ({ kind: 'ledger', name: labelOf(each), issues: each.issues }),
    ),
  ];
});

export interface Migrated {
  readonly migrations: ReadonlyArray<{ readonly name: string; readonly changes: ReadonlyArray<string> }>;
  /** The files that are rewritten, relative to the project root. */
  readonly files: ReadonlyArray<string>;
  /** The folder that holds them as they were. */
  readonly backup: string | null;
  /** `upcast` counts the events of an older version. They are brought up to date on reading, and never on disk. */
  readonly ledgers: ReadonlyArray<{ readonly id: string; readonly upcast: number }>;
  /** What is wrong that no migration fixes. */
  readonly warnings: ReadonlyArray<Issue>;
}

/** Brings the project's settings to their present form, after a backup. */
export const migrateSchemas = ({ dryRun = false }: { readonly dryRun?: boolean } = {}): Program<Migrated> =>
  Effect.gen(function* () {
    const { checkout, directory } = yield* Project;
    const pathOf = (file: string): string => joinPath(checkout, directory, file);
    const orEmpty = (file: string) => Effect.map(readProjectSource(file), (source) => source ?? { file, text: '' });
    const [shared, local] = CONFIG_FILES;
    const before = { workflow: yield* orEmpty(WORKFLOW_FILE), config: yield* orEmpty(shared) };
    const { settings, migrations } = yield* orRefuse(migrateSettings(before));
    // The workflow first: cut short between the two, a migration has lost nothing and can be run again.
    const changed = (['workflow', 'config'] as const)
      .filter((which) => settings[which].text !== before[which].text)
      .map((which) => settings[which]);
    const files = changed.map(({ file }) => file);
    const link = files[(yield* Files.inspect(files.map(pathOf))).findIndex((info) => info?.kind === 'link')];
    if (link) {
      const hint = 'Put the file itself there, or move the settings by hand.';
      return yield* failure('invalid_input', `${link} is a link, which rewriting it would break.`, hint);
    }

    const remaining = configIssues([settings.config, yield* orEmpty(local)]);
    const { found, unreadable } = yield* surveyStreams((stored) =>
      Effect.succeed({ id: labelOf(stored), upcast: countUpcast(stored) }),
    );
    const backup = yield* backUp(files, { dryRun });
    if (!dryRun) for (const { file, text } of changed) yield* Files.write(pathOf(file), text);
    const warnings = [...remaining, ...unreadable.flatMap(({ issues }) => issues)];
    return { migrations, files, backup, ledgers: found, warnings };
  });
