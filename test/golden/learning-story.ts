import { learnFromTurn } from '../../src/features/learning/operations/learn.ts';
import { turnsIn } from '../../src/features/sessions/model/trace/turns.ts';
import { offer, reflector } from '../features/learning/fixtures/reflector-story.ts';
import { checks, edits, NOON, prompt, reads, session, stops } from '../features/sessions/fixtures/trace-story.ts';

/** Makes every type of event in the learning ledger. It also leaves a candidate among the skills. */
export async function learningStory(_world, home) {
  const happenings = [prompt('Make sum add'), reads(), checks('failed'), edits('src/sum.js'), checks(), stops()];
  const observations = session('learning', happenings, { project: 'repo-1' }).map((each) => ({
    ...each,
    agent: 'codex',
  }));
  await home.run(reflector(offer()).serves(learnFromTurn(turnsIn(observations, NOON)[0])));
}
