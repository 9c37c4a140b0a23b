import type { CommandSet } from '../../../commands/frame/command.ts';
import { hooksContext } from './hooks-context.ts';
import { PLUGIN_COMMANDS } from './plugin.ts';
import { TRACE_COMMANDS } from './traces.ts';

export const sessionsCommands: CommandSet = {
  groups: {
    plugin: 'Bring Assay into your own sessions of Codex and Claude Code',
    hooks: 'Bring the hooks alone into one repository',
    traces: 'Read and prune the record of interactive turns',
  },
  commands: [...PLUGIN_COMMANDS, hooksContext, ...TRACE_COMMANDS],
};
