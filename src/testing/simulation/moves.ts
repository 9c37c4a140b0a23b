import * as Effect from 'effect/Effect';
import { amendWork } from '../../engine/operations/work/amend.ts';
import { approveWork } from '../../engine/operations/work/approve.ts';
import { archiveWork } from '../../engine/operations/work/archive.ts';
import { captureWork } from '../../engine/operations/work/by-hand.ts';
import { checkWork } from '../../engine/operations/work/check.ts';
import { createWork } from '../../engine/operations/work/create.ts';
import { listWorks } from '../../engine/operations/work/list.ts';
import { mergeWork } from '../../engine/operations/work/merge.ts';
import { reopenWork } from '../../engine/operations/work/reopen.ts';
import { type RunRequest, reviewWork, runWork } from '../../engine/operations/work/run.ts';
import { stopWork } from '../../engine/operations/work/stop.ts';
import type { Program } from '../../engine/program.ts';
import { tipOf } from '../../engine/repository/refs.ts';
import { commitOn } from '../world.ts';
import { BREAKAGE, contractOf, FIX, type Job, RIVAL, sum } from './project.ts';

export interface Settings {
  readonly preset: 'work' | 'task' | 'watchdog';
  readonly worktree: boolean;
  readonly strategy: 'merge' | 'squash' | 'ff';
  readonly limits: Omit<RunRequest, 'worktree'>;
}

interface Command {
  /** About how many effects it has. */
  readonly effects: number;
  readonly program: (settings: Settings) => Program<unknown>;
}

export const branchOf = ({ id }: Job): string => `codex/${id}`;

const create = (job: Job, preset: Settings['preset'] = 'work'): Program<unknown> =>
  createWork({
    id: job.id,
    base: 'main',
    preset: preset === 'work' ? undefined : preset,
    brief: { file: 'Brief.md', text: `# ${job.id}\n` },
    contract: { file: 'Contract.md', text: contractOf(job) },
  });

const amendment = { contract: { file: 'Contract.md', text: `${contractOf(FIX)}  - retries: 1\n` } };

/** What an operator may ask of Assay. */
export const COMMANDS = {
  list: { effects: 1, program: () => listWorks },
  create: { effects: 12, program: ({ preset }) => create(FIX, preset) },
  run: { effects: 80, program: ({ worktree, limits }) => runWork(FIX.id, { worktree, ...limits }) },
  review: { effects: 24, program: () => reviewWork(FIX.id) },
  capture: { effects: 16, program: () => captureWork(FIX.id) },
  check: { effects: 8, program: ({ worktree }) => checkWork(FIX.id, { fresh: !worktree }) },
  reopen: { effects: 4, program: () => reopenWork(FIX.id, { summary: 'Look again.' }) },
  amend: { effects: 8, program: () => amendWork(FIX.id, amendment) },
  approve: { effects: 4, program: () => approveWork(FIX.id, { guard: 'test_integrity', reason: 'Right.' }) },
  stop: { effects: 2, program: () => stopWork(FIX.id) },
  merge: { effects: 12, program: () => mergeWork(FIX.id) },
  archive: { effects: 5, program: () => archiveWork(FIX.id) },
  landRival: {
    effects: 90,
    program: () =>
      Effect.all([Effect.ignore(create(RIVAL)), runWork(RIVAL.id, { worktree: true }), mergeWork(RIVAL.id)]),
  },
} as const satisfies Record<string, Command>;
export type CommandName = keyof typeof COMMANDS;

const onBranch = (writes: Readonly<Record<string, string>>): Program<unknown> =>
  Effect.flatMap(tipOf(branchOf(FIX)), (tip) => (tip ? commitOn(branchOf(FIX), writes) : Effect.void));

/** What people do with plain git. */
export const EDITS = {
  moveBase: commitOn('main', { NOTICE: 'Unrelated.\n' }),
  breakBase: commitOn('main', { [BREAKAGE]: 'throw new Error();\n' }),
  conflictOnBase: commitOn('main', sum('b - a')),
  addToBranch: onBranch({ EXTRA: 'Unreviewed.\n' }),
  breakBranch: onBranch(sum('a << b')),
} as const satisfies Record<string, Program<unknown>>;
export type EditName = keyof typeof EDITS;

/** The other operator, too, goes on after a kill. Opening the work is what recovers it. */
export const recoverRival: Program<void> = Effect.ignore(stopWork(RIVAL.id));

export const isEdit = (name: CommandName | EditName): name is EditName => name in EDITS;
