import type { Tool } from '../commands/tools/tool.ts';
import { campaign, checkpoint } from '../features/campaign/commands/tools.ts';
import { addDebt, addDecision, record, resolveDebt } from '../features/governance/commands/tools.ts';
import { MEMORY_TOOLS } from '../features/learning/commands/memory/tools.ts';
import { SKILL_TOOLS } from '../features/learning/commands/skills/tools.ts';
import { pruneTraces, trace, traceAudit, traceSummary, traces } from '../features/sessions/commands/tools.ts';
import { check, prune, reopen, stop } from './tools/upkeep.ts';
import { contract, evidence, inspect, status } from './tools/works.ts';

/** Every tool, in the order in which clients list them. None may approve, amend, waive or merge. */
export const TOOLS: ReadonlyArray<Tool> = [
  status,
  inspect,
  contract,
  evidence,
  campaign,
  record,
  traces,
  trace,
  traceSummary,
  traceAudit,
  check,
  checkpoint,
  addDebt,
  reopen,
  resolveDebt,
  addDecision,
  stop,
  prune,
  pruneTraces,
  ...MEMORY_TOOLS,
  ...SKILL_TOOLS,
];
