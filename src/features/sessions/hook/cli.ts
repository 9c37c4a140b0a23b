// What needs the engine is left to the `assay` command, and so no tool call pays for loading it.

import type { Rules } from '../../../core/work/active-view.ts';
import { isRules, NO_RULES } from '../model/hook/active-view.ts';
import type { Link } from '../model/hook/observation.ts';
import { parseTable, textOf } from '../model/hook/payload.ts';
import type { Visit } from './visit.ts';

/** The agents wait longer than this for a hook. */
const PATIENCE_MS = 8000;

export interface Context {
  readonly text: string;
  readonly links: ReadonlyArray<Link>;
  readonly rules: Rules;
}

/** Loaded late, since it alone takes a tenth of the time that a tool hook has. */
const processes = (): typeof import('node:child_process') => process.getBuiltinModule('node:child_process');

/** What `assay hooks context` says, or `null` if it fails. */
export function askContext({ cli, env, home }: Visit, root: string): Context | null {
  const { stdout } = processes().spawnSync(process.execPath, [cli, 'hooks', 'context', '--json'], {
    cwd: root,
    env: { ...env, ASSAY_HOME: home },
    encoding: 'utf8',
    timeout: PATIENCE_MS,
  });
  const reply = parseTable(stdout);
  if (reply?.ok !== true) return null;
  const { protected_paths, checks } = isRules(reply) ? reply : NO_RULES;
  return { text: textOf(reply.context), links: reply.links as ReadonlyArray<Link>, rules: { protected_paths, checks } };
}

/**
 * Starts the worker, which learns from finished turns and drains the spool. Without memory it need only drain. Nobody
 * waits for it: if it fails, a later one does its work.
 */
export function startWorker({ cli, env, home, place, remembers }: Visit, afterSeconds = 0): void {
  const command = [process.execPath, cli, ...(remembers ? ['memory', 'ingest'] : ['traces', 'drain'])];
  processes()
    .spawn('/bin/sh', ['-c', `sleep ${afterSeconds}; exec "$@"`, 'sh', ...command], {
      cwd: place.cwd,
      env: { ...env, ASSAY_HOME: home },
      detached: true,
      stdio: 'ignore',
    })
    .on('error', () => {})
    .unref();
}
