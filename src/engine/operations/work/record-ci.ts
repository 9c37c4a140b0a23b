import * as Effect from 'effect/Effect';
import { failure } from '../../../core/errors.ts';
import type { CommitId, WorkId } from '../../../core/primitives.ts';
import { oneLine, plain } from '../../../core/text.ts';
import { excerpt } from '../../../core/validation/outcome.ts';
import type { DataOf } from '../../../core/work/events.ts';
import { evidenceIssues } from '../../../core/work/gate.ts';
import { Files } from '../../../services/files.ts';
import { Git } from '../../../services/git.ts';
import type { Document } from '../../files.ts';
import { workTip } from '../../git/refs.ts';
import { pointAt } from '../../git/trees.ts';
import { maskFor } from '../../privacy/mask.ts';
import { type Program, refuseIf } from '../../program.ts';
import { publish } from '../../repository/dossier.ts';
import { reportOn, type WorkReport } from './inspect.ts';
import { openSession } from './open.ts';

const URL_CHARS = 2000;
const LOG_BYTES = 64 * 1024 * 1024;
/** Masking takes time, and a run ends soon after what failed it. */
const SEARCHED_CHARS = 2_000_000;
const EXCERPT_CHARS = 6000;

export interface CiResult {
  readonly status: DataOf<'ci_recorded'>['status'];
  /** Tells one remote check from another. A later result replaces an earlier one of the same name. */
  readonly name?: string;
  /** The commit that was tested. The default is the branch's tip or, after the merge, the commit that landed. */
  readonly commit?: CommitId;
  readonly url?: string;
  /** The output of a run that failed. The executor is shown its telling parts. */
  readonly log?: Document;
}

/** A program's output need not be valid text, so it is not held to the rules for documents. */
const readLog = (log: Document): Program<string> =>
  Effect.gen(function* () {
    if ('text' in log) return log.text;
    const bytes = yield* Files.read(log.path, LOG_BYTES);
    if (!bytes) return yield* failure('not_found', `There is no file ${log.path}.`, 'Give --log the path of a file.');
    return new TextDecoder().decode(bytes);
  });

/** The parts of a remote run's output that say what went wrong. */
export const excerptOfLog = (log: string, mask: (text: string) => string): string =>
  excerpt(mask(plain(log.slice(-SEARCHED_CHARS).toWellFormed())), EXCERPT_CHARS).trim();

/** Records the operator's word on a remote run. A failure is a finding, and shuts the gate for that tree. */
export const recordCi = (id: WorkId, { status, name = 'CI', commit: named, url, log }: CiResult): Program<WorkReport> =>
  Effect.gen(function* () {
    const output = log ? yield* readLog(log) : '';
    const session = yield* openSession(id, 'the recording');
    const { work } = session;
    if (!work.base) yield* refuseIf(evidenceIssues(work));
    const commit = named ? yield* Git.resolve(named) : (work.merged?.commit ?? (yield* workTip(work)));
    if (!commit) return yield* failure('not_found', `There is no commit ${named} here.`, 'Fetch it, or check its ID.');
    const mask = yield* maskFor(work);
    const result = { name: oneLine(mask(name)), status, url: url ? oneLine(mask(url), URL_CHARS) : null };
    yield* session.decide({
      kind: 'record_ci',
      ...(yield* pointAt(work, commit)),
      ...result,
      log: excerptOfLog(output, mask),
    });
    if (!work.merged) yield* publish(session.history);
    return yield* reportOn(session.history);
  }).pipe(Effect.scoped);
