import * as Effect from 'effect/Effect';
import { migrateSettings } from '../../../core/documents/migration.ts';
import { failure } from '../../../core/errors.ts';
import type { Issue } from '../../../core/issue.ts';
import { countUpcast } from '../../../core/ledger/contents.ts';
import { CONFIG_FILES, WORKFLOW_FILE } from '../../../core/places.ts';
import { labelOf } from '../../../core/streams.ts';
import { joinPath } from '../../../core/tree.ts';
import { Files } from '../../../services/files.ts';
import { Project } from '../../../services/project.ts';
import { backUp } from '../../backup.ts';
import { readProjectSource } from '../../inputs/read.ts';
import { surveyStreams } from '../../ledger/streams.ts';
import { orRefuse, type Program } from '../../program.ts';
import { configIssues } from './validate-schemas.ts';

export interface Migrated {
  readonly migrations: ReadonlyArray<{ readonly name: string; readonly changes: ReadonlyArray<string> }>;
  /** The files that are rewritten, relative to the project root. */
  readonly files: ReadonlyArray<string>;
  /** The folder that holds them as they were. */
  readonly backup: string | null;
  /** `upcast` counts the events of an older version. They are brought up to date on reading, and never on disk. */
  readonly ledgers: ReadonlyArray<{ readonly id: string; readonly upcast: number }>;
  /** What is wrong that no migration mends. */
  readonly warnings: ReadonlyArray<Issue>;
}

/** Brings the project's settings to their present form, after a backup. */
export const migrateSchemas = ({ dryRun = false }: { readonly dryRun?: boolean } = {}): Program<Migrated> =>
  Effect.gen(function* () {
    const disk = yield* Files;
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
    const link = files[(yield* disk.inspect(files.map(pathOf))).findIndex((info) => info?.kind === 'link')];
    if (link) {
      const hint = 'Put the file itself there, or move the settings by hand.';
      return yield* failure('invalid_input', `${link} is a link, which rewriting it would break.`, hint);
    }

    const remaining = configIssues([settings.config, yield* orEmpty(local)]);
    const { found, unreadable } = yield* surveyStreams((stored) =>
      Effect.succeed({ id: labelOf(stored), upcast: countUpcast(stored) }),
    );
    const backup = yield* backUp(files, { dryRun });
    if (!dryRun) for (const { file, text } of changed) yield* disk.write(pathOf(file), text);
    const warnings = [...remaining, ...unreadable.flatMap(({ issues }) => issues)];
    return { migrations, files, backup, ledgers: found, warnings };
  });
