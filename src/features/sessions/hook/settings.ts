import { join } from 'node:path';
import { parse } from 'smol-toml';
import { CONFIG_FILES, USER_CONFIG } from '../../../core/places.ts';
import { memoryEnabled, type ObserverSettings, observerSettings, type Table } from '../../../core/spec/observer.ts';
import { attempt, readText } from './disk.ts';

/** A file that cannot be parsed may have asked for privacy. `assay doctor` says what is wrong with it. */
const UNREADABLE: Table = { observer: { strict: true } };

function tablesIn(file: string): Table {
  const text = readText(file) ?? '';
  return /observer|memory/.test(text) ? (attempt(() => parse(text)) ?? UNREADABLE) : {};
}

export function readSettings(
  home: string,
  root: string | null,
  env: Readonly<Record<string, string | undefined>>,
): { readonly settings: ObserverSettings; readonly remembers: boolean } {
  const files = [join(home, USER_CONFIG), ...(root === null ? [] : CONFIG_FILES.map((file) => join(root, file)))];
  const layers = files.map(tablesIn);
  const tables = (name: string): ReadonlyArray<unknown> => layers.map((layer) => layer[name]);
  return { settings: observerSettings(tables('observer'), env), remembers: memoryEnabled(tables('memory'), env) };
}
