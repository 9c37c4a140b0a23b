import { join } from 'node:path';
import { parse } from 'smol-toml';
import { CONFIG_FILES, USER_CONFIG } from '../core/hook/places.ts';
import { type ObserverSettings, observerSettings } from '../core/hook/settings.ts';
import { attempt, readText } from './disk.ts';

/** A file that cannot be parsed may have asked for privacy. `assay doctor` says what is wrong with it. */
const UNREADABLE = { observer: { strict: true } };

function observerIn(file: string): unknown {
  const text = readText(file);
  return text?.includes('observer') ? (attempt(() => parse(text)) ?? UNREADABLE).observer : undefined;
}

export function readSettings(
  home: string,
  root: string | null,
  env: Readonly<Record<string, string | undefined>>,
): ObserverSettings {
  const files = [join(home, USER_CONFIG), ...(root === null ? [] : CONFIG_FILES.map((file) => join(root, file)))];
  return observerSettings(files.map(observerIn), env);
}
