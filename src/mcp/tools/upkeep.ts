import * as Effect from 'effect/Effect';
import * as Schema from 'effect/Schema';
import { name, texts, toggle, WORK_ID } from '../../commands/tools/arguments.ts';
import { tool } from '../../commands/tools/tool.ts';
import { failure } from '../../core/errors.ts';
import { readHistory } from '../../engine/ledger/history.ts';
import { checkWork } from '../../engine/operations/work/check.ts';
import { currentWork } from '../../engine/operations/work/current.ts';
import { prune as pruneWorks } from '../../engine/operations/work/prune.ts';
import { reopenWork } from '../../engine/operations/work/reopen.ts';
import { stopWork } from '../../engine/operations/work/stop.ts';
import type { Program } from '../../engine/program.ts';

/** Whoever next writes to a work finishes a landing that was cut short, and that must not be a tool. */
const workToWrite = (given: string | undefined): Program<string> =>
  Effect.gen(function* () {
    const { work } = yield* readHistory(yield* currentWork(given));
    if (!work.merging) return work.id;
    const hint = `The operator finishes that with \`assay branch merge --work-id ${work.id}\`.`;
    return yield* failure('checkout_busy', `${work.id} has begun to land.`, hint);
  });

export const check = tool({
  name: 'assay_check',
  title: "Run a work's checks",
  description:
    "Runs the contract's checks on the work's files as they are now, and records the results. It commits the files of a work that is done by hand.",
  group: 'write',
  risk: 'runs',
  input: { work_id: WORK_ID, fresh: Schema.optional(toggle('Run even the checks that have passed on these files.')) },
  run: ({ work_id: given, fresh }) =>
    Effect.gen(function* () {
      const work_id = yield* workToWrite(given);
      const { tree, validations, issues } = yield* checkWork(work_id, { fresh });
      const results = validations.map(({ id, status, detail, reused }) => ({ id, status, detail, reused }));
      return { ok: !issues.length, issues, work_id, tree, validations: results };
    }),
});

export const reopen = tool({
  name: 'assay_reopen',
  title: 'Raise findings against a work',
  description: 'Records faults that you found in a work. It cannot land until a pass has dealt with them.',
  group: 'review',
  input: { work_id: WORK_ID, findings: texts('Each says what is wrong, and where.') },
  run: ({ work_id, findings }) =>
    Effect.flatMap(workToWrite(work_id), (id) => reopenWork(id, { findings })).pipe(
      Effect.map(({ work }) => ({ work_id: work.id, status: work.status, findings: work.findings })),
    ),
});

export const stop = tool({
  name: 'assay_stop',
  title: "Stop a work's run",
  description: "Ends a work's run and keeps what it has done. The operator can resume it.",
  group: 'admin',
  input: { work_id: name('The work to stop.') },
  run: ({ work_id }) =>
    Effect.map(Effect.flatMap(workToWrite(work_id), stopWork), ({ work, stopped }) => ({
      work_id: work.id,
      status: work.status,
      stopped,
    })),
});

export const prune = tool({
  name: 'assay_prune',
  title: 'Free the disk of finished works',
  description:
    'Deletes idle clean rooms, and the worktrees, branches and stored output of finished works. Ledgers and dossiers stay.',
  group: 'admin',
  risk: 'deletes',
  input: {
    work_id: Schema.optional(name('Only what belongs to this work.')),
    dry_run: Schema.optional(toggle('List what would go, and delete nothing.')),
  },
  run: ({ work_id, dry_run = false }) =>
    Effect.map(pruneWorks({ id: work_id?.normalize(), dryRun: dry_run }), (pruned) => ({ dry_run, ...pruned })),
});
