export {
  addDebt,
  type DebtReport,
  type DebtRequest,
  listDebt,
  resolveDebt,
} from './debt.ts';
export { addDecision, type DecisionRequest, listDecisions } from './decisions.ts';
export { projectMetrics, reviewGovernance } from './governance.ts';
export { type GovernanceStatus, governanceStatus } from './governance-status.ts';
export { draftProposal, type ProposalRequest } from './propose.ts';
