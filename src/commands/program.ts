import manifest from '../../package.json';
import type { Services } from '../engine/program.ts';
import { merge } from './branch/merge.ts';
import type { Program } from './cli/dispatch.ts';
import { debtAdd } from './debt/add.ts';
import { debtList } from './debt/list.ts';
import { debtResolve } from './debt/resolve.ts';
import { decisionsAdd } from './decisions/add.ts';
import { decisionsList } from './decisions/list.ts';
import { demo } from './demo/command.ts';
import { doCommand } from './do.ts';
import { governanceMetrics } from './governance/metrics.ts';
import { governanceProposal } from './governance/proposal.ts';
import { governanceReview } from './governance/review.ts';
import { governanceStatusCommand } from './governance/status.ts';
import { init, install } from './init.ts';
import { exportCommand } from './ledger/export.ts';
import { rebuild } from './ledger/rebuild.ts';
import { repair } from './ledger/repair.ts';
import { replay } from './ledger/replay.ts';
import { runs } from './ledger/runs.ts';
import { show } from './ledger/show.ts';
import { status as ledgerStatus } from './ledger/status.ts';
import { verify as verifyLedgers } from './ledger/verify.ts';
import { migrate } from './schema/migrate.ts';
import { validate } from './schema/validate.ts';
import { status } from './status.ts';
import { abandon } from './work/abandon.ts';
import { amend } from './work/amend.ts';
import { approve } from './work/approve.ts';
import { archive } from './work/archive.ts';
import { check } from './work/check.ts';
import { create } from './work/create.ts';
import { diff } from './work/diff.ts';
import { inspect } from './work/inspect.ts';
import { list } from './work/list.ts';
import { log } from './work/log.ts';
import { plan } from './work/plan.ts';
import { prepare } from './work/prepare.ts';
import { prune } from './work/prune.ts';
import { reopen } from './work/reopen.ts';
import { review } from './work/review.ts';
import { resume, run } from './work/run.ts';
import { stop } from './work/stop.ts';
import { verify } from './work/verify.ts';

/** Every command, in the order in which help lists them. */
export const ASSAY: Omit<Program<Services>, 'layer'> = {
  version: manifest.version,
  summary: manifest.description,
  featured: ['do', 'status', 'work inspect', 'branch merge', 'demo'],
  groups: {
    work: 'Take one piece of work from a brief and a contract to a proven branch',
    branch: 'Land a proven branch',
    debt: 'Record known shortcomings, for later works to be told of',
    decisions: 'Record what the project has chosen, and why',
    governance: 'Measure and review how the works go',
    ledger: 'Read, check and export the record of what happened',
    schema: 'Check and migrate what Assay reads',
  },
  commands: [
    doCommand,
    status,
    demo,
    init,
    install,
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
    merge,
    debtAdd,
    debtList,
    debtResolve,
    decisionsAdd,
    decisionsList,
    governanceReview,
    governanceProposal,
    governanceMetrics,
    governanceStatusCommand,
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
