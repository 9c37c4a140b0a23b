import * as Effect from 'effect/Effect';
import * as Schema from 'effect/Schema';
import { name, toggle, WORK_ID } from '../../commands/tools/arguments.ts';
import { tool } from '../../commands/tools/tool.ts';
import { ALWAYS_PROTECTED } from '../../core/places.ts';
import { validationsOf } from '../../core/spec/work-spec.ts';
import { joinPath } from '../../core/tree.ts';
import type { WorkSummary } from '../../core/work/status.ts';
import { readHistory } from '../../engine/ledger/history.ts';
import { currentWork } from '../../engine/operations/work/current.ts';
import { inspectWork } from '../../engine/operations/work/inspect.ts';
import { listWorks } from '../../engine/operations/work/list.ts';
import { validationOutput } from '../../engine/operations/work/read.ts';
import { snapshotText } from '../../engine/repository/stored.ts';
import { listCampaigns } from '../../features/campaign/operations/status.ts';
import { Project } from '../../services/project.ts';

const isOpen = ({ status }: WorkSummary): boolean => status !== 'archived' && status !== 'abandoned';

export const status = tool({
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

export const inspect = tool({
  name: 'assay_inspect',
  title: 'One work',
  description:
    "Shows all of one work's state: status, obstacles, branch, checkout, checks, guards, review and findings.",
  group: 'read',
  input: { work_id: WORK_ID },
  run: ({ work_id }) =>
    Effect.map(Effect.flatMap(currentWork(work_id), inspectWork), ({ work, warnings }) => ({ work, warnings })),
});

export const contract = tool({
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

export const evidence = tool({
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
      const { status, obstacles, candidate, requirements, validations, guards, held_out, review, not_proven } = work;
      const proof = { requirements, validations, guards, held_out, review, not_proven };
      return { work_id, status, obstacles, candidate, ...proof, warnings };
    }),
});
