import type { CommandSet } from '../../../commands/frame/command.ts';
import { CHANGE_COMMANDS, checkpoint, focus, transition } from './by-hand.ts';
import { add, approve, contract, init, reset } from './plan.ts';
import { autodrive, run } from './run.ts';
import { next, status, summary, validate } from './status.ts';

export const campaignCommands: CommandSet = {
  groups: {
    campaign: 'Take a goal to many landed features, side by side',
    'campaign change': 'Take a feature in reviewable parts',
  },
  commands: [
    init,
    approve,
    run,
    autodrive,
    status,
    summary,
    validate,
    next,
    add,
    focus,
    transition,
    contract,
    checkpoint,
    ...CHANGE_COMMANDS,
    reset,
  ],
};
