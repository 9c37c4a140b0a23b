import { runtimeSkillFor } from '../features/learning/hook/recall.ts';
import { candidatesByRule } from '../features/learning/model/memory/rules.ts';
import { injectionRecord, type RuntimeSkill } from '../features/learning/model/runtime-skill/skill.ts';
import type { Observation } from '../features/sessions/model/hook/observation.ts';
import { textOf } from '../features/sessions/model/hook/payload.ts';
import { addContext, blockStop, type HookReply } from '../features/sessions/model/hook/replies.ts';
import { typedIn } from '../features/sessions/model/hook/typed.ts';
import { claimsSuccess } from '../features/sessions/model/turn/claims.ts';
import { feedbackIn } from '../features/sessions/model/turn/feedback.ts';
import { lapsesOf, openLapses, reminder, untold } from '../features/sessions/model/turn/lapses.ts';
import { turnOf } from '../features/sessions/model/turn/turn.ts';
import { startWorker } from './cli.ts';
import { noteHeard } from './session-events.ts';
import { type Spool, withSpool } from './spool.ts';
import type { Visit } from './visit.ts';

/** A worker costs a process, so short turns share one. */
const WORKER_AT = 40;

/** What the user asks to be remembered should be there for the very next prompt. */
const asksToRemember = ([first]: ReadonlyArray<Observation>): boolean =>
  first?.type === 'prompt_submitted' &&
  candidatesByRule([{ id: '', role: 'user', text: typedIn(first.prompt.text ?? '') }]).length > 0;

/** Where the hook is installed twice, the other one may have been quicker. */
function isSamePrompt({ payload }: Visit, hash: string, turn: ReadonlyArray<Observation>): boolean {
  const [first] = turn;
  const hasBegun = turn.some(({ type }) => type.startsWith('tool_') || type.startsWith('turn_'));
  const isSame = first?.type === 'prompt_submitted' && first.prompt.hash === hash && first.turn_id === payload.turnId;
  return isSame && payload.turnId !== null && !hasBegun;
}

/** Records the start of a turn, and gives the reminder of the one before, if it needs any. */
function openTurn(visit: Visit, { keep, record, lastTurn }: Spool, text: string, skill: RuntimeSkill | null): string {
  const [prompt, earlier] = [keep.prompt(text), lastTurn().observations];
  if (isSamePrompt(visit, prompt.hash, earlier)) return '';
  const before = turnOf(earlier);
  record({ type: 'prompt_submitted', prompt, inspected: before.inspected });

  const sentiment = earlier[0]?.type === 'prompt_submitted' && feedbackIn(typedIn(text));
  if (sentiment) record({ type: 'feedback_given', sentiment });
  const violations = visit.settings.raise_at === 'never' ? [] : untold(before, openLapses(before));
  if (violations.length) record({ type: 'violations_raised', via: 'prompt', violations });
  if (skill) record(injectionRecord(skill.links, keep.preview(skill.text)));
  return reminder(violations, 'prompt');
}

export function onPrompt(visit: Visit): HookReply | null {
  const { payload, unattended } = visit;
  noteHeard(visit);
  if (payload.fromSubagent || unattended) return null;
  const text = textOf(payload.fields.prompt);
  const typed = typedIn(text);
  const skill = typed ? runtimeSkillFor(visit, typed) : null;
  const reminded = withSpool(visit, (spool) => openTurn(visit, spool, text, skill));
  return addContext(payload.event, [reminded, skill?.text]);
}

export function onStop(visit: Visit): HookReply | null {
  const { payload, settings } = visit;
  return withSpool(visit, ({ keep, record, lastTurn }) => {
    const answer = textOf(payload.fields.last_assistant_message);
    const { observations, backlog } = lastTurn();
    const [turn, claims_success] = [turnOf(observations), claimsSuccess(answer)];
    const found = lapsesOf(turn, claims_success);
    record({ type: 'turn_audited', answer: keep.preview(answer), claims_success, violations: found });

    // A turn is held up once at most. What is found later waits for the next prompt.
    const mayBlock = settings.raise_at === 'stop' && payload.fields.stop_hook_active !== true && !turn.raised.length;
    if (!mayBlock || !found.length) {
      const isDue = backlog + observations.length >= WORKER_AT || (visit.remembers && asksToRemember(observations));
      if (isDue) startWorker(visit);
      return null;
    }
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
