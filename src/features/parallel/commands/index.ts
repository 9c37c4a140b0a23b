import type { CommandSet } from '../../../commands/frame/command.ts';
import { parallelClose } from './close.ts';
import { parallelPlan } from './plan.ts';
import { parallelStatusCommand } from './status.ts';

export const parallelCommands: CommandSet = {
  groups: {
    parallel: 'Split one work between workers whom you start yourself',
  },
  commands: [parallelPlan, parallelStatusCommand, parallelClose],
};
