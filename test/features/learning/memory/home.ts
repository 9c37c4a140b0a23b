import * as Effect from 'effect/Effect';
import { searchMemories } from '../../../../src/features/learning/operations/memories.ts';
import { Reflector } from '../../../../src/features/learning/operations/services.ts';
import { turnsIn } from '../../../../src/features/sessions/model/trace/turns.ts';
import { createWorld } from '../../../../src/testing/index.ts';
import { atHome } from '../knowledge/home.ts';
import { scratchFolder } from '../knowledge/scratch.ts';

export const DAY = 86_400_000;

export async function newHome(files = {}) {
  const world = await createWorld({ files });
  const folder = scratchFolder();
  const within = (project) => {
    const home = atHome(world, folder, { project });
    const find = async (query) => (await home.run(searchMemories(query))).memories.map(({ text }) => text);
    const refusal = (program) => home.run(Effect.flip(program));
    return { ...home, find, refusal };
  };
  return { ...within('repo-1'), world, within };
}

export const jsonLines = (texts) => ({
  file: 'm.jsonl',
  text: texts.map((text) => JSON.stringify({ text })).join('\n'),
});

export const excerpt = (text) => ({ hash: 'h', chars: text.length, text });

export const observed = (id, happening) => ({
  v: 1,
  id,
  at: '2030-01-01T09:00:00.000Z',
  agent: 'codex',
  session_id: 's',
  turn_id: 't',
  project: 'repo-1',
  cwd: excerpt('/repo'),
  ...happening,
});

export const prompted = (id, text) =>
  observed(id, { type: 'prompt_submitted', prompt: excerpt(text), inspected: false });

export const turnOf = (...observations) => turnsIn(observations, 0)[0];

/** A scripted reflector that always gives this answer. */
export function answering(answer) {
  const prompts = [];
  const reflector = {
    obstacle: () => Effect.succeed(null),
    reflect: ({ prompt }) =>
      Effect.sync(() => {
        prompts.push(prompt);
        return { answer: JSON.stringify(answer), failure: null, tokens: 10 };
      }),
  };
  return { prompts, asked: Effect.provideService(Reflector, reflector) };
}

export const candidate = (text, quote = text, more = {}) => ({
  text,
  kind: 'preference',
  scope: 'project',
  confidence: 0.9,
  expires_in_days: null,
  quotes: [{ source: 'S1', quote }],
  ...more,
});
