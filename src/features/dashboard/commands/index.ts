import type { CommandSet } from '../../../commands/frame/dispatch.ts';
import { ui } from './ui.ts';

export const dashboardCommands: CommandSet = {
  groups: {},
  commands: [ui],
};
