import manifest from '../../package.json';
import { doCommand } from '../commands/do.ts';
import type { CommandSet, Program } from '../commands/frame/dispatch.ts';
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
import { campaignCommands } from '../features/campaign/commands/index.ts';
import { dashboardCommands } from '../features/dashboard/commands/index.ts';
import { evalCommands } from '../features/eval/commands/index.ts';
import { governanceCommands } from '../features/governance/commands/index.ts';
import { learningCommands } from '../features/learning/commands/index.ts';
import { parallelCommands } from '../features/parallel/commands/index.ts';
import { scoutsCommands } from '../features/scouts/commands/index.ts';
import { sessionsCommands } from '../features/sessions/commands/index.ts';
import { demo, demoCampaign } from './demo/command.ts';
import { DOCTORS } from './doctor.ts';
import { MCP_COMMANDS } from './mcp.ts';
import { merge } from './merge.ts';
import { prompt } from './prompt.ts';
import { report } from './report.ts';
import { status } from './status.ts';
import { TASK_COMMANDS } from './task/commands.ts';

const FEATURES: ReadonlyArray<CommandSet> = [
  dashboardCommands,
  campaignCommands,
  scoutsCommands,
  parallelCommands,
  governanceCommands,
  sessionsCommands,
  learningCommands,
  evalCommands,
];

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
    ...Object.assign({}, ...FEATURES.map(({ groups }) => groups)),
    work: 'Take one piece of work from a brief and a contract to a proven branch',
    branch: 'Land a proven branch',
    watchdog: 'Drive the agent within a bound, with no dossier and no merge',
    task: 'Deprecated: the work commands under their older names',
    ledger: 'Read, check and export the record of what happened',
    security: 'Show what is protected, confined and exposed',
    schema: 'Check and migrate what Assay reads',
  },
  commands: [
    doCommand,
    status,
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
    checkout,
    prompt,
    context,
    capture,
    report,
    recordCiCommand,
    closeout,
    merge,
    watchdogRun,
    watchdogResume,
    watchdogReport,
    ...TASK_COMMANDS,
    ...FEATURES.flatMap(({ commands }) => commands),
    ...MCP_COMMANDS,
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
  ],
};
