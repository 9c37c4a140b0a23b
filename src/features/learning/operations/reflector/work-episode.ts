import * as Effect from 'effect/Effect';
import { presetOf } from '../../../../core/work/preset.ts';
import type { History } from '../../../../engine/ledger/history.ts';
import type { Program } from '../../../../engine/program.ts';
import { storedText } from '../../../../engine/repository/stored.ts';
import { Secrets } from '../../../../engine/secrets.ts';
import { Artifacts } from '../../../../services/artifacts.ts';
import { Git } from '../../../../services/git.ts';
import { workOrigin } from '../../model/knowledge/origins.ts';
import { optsOut } from '../../model/memory/opt-out.ts';
import { type Episode, episodeOf, pathList } from '../../model/reflector/episode.ts';
import {
  agentWordsIn,
  executorOf,
  operatorFindingsIn,
  passedChecksOf,
  recoveriesIn,
} from '../../model/reflector/work-story.ts';

/** None, if git has since collected one of the trees. */
const pathsBetween = (from: string | undefined, to: string | undefined): Program<ReadonlyArray<string>> =>
  Effect.flatMap(Git, (git) => (from && to ? git.changes(from, to) : Effect.succeed([]))).pipe(
    Effect.map((changes) => changes.map(({ path }) => path)),
    Effect.orElseSucceed(() => []),
  );

/** Of a merged work. `null` if the operator asked that it not be remembered, or the brief that would say so is lost. */
export const workEpisode = ({ work, events }: History, project: string): Program<Episode | null> =>
  Effect.gen(function* () {
    const brief = yield* storedText(work, presetOf(work.spec).brief, work.spec.texts.brief);
    const user = [brief ?? '', ...operatorFindingsIn(events)];
    if (brief === null || user.some(optsOut)) return null;

    const artifacts = yield* Artifacts;
    const recoveries = recoveriesIn(work, events);
    const repairs = yield* Effect.forEach(recoveries, ({ command, from, to }) =>
      Effect.map(pathsBetween(from, to), (paths) => ({ command, paths })),
    );
    const logs = yield* Effect.forEach(recoveries, ({ log }) => artifacts.get(log));
    const changed = pathList(yield* pathsBetween(work.base?.tree, work.candidate?.tree));
    return episodeOf(
      { origin: workOrigin(project, work.id), project, agent: executorOf(events), title: work.spec.title, repairs },
      {
        user,
        check: [
          changed ? `The work was merged, with changes to ${changed}.` : 'The work was merged.',
          ...passedChecksOf(work).map((command) => `\`${command}\` passed in the end.`),
        ],
        assistant: agentWordsIn(events),
        tool: logs.filter((log) => log !== null),
      },
      yield* Secrets,
    );
  });
