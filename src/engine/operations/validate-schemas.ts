import * as Arr from 'effect/Array';
import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import { parseConfig, parseNotify } from '../../core/documents/config.ts';
import type { Source } from '../../core/documents/source.ts';
import { parseWorkflow } from '../../core/documents/workflow.ts';
import type { Issue } from '../../core/issue.ts';
import { WORKFLOW_FILE } from '../../core/places.ts';
import { labelOf } from '../../core/streams.ts';
import { guardSettingIssues } from '../guards/registry.ts';
import { readProjectSource } from '../inputs/read.ts';
import { CONFIG_FILES } from '../inputs/settings.ts';
import { surveyStreams } from '../ledger/streams.ts';
import { orRefuse, type Program } from '../program.ts';

export interface SchemaCheck {
  readonly kind: 'workflow' | 'config' | 'ledger';
  /** A file, or the name of a ledger. */
  readonly name: string;
  readonly issues: ReadonlyArray<Issue>;
}

const checkWorkflow: Program<ReadonlyArray<SchemaCheck>> = Effect.gen(function* () {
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
    ]).flat(),
    (a, b) => a.message === b.message,
  );

const checkConfig: Program<ReadonlyArray<SchemaCheck>> = Effect.gen(function* () {
  const read = yield* Effect.forEach(CONFIG_FILES, (name) => Effect.either(readProjectSource(name)));
  const together = configIssues(Arr.getRights(read).filter((layer) => layer !== null));
  return Arr.zip(CONFIG_FILES, read).flatMap(([name, layer]): ReadonlyArray<SchemaCheck> => {
    if (Either.isLeft(layer)) return [{ kind: 'config', name, issues: layer.left.issues }];
    const issues = together.filter(({ message }) => message.startsWith(name));
    return layer.right ? [{ kind: 'config', name, issues }] : [];
  });
});

/** Reads the workflow, the configuration and every ledger as this release would. What does not exist is not listed. */
export const validateSchemas: Program<ReadonlyArray<SchemaCheck>> = Effect.gen(function* () {
  const { found, unreadable } = yield* surveyStreams(({ kind, id }) => Effect.succeed({ kind, id, issues: [] }));
  return [
    ...(yield* checkWorkflow),
    ...(yield* checkConfig),
    ...[...found, ...unreadable].map(
      (each): SchemaCheck => ({ kind: 'ledger', name: labelOf(each), issues: each.issues }),
    ),
  ];
});
