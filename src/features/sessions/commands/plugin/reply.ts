import * as Arr from 'effect/Array';
import type { Reply } from '../../../../commands/frame/command.ts';
import { describeChanges } from '../../../../commands/project.ts';
import { listed, paragraphs } from '../../../../commands/render/table.ts';
import { MARKETPLACE } from '../../model/plugin/plugin-files.ts';
import type { PluginReport } from '../../operations/plugin/install.ts';

export interface Shown {
  readonly dryRun: boolean;
  readonly diff: boolean;
}

const PLUGIN_FILE = new RegExp(`^(.*/(?:plugin/(?:codex|claude)|cache/${MARKETPLACE})/).*`, 's');

/** The plugin's files by their folder, so that the user's own stand out. */
const folded = (paths: ReadonlyArray<string>): ReadonlyArray<string> =>
  Arr.dedupe(paths.map((path) => path.replace(PLUGIN_FILE, '$1…')));

export function reply(report: PluginReport, shown: Shown, unchanged: string): Reply {
  const { warnings, diff, ...data } = report;
  const { created, updated, removed, backup, next } = report;
  const summary = { created: folded(created), updated: folded(updated), removed: folded(removed), backup };
  const steps =
    next.length && !shown.dryRun ? [...next, 'Then `assay doctor` tells whether the hooks have fired.'] : [];
  return {
    data: { ...data, ...(shown.diff && { diff }), dry_run: shown.dryRun },
    text: paragraphs(
      shown.diff && diff.trimEnd(),
      describeChanges(summary, shown.dryRun) || unchanged,
      listed('Next:', steps),
    ),
    warnings,
  };
}
