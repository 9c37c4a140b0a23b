import type { CommandSet } from '../../../commands/frame/command.ts';
import { debtAdd } from './debt/add.ts';
import { debtList } from './debt/list.ts';
import { debtResolve } from './debt/resolve.ts';
import { decisionsAdd } from './decisions/add.ts';
import { decisionsList } from './decisions/list.ts';
import { governanceMetrics } from './metrics.ts';
import { governanceProposal } from './proposal.ts';
import { governanceReview } from './review.ts';
import { governanceStatusCommand } from './status.ts';

export const governanceCommands: CommandSet = {
  groups: {
    debt: 'Record known shortcomings, for later works to be told of',
    decisions: 'Record what the project has chosen, and why',
    governance: 'Measure and review how the works go',
  },
  commands: [
    debtAdd,
    debtList,
    debtResolve,
    decisionsAdd,
    decisionsList,
    governanceReview,
    governanceProposal,
    governanceMetrics,
    governanceStatusCommand,
  ],
};
