import manifest from '../../package.json';
import { doCommand } from '../commands/do.ts';
import type { Program } from '../commands/frame/dispatch.ts';
import { init, install } from '../commands/init.ts';
import { exportCommand } from '../commands/ledger/export.ts';
import { rebuild } from '../commands/ledger/rebuild.ts';
import { repair } from '../commands/ledger/repair.ts';
import { replay } from '../commands/ledger/replay.ts';
import { runs } from '../commands/ledger/runs.ts';
import { show } from '../commands/ledger/show.ts';
import { status as ledgerStatus } from '../commands/ledger/status.ts';
import { verify as verifyLedgers } from '../commands/ledger/verify.ts';
import { migrate } from '../commands/schema/migrate.ts';
import { validate } from '../commands/schema/validate.ts';
import { upgrade } from '../commands/upgrade.ts';
import { report as watchdogReport } from '../commands/watchdog/report.ts';
import { resume as watchdogResume } from '../commands/watchdog/resume.ts';
import { run as watchdogRun } from '../commands/watchdog/run.ts';
import { abandon } from '../commands/work/abandon.ts';
import { amend } from '../commands/work/amend.ts';
import { approve } from '../commands/work/approve.ts';
import { archive } from '../commands/work/archive.ts';
import { capture } from '../commands/work/capture.ts';
import { check } from '../commands/work/check.ts';
import { checkout } from '../commands/work/checkout.ts';
import { closeout } from '../commands/work/closeout.ts';
import { context } from '../commands/work/context.ts';
import { create } from '../commands/work/create.ts';
import { diff } from '../commands/work/diff.ts';
import { inspect } from '../commands/work/inspect.ts';
import { list } from '../commands/work/list.ts';
import { log } from '../commands/work/log.ts';
import { plan } from '../commands/work/plan.ts';
import { prepare } from '../commands/work/prepare.ts';
import { prune } from '../commands/work/prune.ts';
import { recordCiCommand } from '../commands/work/record-ci.ts';
import { reopen } from '../commands/work/reopen.ts';
import { review } from '../commands/work/review.ts';
import { resume, run } from '../commands/work/run.ts';
import { stop } from '../commands/work/stop.ts';
import { verify } from '../commands/work/verify.ts';
import type { Services } from '../engine/program.ts';
import { CAMPAIGN_COMMANDS } from '../features/campaign/commands/commands.ts';
import { ui } from '../features/dashboard/commands/ui.ts';
import { EVAL_COMMANDS } from '../features/eval/commands/commands.ts';
import { debtAdd } from '../features/governance/commands/debt/add.ts';
import { debtList } from '../features/governance/commands/debt/list.ts';
import { debtResolve } from '../features/governance/commands/debt/resolve.ts';
import { decisionsAdd } from '../features/governance/commands/decisions/add.ts';
import { decisionsList } from '../features/governance/commands/decisions/list.ts';
import { governanceMetrics } from '../features/governance/commands/metrics.ts';
import { governanceProposal } from '../features/governance/commands/proposal.ts';
import { governanceReview } from '../features/governance/commands/review.ts';
import { governanceStatusCommand } from '../features/governance/commands/status.ts';
import { MEMORY_COMMANDS } from '../features/learning/commands/memory/commands.ts';
import { SKILL_COMMANDS } from '../features/learning/commands/skills/commands.ts';
import { parallelClose } from '../features/parallel/commands/close.ts';
import { parallelPlan } from '../features/parallel/commands/plan.ts';
import { parallelStatusCommand } from '../features/parallel/commands/status.ts';
import { escalate } from '../features/scouts/commands/escalate.ts';
import { agentList } from '../features/scouts/commands/list.ts';
import { agentMark } from '../features/scouts/commands/mark.ts';
import { agentPrompt } from '../features/scouts/commands/prompt.ts';
import { agentRecord } from '../features/scouts/commands/record.ts';
import { agentRun } from '../features/scouts/commands/run.ts';
import { hooksContext } from '../features/sessions/commands/hooks-context.ts';
import { PLUGIN_COMMANDS } from '../features/sessions/commands/plugin/commands.ts';
import { TRACE_COMMANDS } from '../features/sessions/commands/traces/commands.ts';
import { demo, demoCampaign } from './demo/command.ts';
import { DOCTORS } from './doctor.ts';
import { MCP_COMMANDS } from './mcp.ts';
import { merge } from './merge.ts';
import { prompt } from './prompt.ts';
import { report } from './report.ts';
import { status } from './status.ts';
import { TASK_COMMANDS } from './task/commands.ts';

/** Every command, in the order in which help lists them. */
export const ASSAY: Omit<Program<Services>, 'layer'> = {
  version: manifest.version,
  summary: manifest.description,
  featured: ['do', 'status', 'work inspect', 'branch merge', 'ui', 'demo'],
  topics: {
    'Set up': ['init', 'install', 'upgrade', 'doctor', 'security', 'completions'],
    Build: ['work', 'branch', 'campaign', 'watchdog', 'parallel', 'agent', 'task'],
    'Your sessions': ['plugin', 'hooks', 'mcp', 'traces'],
    Remember: ['memory', 'skills', 'debt', 'decisions'],
    Audit: ['ledger', 'governance', 'schema', 'eval'],
  },
  groups: {
    work: 'Take one piece of work from a brief and a contract to a proven branch',
    branch: 'Land a proven branch',
    campaign: 'Take a goal to many landed features, side by side',
    'campaign change': 'Take a feature in reviewable parts',
    watchdog: 'Drive the agent within a bound, with no dossier and no merge',
    task: 'Deprecated: the work commands under their older names',
    agent: 'Send read-only scouts, and choose which of their findings to pass on',
    parallel: 'Split one work between workers whom you start yourself',
    debt: 'Record known shortcomings, for later works to be told of',
    decisions: 'Record what the project has chosen, and why',
    governance: 'Measure and review how the works go',
    plugin: 'Bring Assay into your own sessions of Codex and Claude Code',
    hooks: 'Bring the hooks alone into one repository',
    traces: 'Read and prune the record of interactive turns',
    memory: 'Keep what you have told agents, for later prompts',
    skills: 'Seed, learn and govern ways of working, for later prompts',
    ledger: 'Read, check and export the record of what happened',
    security: 'Show what is protected, confined and exposed',
    'eval playground': 'Make, try and remove a folder with two apps and their tasks',
    schema: 'Check and migrate what Assay reads',
  },
  commands: [
    doCommand,
    status,
    ui,
    demo,
    demoCampaign,
    init,
    install,
    upgrade,
    ...DOCTORS,
    create,
    plan,
    prepare,
    run,
    resume,
    stop,
    inspect,
    review,
    reopen,
    approve,
    amend,
    check,
    verify,
    archive,
    abandon,
    prune,
    list,
    log,
    diff,
    escalate,
    checkout,
    prompt,
    context,
    capture,
    report,
    recordCiCommand,
    closeout,
    merge,
    ...CAMPAIGN_COMMANDS,
    watchdogRun,
    watchdogResume,
    watchdogReport,
    ...TASK_COMMANDS,
    agentList,
    agentRun,
    agentPrompt,
    agentRecord,
    agentMark,
    parallelPlan,
    parallelStatusCommand,
    parallelClose,
    debtAdd,
    debtList,
    debtResolve,
    decisionsAdd,
    decisionsList,
    governanceReview,
    governanceProposal,
    governanceMetrics,
    governanceStatusCommand,
    ...PLUGIN_COMMANDS,
    hooksContext,
    ...MCP_COMMANDS,
    ...TRACE_COMMANDS,
    ...MEMORY_COMMANDS,
    ...SKILL_COMMANDS,
    ledgerStatus,
    runs,
    show,
    replay,
    verifyLedgers,
    repair,
    rebuild,
    exportCommand,
    validate,
    migrate,
    ...EVAL_COMMANDS,
  ],
};
