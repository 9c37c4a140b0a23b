import { access, constants, stat } from 'node:fs/promises';
import * as path from 'node:path';
import type { ProcessRequest } from '../../services/runner.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

/** The marks of all the runs that a process descends from, outermost first and separated by commas. */
export const LINEAGE = 'ASSAY_LINEAGE';

/** Git sets these for hooks and aliases. Inherited, they would aim a child's git at the wrong repository. */
export const GIT_LOCATORS: ReadonlyArray<string> = [
  'GIT_ALTERNATE_OBJECT_DIRECTORIES',
  'GIT_COMMON_DIR',
  'GIT_CONFIG',
  'GIT_DIR',
  'GIT_GRAFT_FILE',
  'GIT_IMPLICIT_WORK_TREE',
  'GIT_INDEX_FILE',
  'GIT_INTERNAL_SUPER_PREFIX',
  'GIT_NAMESPACE',
  'GIT_NO_REPLACE_OBJECTS',
  'GIT_OBJECT_DIRECTORY',
  'GIT_PREFIX',
  'GIT_QUARANTINE_PATH',
  'GIT_REPLACE_REF_BASE',
  'GIT_SHALLOW_FILE',
  'GIT_WORK_TREE',
];

/** Where the system looks for programs when `PATH` is unset. */
const DEFAULT_PATH = '/usr/bin:/bin';

export function childEnvironment(env: Environment, request: ProcessRequest, mark: string): Record<string, string> {
  const merged: Record<string, string | null | undefined> = {
    ...env,
    ...Object.fromEntries(GIT_LOCATORS.map((name) => [name, null])),
    ...request.env,
    PWD: request.cwd,
    [LINEAGE]: env[LINEAGE] ? `${env[LINEAGE]},${mark}` : mark,
  };
  for (const [name, words] of Object.entries(request.appendEnv ?? {})) {
    merged[name] = merged[name] ? `${merged[name]} ${words}` : words;
  }
  return Object.fromEntries(Object.entries(merged).filter((it): it is [string, string] => typeof it[1] === 'string'));
}

const isExecutable = (file: string): Promise<boolean> =>
  access(file, constants.X_OK)
    .then(async () => (await stat(file)).isFile())
    .catch(() => false);

export async function findExecutable(env: Environment, program: string, cwd: string): Promise<string | null> {
  const folders = program.includes('/') ? [''] : (env.PATH ?? DEFAULT_PATH).split(':');
  for (const folder of folders) {
    const file = path.resolve(cwd, folder, program);
    if (await isExecutable(file)) return file;
  }
  return null;
}
