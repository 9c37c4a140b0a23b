export {
  addDebt,
  addDecision,
  type DebtReport,
  type DebtRequest,
  type DecisionRequest,
  type ListEntriesRequest,
  listDebt,
  listDecisions,
  resolveDebt,
} from './entries.ts';
export {
  draftProposal,
  type GovernanceStatus,
  governanceStatus,
  type ProposalRequest,
  projectMetrics,
  reviewGovernance,
} from './governance.ts';
