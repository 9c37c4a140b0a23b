import type { CommandSet } from '../../../commands/frame/command.ts';
import { MEMORY_COMMANDS } from './memory.ts';
import { benchmark, UPKEEP_COMMANDS } from './memory-upkeep.ts';
import { learn, SKILL_COMMANDS } from './skills.ts';

/** What is the user's own can be read and changed outside a repository too. */
const anywhere = (commands: CommandSet['commands']): CommandSet['commands'] =>
  commands.map((each) => ({ ...each, anywhere: true }));

export const learningCommands: CommandSet = {
  groups: {
    memory: 'Keep what you have told agents, for later prompts',
    skills: 'Seed, learn and govern ways of working, for later prompts',
  },
  commands: [...anywhere([...MEMORY_COMMANDS, ...UPKEEP_COMMANDS]), benchmark, ...anywhere(SKILL_COMMANDS), learn],
};
