import * as Effect from 'effect/Effect';
import { arg, command } from '../commands/frame/command.ts';
import { WORK_ID } from '../commands/parameters.ts';
import { PROMPT_KINDS, ROLE_FLAG } from '../commands/work/context.ts';
import { failure } from '../core/errors.ts';
import { workPrompt } from '../engine/operations/work/prompt.ts';
import { scoutPrompt } from '../features/scouts/operations/send-scout.ts';

export const prompt = command({
  name: 'work prompt',
  summary: 'Print what Assay would tell an agent now, for one that you start yourself',
  example: 'assay work prompt csv-newlines work',
  args: { id: WORK_ID, kind: arg.choice(PROMPT_KINDS, 'One of plan, work, review and scout') },
  flags: { role: ROLE_FLAG },
  run: ({ id, kind, role }) => {
    const misfit = failure('usage', 'A scout needs --role, and nothing else takes it.', 'Try `scout --role tests`.');
    const text = kind === 'scout' ? role && scoutPrompt(id, role) : !role && workPrompt(id, kind);
    return text ? Effect.map(text, (prompt) => ({ data: { id, kind, prompt }, text: prompt })) : misfit;
  },
});
