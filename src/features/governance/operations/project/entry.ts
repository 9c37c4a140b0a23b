import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import { readFolded } from '../../../../engine/ledger/history.ts';
import { orRefuse, type Program } from '../../../../engine/program.ts';
import { maskFor } from '../../../../engine/room/carry.ts';
import { Project } from '../../../../services/project.ts';
import type { Entry } from '../../model/project/events.ts';
import { type Mask, MOST, typedGlobs, typedLine, typedText } from '../../model/project/typed.ts';

export interface EntryRequest {
  readonly title: string;
  readonly reason: string;
  /** Files, folders or globs, relative to the project root. */
  readonly paths?: ReadonlyArray<string>;
  readonly workId?: string;
}

/** The work that is named, which must exist, and a mask that knows its carried secrets too. */
export const tieTo = (workId: string | undefined): Program<{ readonly work_id: string | null; readonly mask: Mask }> =>
  Effect.gen(function* () {
    const work = workId === undefined ? null : (yield* readFolded(workId.normalize())).work;
    return { work_id: work?.id ?? null, mask: yield* maskFor(work) };
  });

export const entryFrom = (request: EntryRequest): Program<{ readonly entry: Omit<Entry, 'id'>; readonly mask: Mask }> =>
  Effect.gen(function* () {
    const { work_id, mask } = yield* tieTo(request.workId);
    const typed = Either.all({
      title: typedLine('--title', request.title, MOST.titleChars, mask),
      reason: typedText('--reason', request.reason, MOST.reasonChars, mask),
      paths: typedGlobs(request.paths ?? [], (yield* Project).directory, mask),
    });
    return { entry: { ...(yield* orRefuse(typed)), work_id }, mask };
  });
