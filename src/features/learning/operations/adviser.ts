import * as Effect from 'effect/Effect';
import type { Advice } from '../../../core/prompts/advice.ts';
import type { Work } from '../../../core/work/state.ts';
import type { Adviser, PassAdvice } from '../../../engine/advice.ts';
import type { Program } from '../../../engine/program.ts';
import { note } from '../../../engine/progress.ts';
import { snapshotText } from '../../../engine/repository/stored.ts';
import type { RuntimeSkill } from '../model/runtime-skill/skill.ts';
import { advise, hasKnowledge } from './runtime-skill/advise.ts';
import { recordPass } from './runtime-skill/record.ts';
import { refineNow } from './runtime-skill/refine.ts';

const NOTHING_LEARNED: PassAdvice = { advice: [], noteGiven: Effect.void };

const asAdvice = ({ text }: RuntimeSkill): Advice => ({ heading: 'From earlier work', text });

const skillFor = (work: Work): Program<{ readonly request: string; readonly skill: RuntimeSkill } | null> =>
  Effect.gen(function* () {
    if (!(yield* hasKnowledge)) return null;
    const request = `${work.spec.title}\n${yield* snapshotText(work, 'brief')}`;
    const { skill } = yield* advise(request, { isChange: true });
    return skill && { request, skill };
  });

/** For the executor alone: a review must not lean on what was learned, and a report is for others to read. */
export const learnedAdvice: Adviser = (work, audience) =>
  audience === 'executor'
    ? Effect.map(skillFor(work), (found) => (found ? [asAdvice(found.skill)] : []))
    : Effect.succeed([]);

export const learnedForPass = (work: Work): Program<PassAdvice> =>
  Effect.gen(function* () {
    const found = yield* skillFor(work);
    if (!found) return NOTHING_LEARNED;
    const skill = yield* refineNow(found.skill, found.request);
    const noteGiven = Effect.catchAll(recordPass(work, skill), ({ message }) =>
      note(`The advice of this pass is not traced: ${message}`),
    );
    return { advice: [asAdvice(skill)], unrecorded: skill.text, noteGiven };
  });
