import * as Effect from 'effect/Effect';
import { evidenceFiles } from '../../../core/dossier/review.ts';
import { issue } from '../../../core/issue.ts';
import { workEvents } from '../../../engine/operations/work/read.ts';
import type { Handover } from '../../../engine/operations/work/report.ts';
import type { Program } from '../../../engine/program.ts';
import { type Answer, type Outcome, pathOf, type Query, type Topic } from '../model/api.ts';
import { answerTo } from './answers.ts';
import { renderDocument } from './document.ts';

type Kept = readonly [path: string, json: string];

/** The true cause may name paths of this machine. */
const LOST = issue('artifact_missing', 'This was no longer stored when the report was made.', '');

const keep = <T extends Topic>(topic: T, query: Query<T>, answer?: Answer<T>): Program<Kept> =>
  Effect.match(answer ? Effect.succeed(answer) : answerTo(topic, query), {
    onSuccess: (data): Outcome<T> => ({ ok: true, ...data }),
    onFailure: (): Outcome<T> => ({ ok: false, issues: [LOST] }),
  }).pipe(Effect.map((outcome) => [pathOf(topic, query), JSON.stringify(outcome)]));

/** The dashboard's page for one work, as a file. It holds what the work's branch does, and no prompt or transcript. */
export const reportPage = ({ work, state, recommendation, reasons, markdown }: Handover): Program<string> =>
  Effect.gen(function* () {
    const { id, status, candidate } = work;
    const hashes = [state.spec.texts.brief, ...evidenceFiles(state).map(({ hash }) => hash)];
    const kept = yield* Effect.all([
      keep('work', { id }, { events: yield* workEvents(id), status, obstacles: reasons }),
      ...(candidate ? [keep('diff', { id, candidate: candidate.commit })] : []),
      ...hashes.map((hash) => keep('text', { id, hash })),
    ]);
    return yield* renderDocument({
      title: `${id} · Assay`,
      opening: { kind: 'report', id, recommendation, outcomes: Object.fromEntries(kept) },
      fallback: markdown,
    });
  });
