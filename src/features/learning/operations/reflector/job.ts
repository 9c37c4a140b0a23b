import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import type { Program } from '../../../../engine/program.ts';
import { Secrets } from '../../../../engine/secrets.ts';
import type { Episode } from '../../model/reflector/episode.ts';
import { type Finish, LEARNING, type LearningEvent } from '../../model/reflector/ledger.ts';
import { learningPrompt } from '../../model/reflector/prompt.ts';
import { Offer, Proposal, proposalByRule, reviewOffer, skillsLike } from '../../model/reflector/proposal.ts';
import { SKILLS } from '../../model/skill/collection.ts';
import { readCollection, requireKnowledge } from '../knowledge/collection.ts';
import { recordIn } from '../knowledge/decide.ts';
import { proposeSkill } from '../skill/learned.ts';
import { ask } from './ask.ts';

const LOCK_WAIT_MS = 10 * 60_000;

/** What came of one work or turn. */
export interface Lesson {
  readonly origin: string;
  /** `done_before`, `skipped` and `would_learn` record nothing. */
  readonly outcome: Finish['outcome'] | 'done_before' | 'skipped' | 'would_learn';
  readonly skill: string | null;
  readonly by: Proposal['by'] | null;
  /** Why the model's proposal was not used, or why there is no skill. */
  readonly notes: ReadonlyArray<string>;
}

export const lesson = (origin: string, outcome: Lesson['outcome'], ...notes: ReadonlyArray<string>): Lesson => ({
  origin,
  outcome,
  skill: null,
  by: null,
  notes,
});

export const decodeProposal = Schema.decodeUnknownOption(Schema.parseJson(Proposal));

const finish = (result: Lesson & Finish): Program<Lesson> => {
  const { origin, outcome, skill } = result;
  const finished: LearningEvent = { type: 'learning_finished', data: { origin, outcome, skill } };
  return recordIn(LEARNING, () => [finished]).pipe(Effect.as(result));
};

/** Safe to repeat: the skills know an origin again. */
const publish = (origin: string, { by, ...proposal }: Proposal, notes: ReadonlyArray<string>): Program<Lesson> =>
  Effect.flatMap(proposeSkill({ ...proposal, origin }), ({ outcome, id, issues }) =>
    outcome === 'off'
      ? Effect.succeed(lesson(origin, 'skipped', 'Memory is switched off.'))
      : finish({ origin, outcome, skill: id, by, notes: [...notes, ...issues.map(({ message }) => message)] }),
  );

interface Drafting {
  readonly proposal: Proposal | null;
  readonly refused: boolean;
  readonly notes: ReadonlyArray<string>;
}

/** Rules stand in for a refused proposal too, so that a planted text cannot stop a repair from being learned. */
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
    yield* recordIn(LEARNING, ({ keep }): LearningEvent[] => [
      { type: 'learning_drafted', data: { origin, proposal: keep(JSON.stringify(proposal)) } },
    ]);
    return yield* publish(origin, proposal, notes);
  });

/** Waits for the job that is running, and keeps others out. The lock dies with its holder. */
export const betweenJobs = <A>(program: Program<A>): Program<A> =>
  Effect.gen(function* () {
    const { prepare, lock } = yield* requireKnowledge;
    yield* prepare;
    yield* lock.hold('learning', 'learning a skill', LOCK_WAIT_MS);
    return yield* program;
  }).pipe(Effect.scoped);

/** A job looks at the ledger only once it is its turn. */
const job = (origin: string, otherwise: Program<Lesson>): Program<Lesson> =>
  Effect.gen(function* () {
    const { state, text } = yield* readCollection(LEARNING);
    const finished = state.finished.get(origin);
    if (finished) return { ...lesson(origin, 'done_before'), skill: finished.skill };
    const waiting = decodeProposal(text(state.drafted.get(origin) ?? ''));
    return yield* Option.isSome(waiting) ? publish(origin, waiting.value, []) : otherwise;
  }).pipe(betweenJobs);

export const learnFrom = (episode: Episode, inBackground: boolean): Program<Lesson> =>
  job(episode.origin, learnAfresh(episode, inBackground));

/** So that a work or a turn is not read again. */
export const passOver = (origin: string, why: string): Program<Lesson> =>
  job(origin, finish({ origin, outcome: 'nothing', skill: null, by: null, notes: [why] }));

/** Publishes what killed workers had drafted, even from a trace that has been pruned since. */
export const recoverJobs: Program<ReadonlyArray<Lesson>> = Effect.flatMap(readCollection(LEARNING), ({ state }) =>
  Effect.forEach(state.drafted.keys(), (origin) => passOver(origin, 'The text of its proposal was lost.')),
);
