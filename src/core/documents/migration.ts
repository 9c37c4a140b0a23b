import * as Either from 'effect/Either';
import { SETTINGS_MIGRATIONS } from '../../../migrations/settings.ts';
import type { Parsed, Source } from './source.ts';

/** The committed settings of a project. A file that does not exist has an empty text. */
export interface CommittedSettings {
  readonly workflow: Source;
  readonly config: Source;
}

export interface MigrationResult {
  readonly settings: CommittedSettings;
  /** What it did, a line for each thing. */
  readonly changes: ReadonlyArray<string>;
}

export interface Migration {
  readonly name: string;
  /** `null` if the settings are not in the form that it replaces. So it must answer for its own result. */
  readonly apply: (settings: CommittedSettings) => Parsed<MigrationResult | null>;
}

interface Migrations {
  readonly settings: CommittedSettings;
  readonly migrations: ReadonlyArray<{ readonly name: string; readonly changes: ReadonlyArray<string> }>;
}

export const migrateSettings = (before: CommittedSettings): Parsed<Migrations> =>
  Either.gen(function* () {
    let done: Migrations = { settings: before, migrations: [] };
    for (const { name, apply } of SETTINGS_MIGRATIONS) {
      const result = yield* apply(done.settings);
      if (result)
        done = { settings: result.settings, migrations: [...done.migrations, { name, changes: result.changes }] };
    }
    return done;
  });
