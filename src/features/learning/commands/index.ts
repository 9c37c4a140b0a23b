import type { CommandSet } from '../../../commands/frame/command.ts';
import { MEMORY_COMMANDS } from './memory.ts';
import { UPKEEP_COMMANDS } from './memory-upkeep.ts';
import { SKILL_COMMANDS } from './skills.ts';

export const learningCommands: CommandSet = {
  groups: {
    memory: 'Keep what you have told agents, for later prompts',
    skills: 'Seed, learn and govern ways of working, for later prompts',
  },
  commands: [...MEMORY_COMMANDS, ...UPKEEP_COMMANDS, ...SKILL_COMMANDS],
};
