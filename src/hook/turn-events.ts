import type { Observation } from '../core/hook/observation.ts';
import { textOf } from '../core/hook/payload.ts';
import { addContext, blockStop, type HookReply } from '../core/hook/replies.ts';
import { lapsesOf, openLapses, reminder, untold } from '../core/turn/lapses.ts';
import { claimsSuccess, feedbackIn } from '../core/turn/prose.ts';
import { turnOf } from '../core/turn/turn.ts';
import { drainInBackground } from './cli.ts';
import { noteHeard } from './session-events.ts';
import { withSpool } from './spool.ts';
import type { Visit } from './visit.ts';

/** Each observation in the spool takes a block of the disk, and slows every reader of traces. */
const DRAIN_AT = 200;

/** Where the hook is installed twice, the other one may have been quicker. */
const isSamePrompt = ({ payload }: Visit, hash: string, earlier?: Observation): boolean =>
  earlier?.type === 'prompt_submitted' &&
  earlier.prompt.hash === hash &&
  payload.turnId !== null &&
  earlier.turn_id === payload.turnId;

export function onPrompt(visit: Visit): HookReply | null {
  const { payload, settings } = visit;
  noteHeard(visit);
  if (payload.fromSubagent) return null;
  return withSpool(visit, ({ keep, record, lastTurn }) => {
    const text = textOf(payload.fields.prompt);
    const [prompt, earlier] = [keep.prompt(text), lastTurn().observations];
    if (isSamePrompt(visit, prompt.hash, earlier.at(-1))) return null;
    const before = turnOf(earlier);
    record({ type: 'prompt_submitted', prompt, inspected: before.inspected });

    const sentiment = earlier[0]?.type === 'prompt_submitted' && feedbackIn(text);
    if (sentiment) record({ type: 'feedback_given', sentiment });
    const violations = settings.raise_at === 'never' ? [] : untold(before, openLapses(before));
    if (!violations.length) return null;
    record({ type: 'violations_raised', via: 'prompt', violations });
    return addContext(payload.event, [reminder(violations, 'prompt')]);
  });
}

export function onStop(visit: Visit): HookReply | null {
  const { payload, settings } = visit;
  return withSpool(visit, ({ keep, record, lastTurn }) => {
    const answer = textOf(payload.fields.last_assistant_message);
    const { observations, backlog } = lastTurn();
    const [turn, claims_success] = [turnOf(observations), claimsSuccess(answer)];
    const found = lapsesOf(turn, claims_success);
    record({ type: 'turn_audited', answer: keep.preview(answer), claims_success, violations: found });
    if (backlog >= DRAIN_AT) drainInBackground(visit);

    // A turn is held up once at most. What is found later waits for the next prompt.
    const mayBlock = settings.raise_at === 'stop' && payload.fields.stop_hook_active !== true && !turn.raised.length;
    if (!mayBlock || !found.length) return null;
    record({ type: 'violations_raised', via: 'stop', violations: found });
    return blockStop(reminder(found, 'stop'));
  });
}

/** Claude Code's `StopFailure`, and Codex's `Interrupt`. */
export function onTurnFailed(visit: Visit): null {
  const reason = textOf(visit.payload.fields.error) || 'interrupted';
  withSpool(visit, ({ keep, record }) => record({ type: 'turn_failed', reason: keep.label(reason) }));
  return null;
}
