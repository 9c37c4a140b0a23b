import type { CommandSet } from '../../../commands/frame/command.ts';
import { escalate } from './escalate.ts';
import { agentList } from './list.ts';
import { agentMark } from './mark.ts';
import { agentPrompt } from './prompt.ts';
import { agentRecord } from './record.ts';
import { agentRun } from './run.ts';

export const scoutsCommands: CommandSet = {
  groups: {
    agent: 'Send read-only scouts, and choose which of their findings to pass on',
  },
  commands: [escalate, agentList, agentRun, agentPrompt, agentRecord, agentMark],
};
