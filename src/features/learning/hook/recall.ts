import { join } from 'node:path';
import Database from 'better-sqlite3';
import { bestEffort, type HookCall } from '../../sessions/hook/call.ts';
import { statOf } from '../../sessions/hook/disk.ts';
import type { PromptReader } from '../../sessions/hook/turn-events.ts';
import { adviseOn, type RuntimeSkill } from '../model/advice.ts';
import { RECALL_INDEX } from '../model/entry.ts';
import { candidatesByRule } from '../model/memory/rules.ts';
import { searchWith } from '../model/search.ts';

/** For a writer that is committing. After that the prompt goes without advice. */
const PATIENCE_MS = 500;

const ADDON = 'better-sqlite3/build/Release/better_sqlite3.node';

/** The driver's script is in the bundle. Left to find its own addon, it would take as long as all the rest. */
function open(index: string): Database.Database | null {
  let nativeBinding: Database.Options['nativeBinding'];
  try {
    nativeBinding = process.getBuiltinModule('node:module').createRequire(import.meta.url)(ADDON);
  } catch {
    // It would be said at every prompt. `assay doctor` says it once, with the fix.
    return null;
  }
  return new Database(index, { readonly: true, fileMustExist: true, timeout: PATIENCE_MS, nativeBinding });
}

/** What the user's memories and skills have to say to a prompt. It reads the index, and nothing else. */
function runtimeSkillFor(hook: HookCall, prompt: string): RuntimeSkill | null {
  const index = join(hook.home, RECALL_INDEX);
  if (!hook.remembers || !statOf(index)) return null;
  return bestEffort(hook, () => {
    const db = open(index);
    if (!db) return null;
    try {
      const search = searchWith((statement, ...parameters) => db.prepare(statement).all(...parameters));
      // One transaction, so that every statement sees the same index.
      return db.transaction(adviseOn)(prompt, { search, project: hook.repository?.key ?? null, nowMs: Date.now() })
        .skill;
    } finally {
      db.close();
    }
  });
}

export const recall: PromptReader = {
  contextFor: runtimeSkillFor,
  isUrgent: ({ remembers }, text) => remembers && candidatesByRule([{ id: '', role: 'user', text }]).length > 0,
};
