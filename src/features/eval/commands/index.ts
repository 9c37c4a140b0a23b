import type { CommandSet } from '../../../commands/frame/command.ts';
import { EVAL_COMMANDS } from './commands.ts';

export const evalCommands: CommandSet = {
  groups: {
    'eval playground': 'Make, try and remove a folder with two apps and their tasks',
  },
  commands: [...EVAL_COMMANDS],
};
