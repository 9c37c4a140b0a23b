import * as Effect from 'effect/Effect';
import { DEFAULT_OBSERVER } from '../../../../src/core/spec/observer.ts';
import { Reflector } from '../../../../src/features/learning/operations/services.ts';
import { promoteSkill, proposeSkill, withdrawSkill } from '../../../../src/features/learning/operations/skills.ts';
import { injectionRecord } from '../../../../src/features/sessions/model/hook/observation.ts';
import { turnsIn } from '../../../../src/features/sessions/model/trace/turns.ts';
import { actsOf } from '../../../../src/features/sessions/model/turn/acts.ts';
import { feedbackIn } from '../../../../src/features/sessions/model/turn/prose.ts';
import { hashed, NOON, prompt, says, session, text } from '../../sessions/trace/story.ts';

/** A shell call, with the acts that the hook finds in it. */
export function runs(command, outcome = 'succeeded', output = '') {
  const exitCode = { succeeded: 0, failed: 1, unknown: null }[outcome];
  const acts = actsOf(
    { tool: 'Bash', kind: 'shell', command, background: false },
    { outcome, exitCode, output },
    { place: { cwd: '/app', home: '/home/me' }, root: '/app', settings: DEFAULT_OBSERVER, checks: () => ['./judge'] },
  ).map((act) => ({ ...act, ...(act.command && { command: text(act.command) }) }));
  const call = { id: null, tool: 'Bash', kind: 'shell', subject: text(command) };
  return { type: 'tool_finished', call, outcome, exit_code: exitCode, output: hashed(0), acts };
}

export const given = (...links) => injectionRecord(links, hashed(300));

export const answers = (words) => [prompt(words), ...(feedbackIn(words) ? [says(feedbackIn(words))] : [])];

export const observed = (name, ...observations) => session(name, observations, { project: 'repo-1' });

export const lastTurn = (name, ...observations) => turnsIn(observed(name, ...observations), NOON)[0];

export async function activeSkill(home, name = 'Changing the sum') {
  const draft = { name, description: 'When sum must add.', steps: ['Read src/sum.js first', 'Keep the signature'] };
  const { id } = await home.run(proposeSkill({ draft, citations: [], origin: `turn:${name}`, project: 'repo-1' }));
  await home.run(promoteSkill(id));
  return id;
}

export const disable = (id) => withdrawSkill(id, 'disabled');

/** A scripted model. Without an answer, it never returns. */
export function scripted(answer) {
  const prompts = [];
  const reflect = ({ prompt }) => {
    prompts.push(prompt);
    return answer ? Effect.succeed({ answer: JSON.stringify(answer), failure: null, tokens: 50 }) : Effect.never;
  };
  return { prompts, under: Effect.provideService(Reflector, { obstacle: () => Effect.succeed(null), reflect }) };
}

export const configure = (world, home, toml) => world.write({ 'config.toml': toml }, home.folder);
