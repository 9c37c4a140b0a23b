import * as Arr from 'effect/Array';
import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import { parseConfig, parseMemory, parseNotify, parseObserver } from '../../../core/documents/config.ts';
import type { Source } from '../../../core/documents/source.ts';
import { parseWorkflow } from '../../../core/documents/workflow.ts';
import { MANIFEST_FILE } from '../../../core/install/manifest.ts';
import { SNAPSHOTS } from '../../../core/install/owned-files.ts';
import type { Issue } from '../../../core/issue.ts';
import { CONFIG_FILES, WORKFLOW_FILE } from '../../../core/places.ts';
import { labelOf } from '../../../core/streams.ts';
import { isWithin } from '../../../core/tree.ts';
import { guardSettingIssues } from '../../guards/registry.ts';
import { readProjectSource } from '../../inputs/read.ts';
import { ownedIssues, readInstallManifest, surveyOwned } from '../../install/survey.ts';
import { surveyStreams } from '../../ledger/streams.ts';
import { orRefuse, type Program } from '../../program.ts';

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
export const configIssues = (layers: ReadonlyArray<Source>): ReadonlyArray<Issue> =>
  Arr.dedupeWith(
    Arr.getLefts<ReadonlyArray<Either.Either<unknown, ReadonlyArray<Issue>>>>([
      parseConfig(layers),
      parseNotify(layers),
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
