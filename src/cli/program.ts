import manifest from '../../package.json';
import type { CommandSet } from '../commands/frame/command.ts';
import type { CommandLine } from '../commands/frame/run.ts';
import { LEDGER_COMMANDS } from '../commands/ledger.ts';
import { init, install, migrate, upgrade, validate } from '../commands/project.ts';
import { WATCHDOG_COMMANDS } from '../commands/watchdog.ts';
import { capture, check, checkout, context, recordCiCommand } from '../commands/work/by-hand.ts';
import { create, prepare } from '../commands/work/create.ts';
import { archive, closeout, prune, verify } from '../commands/work/finish.ts';
import { diff, log, plan } from '../commands/work/read.ts';
import { reopen, resume, review, run, stop } from '../commands/work/run.ts';
import { abandon, amend, approve } from '../commands/work/steer.ts';
import { inspect, list } from '../commands/work/views.ts';
import type { Services } from '../engine/program.ts';
import { campaignCommands } from '../features/campaign/commands/index.ts';
import { dashboardCommands } from '../features/dashboard/commands/index.ts';
import { deliveryCommands } from '../features/delivery/commands/index.ts';
import { evalCommands } from '../features/eval/commands/index.ts';
import { governanceCommands } from '../features/governance/commands/index.ts';
import { learningCommands } from '../features/learning/commands/index.ts';
import { parallelCommands } from '../features/parallel/commands/index.ts';
import { scoutsCommands } from '../features/scouts/commands/index.ts';
import { sessionsCommands } from '../features/sessions/commands/index.ts';
import { demo, demoCampaign, mcp, merge, prompt, report } from './commands.ts';
import { doCommand } from './do.ts';
import { DOCTORS } from './doctor.ts';
import { gate } from './gate.ts';
import { TASK_COMMANDS } from './task.ts';
import { status } from './views.ts';

const FEATURES: ReadonlyArray<CommandSet> = [
  deliveryCommands,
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
export const ASSAY: Omit<CommandLine<Services>, 'layer'> = {
  version: manifest.version,
  summary: manifest.description,
  featured: ['do', 'gate', 'status', 'work inspect', 'branch merge', 'ui', 'demo'],
  topics: {
    'Set up': ['init', 'install', 'upgrade', 'doctor', 'security', 'completions'],
    Build: ['work', 'branch', 'pr', 'intake', 'campaign', 'watchdog', 'parallel', 'task'],
    'Your sessions': ['plugin', 'hooks', 'mcp', 'traces'],
    Learn: ['agent', 'memory', 'skills', 'debt', 'decisions'],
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
    gate,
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
    ...WATCHDOG_COMMANDS,
    ...TASK_COMMANDS,
    ...FEATURES.flatMap(({ commands }) => commands),
    mcp,
    ...LEDGER_COMMANDS,
    validate,
    migrate,
  ],
};
