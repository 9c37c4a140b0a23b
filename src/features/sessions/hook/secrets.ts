import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { secretsAmong, secretsIn } from '../../../core/redact.ts';
import { attempt, readText, statOf } from './disk.ts';
import type { Visit } from './visit.ts';

/** An example is committed, and its values are nobody's secret. */
const ENV_FILE = /^\.env(?!.*\.(?:example|sample|template|dist|defaults)$)(?:rc)?(?:\.|$)/;

const MOST_BYTES = 64 * 1024;

/** The values that a trace must not keep. The hook has no time to search a tree, so it looks where a session stands. */
export function secretsAround({ env, place, repository }: Visit): ReadonlyArray<string> {
  const folders = new Set([place.cwd, ...(repository ? [repository.root, repository.checkout] : [])]);
  const files = [...folders]
    .flatMap((folder) =>
      (attempt(() => readdirSync(folder)) ?? [])
        .filter((name) => ENV_FILE.test(name))
        .map((name) => join(folder, name)),
    )
    .filter((file) => (statOf(file)?.size ?? 0) <= MOST_BYTES);
  return [...secretsAmong(env), ...files.flatMap((file) => secretsIn(readText(file) ?? ''))];
}
