import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import { failure } from '../../../core/errors.ts';
import type { Issue } from '../../../core/issue.ts';
import { plural } from '../../../core/text.ts';
import { type History, readHistory } from '../../../engine/ledger/history.ts';
import { listWorks } from '../../../engine/operations/work/list.ts';
import type { Program } from '../../../engine/program.ts';
import { storedText } from '../../../engine/repository/facts.ts';
import { Secrets } from '../../../engine/secrets.ts';
import { Artifacts } from '../../../services/artifacts.ts';
import { Git } from '../../../services/git.ts';
import { Home } from '../../../services/home.ts';
import { selectTurns, type Traced } from '../../sessions/index.ts';
import { turnOrigin, workOrigin } from '../model/collection.ts';
import {
  agentWordsIn,
  type Episode,
  episodeOf,
  executorOf,
  operatorFindingsIn,
  passedChecksOf,
  pathList,
  recoveriesIn,
  turnEpisode,
  wasRepaired,
} from '../model/reflector/episode.ts';
import { type Finish, LEARNING, proposalAt } from '../model/reflector/ledger.ts';
import {
  learningPrompt,
  Offer,
  proposalByRule,
  type ReviewedOffer,
  reviewOffer,
  skillsLike,
} from '../model/reflector/proposal.ts';
import { SKILLS } from '../model/skill/decide.ts';
import { optsOut } from '../model/sources.ts';
import { ask } from './ask.ts';
import { change, holding, isLearning, readCollection } from './collection.ts';
import { settleWork } from './injections.ts';
import { proposeSkill } from './skills.ts';

const LOCK_WAIT_MS = 10 * 60_000;

/** What came of one work or turn. */
export interface Lesson {
  readonly origin: string;
  /** `done_before`, `skipped` and `would_learn` record nothing. */
  readonly outcome: Finish['outcome'] | 'done_before' | 'skipped' | 'would_learn';
  readonly skill: string | null;
  readonly by: ReviewedOffer['by'] | null;
  /** Why the model's proposal was not used, or why there is no skill. */
  readonly notes: ReadonlyArray<string>;
}

const lesson = (origin: string, outcome: Lesson['outcome'], ...notes: ReadonlyArray<string>): Lesson => ({
  origin,
  outcome,
  skill: null,
  by: null,
  notes,
});

const switchedOff = (origin: string): Lesson => lesson(origin, 'skipped', 'Memory is switched off.');

const finish = (result: Lesson & Finish): Program<Lesson> =>
  Effect.as(change(LEARNING, { kind: 'finish', ...result }), result);

/** Safe to repeat: the skills know an origin again. */
const publish = (origin: string, proposal: ReviewedOffer, notes: ReadonlyArray<string>): Program<Lesson> =>
  Effect.gen(function* () {
    const { outcome, id: skill, issues } = yield* proposeSkill({ ...proposal, origin });
    if (outcome === 'off') return switchedOff(origin);
    const why = [...notes, ...issues.map(({ message }) => message)];
    return yield* finish({ origin, outcome, skill, by: proposal.by, notes: why });
  });

interface Drafting {
  readonly proposal: ReviewedOffer | null;
  readonly refused: boolean;
  readonly notes: ReadonlyArray<string>;
}

/** The rules are the fallback for a refused proposal too, so that a planted text cannot stop a repair from being learned. */
const draft = (episode: Episode, inBackground: boolean): Program<Drafting> =>
  Effect.gen(function* () {
    const secrets = yield* Secrets;
    const byRule = (note: string, refused: boolean): Drafting =>
      Either.match(proposalByRule(episode, secrets) ?? Either.right(null), {
        onLeft: (why) => ({ proposal: null, refused: true, notes: [note, why] }),
        onRight: (proposal) => ({ proposal, refused, notes: [note] }),
      });
    const shown = skillsLike(episode, yield* readCollection(SKILLS));
    const asked = yield* ask({
      purpose: 'skill',
      prompt: learningPrompt(episode, shown),
      answer: Offer,
      background: inBackground ? episode.agent : undefined,
    });
    if (asked.reason !== null) return byRule(asked.message, false);
    const { skill } = asked.answer;
    if (!skill) return { proposal: null, refused: false, notes: ['The model found nothing to keep.'] };
    return Either.match(reviewOffer({ ...asked.answer, skill }, episode, shown, secrets), {
      onLeft: (why) => byRule(`The model's proposal was refused. ${why}`, true),
      onRight: (proposal) => ({ proposal, refused: false, notes: [] }),
    });
  });

const learnAfresh = (episode: Episode, inBackground: boolean): Program<Lesson> =>
  Effect.gen(function* () {
    const { origin } = episode;
    const { proposal, refused, notes } = yield* draft(episode, inBackground);
    if (!proposal)
      return yield* finish({ origin, outcome: refused ? 'refused' : 'nothing', skill: null, by: null, notes });
    yield* change(LEARNING, { kind: 'draft', origin, proposal });
    return yield* publish(origin, proposal, notes);
  });

/** Waits for the job that is running, and keeps others out. */
export const betweenJobs = holding('learning', 'learning a skill', LOCK_WAIT_MS);

/** A job looks at the ledger only once it is its turn. */
const job = (origin: string, otherwise: Program<Lesson>): Program<Lesson> =>
  Effect.gen(function* () {
    const { state, text } = yield* readCollection(LEARNING);
    const finished = state.finished.get(origin);
    if (finished) return { ...lesson(origin, 'done_before'), skill: finished.skill };
    const waiting = proposalAt(state.drafted.get(origin) ?? '', text);
    return yield* waiting ? publish(origin, waiting, []) : otherwise;
  }).pipe(betweenJobs);

/** So that a work or a turn is not read again. */
const skipOrigin = (origin: string, why: string): Program<Lesson> =>
  job(origin, finish({ origin, outcome: 'nothing', skill: null, by: null, notes: [why] }));

/** Publishes what killed workers had drafted, even from a trace that has been pruned since. */
export const recoverJobs: Program<ReadonlyArray<Lesson>> = Effect.flatMap(readCollection(LEARNING), ({ state }) =>
  Effect.forEach(state.drafted.keys(), (origin) => skipOrigin(origin, 'The text of its proposal was lost.')),
);

/** None, if git has since collected one of the trees. */
const pathsBetween = (from: string | undefined, to: string | undefined): Program<ReadonlyArray<string>> =>
  Effect.flatMap(Git, (git) => (from && to ? git.changes(from, to) : Effect.succeed([]))).pipe(
    Effect.map((changes) => changes.map(({ path }) => path)),
    Effect.orElseSucceed(() => []),
  );

/** Of a merged work. `null` if the operator asked that it not be remembered, or the brief that would say so is lost. */
const workEpisode = ({ work, events }: History, project: string): Program<Episode | null> =>
  Effect.gen(function* () {
    const brief = yield* storedText(work, work.spec.texts.brief);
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

const finishedOrigins: Program<ReadonlyMap<string, unknown>> = Effect.map(
  readCollection(LEARNING),
  ({ state }) => state.finished,
);

const learn = (episode: Episode, mode: Mode): Program<Lesson> => {
  if (mode !== 'dry_run') return job(episode.origin, learnAfresh(episode, mode === 'background'));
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
      return mode === 'dry_run' ? lesson(origin, 'skipped', why) : yield* skipOrigin(origin, why);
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
    const [{ project }, mode] = [yield* Home, request.dryRun ? 'dry_run' : 'asked'] as const;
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
  const { project } = yield* Home;
  return project !== null && (yield* isLearning) ? yield* fromNewWorks(project, 'background') : NOTHING;
});

export const learnFromTurn = (turn: Traced): Program<Lesson> =>
  Effect.flatMap(isLearning, (on) =>
    on ? fromTurn(turn, 'background') : Effect.succeed(switchedOff(turnOrigin(turn.id))),
  );
