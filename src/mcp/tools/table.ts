import type { Tool } from '../tool.ts';
import { campaign, checkpoint } from './campaigns.ts';
import { MEMORY_TOOLS } from './memory.ts';
import { addDebt, addDecision, record, resolveDebt } from './record.ts';
import { SKILL_TOOLS } from './skills.ts';
import { pruneTraces, trace, traceAudit, traceSummary, traces } from './traces.ts';
import { check, prune, reopen, stop } from './upkeep.ts';
import { contract, evidence, inspect, status } from './works.ts';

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
