import * as Effect from 'effect/Effect';
import { failure } from '../../../core/errors.ts';
import { some } from '../../../core/text.ts';
import { forWorker } from '../../../core/work/active-view.ts';
import type { WorkStatus } from '../../../core/work/status.ts';
import { Git } from '../../../services/git.ts';
import { Project } from '../../../services/project.ts';
import { type Program, refuseIf } from '../../program.ts';
import { listWorks } from './list.ts';

export const FINISHED: ReadonlyArray<WorkStatus> = ['merged', 'archived', 'abandoned'];

/** The ID of the work that is meant: the one given, or the open one whose branch is checked out, or the only open one. */
export const currentWork = (given?: string): Program<string> =>
  Effect.gen(function* () {
    if (given !== undefined) return given.normalize('NFC');
    const { works, warnings } = yield* listWorks;
    const open = works.filter(({ status }) => !FINISHED.includes(status));
    const { branch } = yield* (yield* Git).head((yield* Project).checkout);
    const here = open.find((work) => work.branch === branch || branch?.startsWith(forWorker(work.branch, '')));
    if (here) return here.id;
    // A work whose ledger cannot be read may be the one that is meant.
    yield* refuseIf(warnings);
    const [only, ...others] = open;
    if (!only) return yield* failure('not_found', 'There is no open work.', 'Make one with `assay work create`.');
    if (!others.length) return only.id;
    return yield* failure(
      'usage',
      `Several works are open: ${some(open.map(({ id }) => id))}.`,
      "Name one by its ID, or run this where the work's branch is checked out.",
    );
  });
