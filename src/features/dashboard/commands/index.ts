import type { CommandSet } from '../../../commands/frame/command.ts';
import { ui } from './ui.ts';

export const dashboardCommands: CommandSet = {
  groups: {},
  commands: [ui],
};
