import type { Migration } from '../src/core/documents/migration.ts';
import { moveChecksTable } from './checks-table.ts';

/** Every migration of a project's settings, oldest first. Each recognises the form that it replaces. */
export const SETTINGS_MIGRATIONS: ReadonlyArray<Migration> = [{ name: 'checks-table', apply: moveChecksTable }];
