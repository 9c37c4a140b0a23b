import type { CommandSet } from '../../../commands/frame/command.ts';
import { CAMPAIGN_COMMANDS } from './commands.ts';

export const campaignCommands: CommandSet = {
  groups: {
    campaign: 'Take a goal to many landed features, side by side',
    'campaign change': 'Take a feature in reviewable parts',
  },
  commands: [...CAMPAIGN_COMMANDS],
};
