import manifest from '../../package.json';
import type { Services } from '../engine/program.ts';
import { agentList } from './agent/list.ts';
import { agentMark } from './agent/mark.ts';
import { agentPrompt } from './agent/prompt.ts';
import { agentRecord } from './agent/record.ts';
import { agentRun } from './agent/run.ts';
import { merge } from './branch/merge.ts';
import { CAMPAIGN_COMMANDS } from './campaign/commands.ts';
import type { Program } from './cli/dispatch.ts';
import { debtAdd } from './debt/add.ts';
import { debtList } from './debt/list.ts';
import { debtResolve } from './debt/resolve.ts';
import { decisionsAdd } from './decisions/add.ts';
import { decisionsList } from './decisions/list.ts';
import { demo, demoCampaign } from './demo/command.ts';
import { doCommand } from './do.ts';
import { EVAL_COMMANDS } from './eval/commands.ts';
import { governanceMetrics } from './governance/metrics.ts';
import { governanceProposal } from './governance/proposal.ts';
import { governanceReview } from './governance/review.ts';
import { governanceStatusCommand } from './governance/status.ts';
import { hooksContext } from './hooks/context.ts';
import { init, install } from './init.ts';
import { exportCommand } from './ledger/export.ts';
import { rebuild } from './ledger/rebuild.ts';
import { repair } from './ledger/repair.ts';
import { replay } from './ledger/replay.ts';
import { runs } from './ledger/runs.ts';
import { show } from './ledger/show.ts';
import { status as ledgerStatus } from './ledger/status.ts';
import { verify as verifyLedgers } from './ledger/verify.ts';
import { DOCTORS } from './live-doctor.ts';
import { MCP_COMMANDS } from './live-mcp.ts';
import { MEMORY_COMMANDS } from './memory/commands.ts';
import { parallelClose } from './parallel/close.ts';
import { parallelPlan } from './parallel/plan.ts';
import { parallelStatusCommand } from './parallel/status.ts';
import { PLUGIN_COMMANDS } from './plugin/commands.ts';
import { migrate } from './schema/migrate.ts';
import { validate } from './schema/validate.ts';
import { SKILL_COMMANDS } from './skills/commands.ts';
import { status } from './status.ts';
import { TASK_COMMANDS } from './task/commands.ts';
import { TRACE_COMMANDS } from './traces/commands.ts';
import { ui } from './ui.ts';
import { upgrade } from './upgrade.ts';
import { report as watchdogReport } from './watchdog/report.ts';
import { resume as watchdogResume } from './watchdog/resume.ts';
import { run as watchdogRun } from './watchdog/run.ts';
import { abandon } from './work/abandon.ts';
import { amend } from './work/amend.ts';
import { approve } from './work/approve.ts';
import { archive } from './work/archive.ts';
import { capture } from './work/capture.ts';
import { check } from './work/check.ts';
import { checkout } from './work/checkout.ts';
import { closeout } from './work/closeout.ts';
import { context } from './work/context.ts';
import { create } from './work/create.ts';
import { diff } from './work/diff.ts';
import { escalate } from './work/escalate.ts';
import { inspect } from './work/inspect.ts';
import { list } from './work/list.ts';
import { log } from './work/log.ts';
import { plan } from './work/plan.ts';
import { prepare } from './work/prepare.ts';
import { prompt } from './work/prompt.ts';
import { prune } from './work/prune.ts';
import { recordCiCommand } from './work/record-ci.ts';
import { reopen } from './work/reopen.ts';
import { report } from './work/report.ts';
import { review } from './work/review.ts';
import { resume, run } from './work/run.ts';
import { stop } from './work/stop.ts';
import { verify } from './work/verify.ts';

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
