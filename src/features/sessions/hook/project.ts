import { join } from 'node:path';
import { ACTIVE_VIEWS, WORKFLOW_FILE } from '../../../core/places.ts';
import type { ActiveView, Rules } from '../../../core/work/active-view.ts';
import { activeAmong, isRules, NO_RULES, readActiveView } from '../model/hook/active-view.ts';
import { parseTable } from '../model/hook/payload.ts';
import { askContext } from './cli.ts';
import { jsonFilesIn, readText, statOf, writeJson } from './disk.ts';
import { sha256 } from './hash.ts';
import type { Repository } from './repository.ts';
import { aside, type Visit } from './visit.ts';

/** The engine parses `WORKFLOW.md` once for each edit of it. `known` saves asking, if it has just done so. */
export function workflowRules(visit: Visit, { root, store }: Repository, known?: Rules): Rules {
  const stat = statOf(join(root, WORKFLOW_FILE));
  if (!stat) return NO_RULES;
  const stamp = `${stat.ino} ${stat.size} ${stat.ctimeMs}`;
  const file = join(store, 'workflows', `${sha256(root).slice(0, 12)}.json`);
  const kept = parseTable(readText(file));
  if (kept?.stamp === stamp && isRules(kept)) return kept;
  const rules = known ?? askContext(visit, root)?.rules;
  if (rules) aside(visit, () => writeJson(file, { stamp, ...rules }));
  return rules ?? NO_RULES;
}

export function activeWork({ store, branch }: Repository): ActiveView | null {
  const views = jsonFilesIn(join(store, ACTIVE_VIEWS)).flatMap((file) => readActiveView(readText(file)) ?? []);
  return views.length ? activeAmong(views, branch()) : null;
}

/** The commands by which this project is checked. */
export function checksOf(visit: Visit): ReadonlyArray<string> {
  const { repository } = visit;
  if (!repository?.usesAssay) return [];
  return [...workflowRules(visit, repository).checks, ...(activeWork(repository)?.checks ?? [])];
}
