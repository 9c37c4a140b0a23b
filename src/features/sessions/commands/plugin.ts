import { resolve } from 'node:path';
import * as Arr from 'effect/Array';
import * as Effect from 'effect/Effect';
import { command, flag, type Reply } from '../../../commands/frame/command.ts';
import { Terminal } from '../../../commands/frame/terminal.ts';
import { describeChanges } from '../../../commands/project.ts';
import { listed, paragraphs } from '../../../commands/render/table.ts';
import { HOOK_AGENTS } from '../../../core/shell/tool-call.ts';
import { MARKETPLACE } from '../model/plugin/plugin-files.ts';
import {
  installHooks,
  installPlugin,
  type PluginReport,
  uninstallHooks,
  uninstallPlugin,
} from '../operations/plugin-install.ts';
import type { Self } from '../operations/plugin-state.ts';

interface Shown {
  readonly dryRun: boolean;
  readonly diff: boolean;
}

const PLUGIN_FILE = new RegExp(`^(.*/(?:plugin/(?:codex|claude)|cache/${MARKETPLACE})/).*`, 's');

/** The plugin's files by their folder, so that the user's own stand out. */
const folded = (paths: ReadonlyArray<string>): ReadonlyArray<string> =>
  Arr.dedupe(paths.map((path) => path.replace(PLUGIN_FILE, '$1…')));

function reply(report: PluginReport, shown: Shown, unchanged: string): Reply {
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

const flags = {
  agent: flag.choice(HOOK_AGENTS, 'Only for this agent (default: both)'),
  dryRun: flag.switch('Say what would change, and change nothing'),
  diff: flag.switch('Show each change as a diff'),
};

/** This Assay, or the one that is built in `source`. */
const self = (source?: string): Effect.Effect<Self, never, Terminal> =>
  Effect.map(Terminal, ({ self: words, cwd }) => ({
    node: words[0] ?? '',
    assay: source === undefined ? (words.at(-1) ?? '') : resolve(cwd, source, 'dist/assay.cjs'),
  }));

const pluginInstall = command({
  name: 'plugin install',
  summary: "Give your agents Assay's hooks, skills and MCP server, in every project",
  example: 'assay plugin install --agent codex --dry-run --diff',
  anywhere: true,
  flags: { ...flags, source: flag.text('DIR', 'Have the plugin run the Assay that is built in this folder') },
  run: (input) =>
    Effect.flatMap(self(input.source), (programs) => installPlugin({ ...input, ...programs })).pipe(
      Effect.map((report) => reply(report, input, 'The plugin is installed and up to date.')),
    ),
});

const pluginUninstall = command({
  name: 'plugin uninstall',
  summary: "Take the plugin out of your agents' settings",
  example: 'assay plugin uninstall --delete-files',
  anywhere: true,
  flags: { ...flags, deleteFiles: flag.switch("Delete the plugin's files too; traces stay") },
  run: (input) => Effect.map(uninstallPlugin(input), (report) => reply(report, input, 'The plugin is not installed.')),
});

const hooksInstall = command({
  name: 'hooks install',
  summary: "Add Assay's hooks to this repository's settings for Codex and Claude Code",
  example: 'assay hooks install --agent codex',
  flags,
  run: (input) =>
    Effect.flatMap(self(), (programs) => installHooks({ ...input, ...programs })).pipe(
      Effect.map((report) => reply(report, input, 'The hooks are installed and up to date.')),
    ),
});

const hooksUninstall = command({
  name: 'hooks uninstall',
  summary: "Take Assay's hooks out of this repository's settings",
  example: 'assay hooks uninstall --dry-run --diff',
  flags,
  run: (input) =>
    Effect.map(uninstallHooks(input), (report) => reply(report, input, "This repository has none of Assay's hooks.")),
});

export const PLUGIN_COMMANDS = [pluginInstall, pluginUninstall, hooksInstall, hooksUninstall];
