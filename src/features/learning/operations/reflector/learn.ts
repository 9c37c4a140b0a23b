import * as Effect from 'effect/Effect';
import { failure } from '../../../../core/errors.ts';
import type { Issue } from '../../../../core/issue.ts';
import { plural } from '../../../../core/text.ts';
import { type History, readHistory } from '../../../../engine/ledger/history.ts';
import { listWorks } from '../../../../engine/operations/work/list.ts';
import type { Program } from '../../../../engine/program.ts';
import { Secrets } from '../../../../engine/secrets.ts';
import { Home } from '../../../../services/home.ts';
import type { Traced } from '../../../sessions/index.ts';
import { selectTurns } from '../../../sessions/index.ts';
import { turnOrigin, workOrigin } from '../../model/knowledge/origins.ts';
import type { Budget } from '../../model/reflector/budget.ts';
import type { Episode } from '../../model/reflector/episode.ts';
import { LEARNING } from '../../model/reflector/ledger.ts';
import { turnEpisode } from '../../model/reflector/turn-episode.ts';
import { wasRepaired } from '../../model/reflector/work-story.ts';
import { readCollection } from '../knowledge/collection.ts';
import { isLearning } from '../knowledge/enabled.ts';
import { settleWork } from '../runtime-skill/settle.ts';
import { budgetStatus } from './budget.ts';
import { type Lesson, learnFrom, lesson, passOver, recoverJobs } from './job.ts';
import { workEpisode } from './work-episode.ts';

export type { Budget, Lesson };
export { budgetStatus };

export interface LearnRequest {
  /** With neither this nor `trace`, it takes all of the project's works and turns that are new to it. */
  readonly workId?: string | undefined;
  readonly trace?: string | undefined;
  /** Say what would be learned from. It calls no model, and writes nothing. */
  readonly dryRun?: boolean;
}

export interface Learned {
  readonly lessons: ReadonlyArray<Lesson>;
  readonly warnings: ReadonlyArray<Issue>;
}

type Mode = 'background' | 'asked' | 'dry_run';

const NOTHING: Learned = { lessons: [], warnings: [] };

const projectKey: Effect.Effect<string | null> = Effect.map(Home, (home) => home?.project ?? null);

const finishedOrigins: Program<ReadonlyMap<string, unknown>> = Effect.map(
  readCollection(LEARNING),
  ({ state }) => state.finished,
);

const learn = (episode: Episode, mode: Mode): Program<Lesson> => {
  if (mode !== 'dry_run') return learnFrom(episode, mode === 'background');
  const { origin, repairs, sources } = episode;
  const extent = `${plural(repairs.length, 'repaired check')}, ${plural(sources.length, 'source')}.`;
  return Effect.map(finishedOrigins, (finished) =>
    finished.has(origin) ? lesson(origin, 'done_before') : lesson(origin, 'would_learn', extent),
  );
};

/** A ledger that came with a clone is somebody else's word. */
const landedHere = ({ work, live }: History): boolean => live && work.merged !== null;

const fromWork = (history: History, project: string, mode: Mode): Program<Lesson> =>
  Effect.gen(function* () {
    const episode = yield* workEpisode(history, project);
    if (!episode) {
      const [origin, why] = [workOrigin(project, history.work.id), 'Its brief is lost, or asks not to be remembered.'];
      return mode === 'dry_run' ? lesson(origin, 'skipped', why) : yield* passOver(origin, why);
    }
    // First, since a finished job is not taken up again.
    if (mode !== 'dry_run') yield* settleWork(history.work);
    return yield* learn(episode, mode);
  });

/** Those that were repaired come first, while the budget lasts. One that cannot be read holds up no other. */
const fromNewWorks = (project: string, mode: Mode): Program<Learned> =>
  Effect.gen(function* () {
    const recovered = mode === 'dry_run' ? [] : yield* recoverJobs;
    const [{ works, warnings }, finished] = [yield* listWorks, yield* finishedOrigins];
    const fresh = works.filter(
      ({ id, status }) => (status === 'merged' || status === 'archived') && !finished.has(workOrigin(project, id)),
    );
    const [unread, histories] = yield* Effect.partition(fresh, ({ id }) => readHistory(id));
    const rank = ({ work, events }: History): number => (wasRepaired(work, events) ? 0 : 1);
    const due = histories.filter(landedHere).sort((one, other) => rank(one) - rank(other));
    const lessons = yield* Effect.forEach(due, (history) => fromWork(history, project, mode));
    return { lessons: [...recovered, ...lessons], warnings: [...warnings, ...unread.flatMap(({ issues }) => issues)] };
  });

const fromNewTurns = (mode: Mode): Program<Learned> =>
  Effect.gen(function* () {
    const [{ turns, warnings }, finished, secrets] = [yield* selectTurns({}), yield* finishedOrigins, yield* Secrets];
    const due = turns.flatMap((turn) => turnEpisode(turn, secrets) ?? []).filter(({ origin }) => !finished.has(origin));
    return { lessons: yield* Effect.forEach(due, (episode) => learn(episode, mode)), warnings };
  });

const fromTurn = (turn: Traced, mode: Mode): Program<Lesson> =>
  Effect.flatMap(Secrets, (secrets) => {
    const episode = turnEpisode(turn, secrets);
    const why = 'It shows no check that was repaired, or its prompt is not to be remembered.';
    return episode ? learn(episode, mode) : Effect.succeed(lesson(turnOrigin(turn.id), 'skipped', why));
  });

const fromNamed = ({ workId, trace }: LearnRequest, project: string, mode: Mode): Program<Learned> =>
  Effect.gen(function* () {
    const history = workId === undefined ? null : yield* readHistory(workId);
    const { turns, warnings } = trace === undefined ? { ...NOTHING, turns: [] } : yield* selectTurns({ id: trace });
    if (history && !landedHere(history)) {
      const hint = `Skills come from work that has landed. See \`assay work inspect ${workId}\`.`;
      return yield* failure('invalid_input', `Assay has not seen ${workId} merged here.`, hint);
    }
    const ofWork = history ? [yield* fromWork(history, project, mode)] : [];
    return { lessons: [...ofWork, ...(yield* Effect.forEach(turns, (turn) => fromTurn(turn, mode)))], warnings };
  });

/** Proposes skills, as candidates, from this project's merged works and repaired turns. */
export const learnSkills = (request: LearnRequest = {}): Program<Learned & { readonly enabled: boolean }> =>
  Effect.gen(function* () {
    const [project, mode] = [yield* projectKey, request.dryRun ? 'dry_run' : 'asked'] as const;
    if (project === null || !(yield* isLearning)) return { ...NOTHING, enabled: false };
    const parts =
      request.workId === undefined && request.trace === undefined
        ? [yield* fromNewWorks(project, mode), yield* fromNewTurns(mode)]
        : [yield* fromNamed(request, project, mode)];
    return {
      lessons: parts.flatMap(({ lessons }) => lessons),
      warnings: parts.flatMap(({ warnings }) => warnings),
      enabled: true,
    };
  });

/** For the background worker, as is the next. */
export const learnFromWorks: Program<Learned> = Effect.gen(function* () {
  const project = yield* projectKey;
  return project !== null && (yield* isLearning) ? yield* fromNewWorks(project, 'background') : NOTHING;
});

export const learnFromTurn = (turn: Traced): Program<Lesson> =>
  Effect.flatMap(isLearning, (enabled) =>
    enabled
      ? fromTurn(turn, 'background')
      : Effect.succeed(lesson(turnOrigin(turn.id), 'skipped', 'Memory is switched off.')),
  );
