import * as Effect from 'effect/Effect';
import { failure } from '../../../core/errors.ts';
import { oneLine } from '../../../core/text.ts';
import { ciAwaited, ciFailures } from '../../../core/work/ci.ts';
import type { DataOf } from '../../../core/work/events.ts';
import { assess, evidenceIssues } from '../../../core/work/gate.ts';
import { Git } from '../../../services/git.ts';
import { readFolded } from '../../ledger/history.ts';
import { openSession } from '../../ledger/open.ts';
import { type Program, refuseIf } from '../../program.ts';
import { publish } from '../../repository/dossier.ts';
import { workTip } from '../../repository/refs.ts';
import { pointAt } from '../../repository/trees.ts';
import { maskFor } from '../../room/carry.ts';
import { archiveWork } from './archive.ts';
import { reportOn, type WorkReport } from './inspect.ts';

const URL_CHARS = 2000;

export interface CiResult {
  readonly status: DataOf<'ci_recorded'>['status'];
  /** Tells one remote check from another. A later result replaces an earlier one of the same name. */
  readonly name?: string;
  /** The commit that was tested. The default is the branch's tip or, after the merge, the commit that landed. */
  readonly commit?: string;
  readonly url?: string;
}

/** Records the operator's word on a remote run. A failure shuts the gate for that tree; a pass opens nothing. */
export const recordCi = (id: string, { status, name = 'CI', commit: named, url }: CiResult): Program<WorkReport> =>
  Effect.gen(function* () {
    const session = yield* openSession(id, 'the recording');
    const { work } = session;
    if (!work.base) yield* refuseIf(evidenceIssues(work));
    const commit = named ? yield* (yield* Git).resolve(named) : (work.merged?.commit ?? (yield* workTip(work)));
    if (!commit) return yield* failure('not_found', `There is no commit ${named} here.`, 'Fetch it, or check its ID.');
    const mask = yield* maskFor(work);
    const result = { name: oneLine(mask(name)), status, url: url ? oneLine(mask(url), URL_CHARS) : null };
    yield* session.decide({ kind: 'record_ci', ...(yield* pointAt(work, commit)), ...result });
    if (!work.merged) yield* publish(session.history);
    return yield* reportOn(session.history);
  }).pipe(Effect.scoped);

export interface CloseoutRequest {
  /** The project has no remote CI to wait for. */
  readonly withoutCi?: boolean;
  readonly dryRun?: boolean;
}

/** Archives a work once remote CI has passed too: as merged if it has landed, and otherwise as handed off. */
export const closeOutWork = (id: string, { withoutCi, dryRun }: CloseoutRequest = {}): Program<WorkReport> =>
  Effect.gen(function* () {
    const { work } = yield* readFolded(id);
    const awaited = withoutCi || work.archived ? [] : ciAwaited(work);
    const remote = [...(work.merged && !work.archived ? ciFailures(work) : []), ...awaited];
    if (remote.length) yield* refuseIf([...(work.merged ? [] : assess(work)), ...remote]);
    return yield* archiveWork(id, { handedOff: true, dryRun });
  });
