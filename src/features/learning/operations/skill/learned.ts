import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import { redact } from '../../../../core/redact.ts';
import type { Program } from '../../../../engine/program.ts';
import { Secrets } from '../../../../engine/secrets.ts';
import type { Citation } from '../../model/knowledge/sources.ts';
import { checkDraft } from '../../model/skill/check.ts';
import { SKILLS } from '../../model/skill/collection.ts';
import type { SkillDraft } from '../../model/skill/draft.ts';
import type { SkillOutcome } from '../../model/skill/events.ts';
import { rate } from '../../model/skill/lifecycle.ts';
import { type Proposed, propose } from '../../model/skill/proposal.ts';
import { changeCollection } from '../knowledge/collection.ts';
import { decideIn } from '../knowledge/decide.ts';
import { isLearning } from '../knowledge/enabled.ts';

interface SkillProposal {
  readonly draft: SkillDraft;
  readonly citations: ReadonlyArray<Citation>;
  /** An origin gives one skill, once. */
  readonly origin: string;
  /** `null` for all of the user's projects. */
  readonly project: string | null;
  /** Learned skills of the same scope. The first gets a new version, and the others are merged into it. */
  readonly revises?: ReadonlyArray<string>;
}

/** Stores a candidate, which nothing recalls until a person promotes it. A bad draft is an outcome, not an error. */
export const proposeSkill = ({ draft, citations, origin, project, revises = [] }: SkillProposal): Program<Proposed> =>
  Effect.gen(function* () {
    if (!(yield* isLearning)) return { outcome: 'off', id: null, issues: [] };
    const secrets = yield* Secrets;
    const checked = checkDraft(draft, secrets);
    if (Either.isLeft(checked)) return { outcome: 'refused', id: null, issues: checked.left };
    const quoted = citations.map(({ source, role, quote }) => ({ source, role, quote: redact(quote, secrets) }));
    const content = { ...checked.right, body: null, citations: quoted, provenance: null };
    return yield* decideIn(SKILLS, (desk) => propose(desk, { content, origin, project, revises }));
  });

interface SkillRating {
  readonly ids: ReadonlyArray<string>;
  readonly outcome: SkillOutcome;
  /** The same rating from the same origin counts once. */
  readonly origin: string;
}

interface RatedSkills {
  readonly rated: ReadonlyArray<string>;
  readonly suppressed: ReadonlyArray<string>;
}

/** Passes over IDs that are not those of active skills. */
export const rateSkills = ({ ids, outcome, origin }: SkillRating): Program<RatedSkills> =>
  Effect.gen(function* () {
    if (!ids.length || !(yield* isLearning)) return { rated: [], suppressed: [] };
    const { state, result: rated } = yield* changeCollection(SKILLS, ({ state }) => {
      const events = rate(state, ids, outcome, origin);
      return Effect.succeed({ events, result: events.map(({ data }) => data.id) });
    });
    return { rated, suppressed: rated.filter((id) => state.byId.get(id)?.withdrawn === 'suppressed') };
  });
