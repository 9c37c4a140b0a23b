import type { CommandSet } from '../../../commands/frame/command.ts';
import { MEMORY_COMMANDS } from './memory/commands.ts';
import { SKILL_COMMANDS } from './skills/commands.ts';

export const learningCommands: CommandSet = {
  groups: {
    memory: 'Keep what you have told agents, for later prompts',
    skills: 'Seed, learn and govern ways of working, for later prompts',
  },
  commands: [...MEMORY_COMMANDS, ...SKILL_COMMANDS],
};
