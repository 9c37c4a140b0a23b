import * as Effect from 'effect/Effect';
import * as Schema from 'effect/Schema';
import { name, type Tool, texts, toggle, tool, WORK_ID } from '../commands/tools.ts';
import { failure } from '../core/errors.ts';
import { ALWAYS_PROTECTED } from '../core/places.ts';
import { validationsOf } from '../core/spec/work-spec.ts';
import { joinPath } from '../core/tree.ts';
import type { WorkSummary } from '../core/work/status.ts';
import { readHistory } from '../engine/ledger/history.ts';
import { reopenWork } from '../engine/operations/work/amend.ts';
import { checkWork } from '../engine/operations/work/check.ts';
import { inspectWork } from '../engine/operations/work/inspect.ts';
import { currentWork, listWorks } from '../engine/operations/work/list.ts';
import { prune as pruneWorks } from '../engine/operations/work/prune.ts';
import { validationOutput } from '../engine/operations/work/read.ts';
import { stopWork } from '../engine/operations/work/run.ts';
import type { Program } from '../engine/program.ts';
import { snapshotText } from '../engine/repository/facts.ts';
import { campaignTools } from '../features/campaign/commands/tools.ts';
import { listCampaigns } from '../features/campaign/operations/status.ts';
import { governanceTools } from '../features/governance/commands/tools.ts';
import { learningTools } from '../features/learning/commands/tools.ts';
import { TRACE_TOOLS } from '../features/sessions/commands/tools.ts';
import { Project } from '../services/project.ts';

const isOpen = ({ status }: WorkSummary): boolean => status !== 'archived' && status !== 'abandoned';

const status = tool({
  name: 'assay_status',
  title: 'Open works and campaigns',
  description: "Lists the project's open works, latest first, with what keeps each from landing, and its campaigns.",
  group: 'read',
  input: { all: Schema.optional(toggle('Include archived and abandoned works.')) },
  run: ({ all }) =>
    Effect.gen(function* () {
      const { checkout, directory } = yield* Project;
      const { works, warnings } = yield* listWorks;
      const listed = yield* listCampaigns;
      return {
        project: joinPath(checkout, directory),
        works: all ? works : works.filter(isOpen),
        closed: works.filter((work) => !isOpen(work)).length,
        campaigns: listed.campaigns,
        warnings: [...warnings, ...listed.warnings],
      };
    }),
});

const inspect = tool({
  name: 'assay_inspect',
  title: 'One work',
  description:
    "Shows all of one work's state: status, obstacles, branch, checkout, checks, guards, review and findings.",
  group: 'read',
  input: { work_id: WORK_ID },
  run: ({ work_id }) =>
    Effect.map(Effect.flatMap(currentWork(work_id), inspectWork), ({ work, warnings }) => ({ work, warnings })),
});

const contract = tool({
  name: 'assay_contract',
  title: "A work's contract",
  description:
    'Gives what a work is held to: its brief, requirements, checks, policies and protected paths. Editing the files does not change it.',
  group: 'read',
  input: { work_id: WORK_ID },
  run: ({ work_id }) =>
    Effect.gen(function* () {
      const { work } = yield* readHistory(yield* currentWork(work_id));
      const { spec } = work;
      // Not the contract's own text, in which held-out checks may be spelt out.
      return {
        work_id: work.id,
        title: spec.title,
        brief: yield* snapshotText(work, 'brief'),
        ...spec.contract,
        validations: validationsOf(spec),
        policies: spec.policies,
        protected_paths: [...ALWAYS_PROTECTED, ...spec.workflow.protected_paths],
      };
    }),
});

const evidence = tool({
  name: 'assay_evidence',
  title: "A work's evidence",
  description:
    "Says what is proven about a work, requirement by requirement, and what is not. With `validation`, gives that check's latest output instead. It runs nothing.",
  group: 'read',
  input: {
    work_id: WORK_ID,
    validation: Schema.optional(name('The ID of a check, such as VAL-1.')),
    on: Schema.optional(
      Schema.Literal('base', 'candidate').annotations({ description: 'The tree that `validation` ran on.' }),
    ),
  },
  run: ({ work_id: given, validation, on }) =>
    Effect.gen(function* () {
      const work_id = yield* currentWork(given);
      if (validation !== undefined) return { work_id, ...(yield* validationOutput(work_id, validation, on)) };
      const { work, warnings } = yield* inspectWork(work_id);
      const { status, obstacles, candidate, requirements, validations, guards, held_out, exam, review, not_proven } =
        work;
      const proof = { requirements, validations, guards, held_out, exam, review, not_proven };
      return { work_id, status, obstacles, candidate, ...proof, warnings };
    }),
});

/** Whoever next writes to a work finishes a landing that was cut short, and that must not be a tool. */
const workToWrite = (given: string | undefined): Program<string> =>
  Effect.gen(function* () {
    const { work } = yield* readHistory(yield* currentWork(given));
    if (!work.merging) return work.id;
    const hint = `The operator finishes that with \`assay branch merge --work-id ${work.id}\`.`;
    return yield* failure('checkout_busy', `${work.id} has begun to land.`, hint);
  });

const check = tool({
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

const reopen = tool({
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

const stop = tool({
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

const prune = tool({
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

const workTools = [status, inspect, contract, evidence, check, reopen, stop, prune];

/** Every tool, in the order in which clients list them. None may approve, amend, waive or merge. */
export const TOOLS: ReadonlyArray<Tool> = [
  ...workTools,
  ...campaignTools,
  ...governanceTools,
  ...TRACE_TOOLS,
  ...learningTools,
];
