import { injectionRecord } from '../model/hook/injection.ts';
import type { Link, Observation } from '../model/hook/observation.ts';
import { textOf } from '../model/hook/payload.ts';
import { addContext, blockStop, type HookReply } from '../model/hook/replies.ts';
import { typedIn } from '../model/hook/typed.ts';
import { claimsSuccess } from '../model/turn/claims.ts';
import { feedbackIn } from '../model/turn/feedback.ts';
import { lapsesOf, openLapses, reminder, untold } from '../model/turn/lapses.ts';
import { turnOf } from '../model/turn/turn.ts';
import { startWorker } from './cli.ts';
import { noteHeard } from './session-events.ts';
import { type Spool, withSpool } from './spool.ts';
import type { Visit } from './visit.ts';

/** A worker costs a process, so short turns share one. */
const WORKER_AT = 40;

/** Text for the agent, with what it was drawn from. */
interface Injection {
  readonly text: string;
  readonly links: ReadonlyArray<Link>;
}

/** The port through which another feature answers a prompt. */
export interface PromptReader {
  readonly contextFor: (visit: Visit, typed: string) => Injection | null;
  /** Whether the worker should start at once, since the very next prompt needs what it makes of this one. */
  readonly isUrgent: (visit: Visit, typed: string) => boolean;
}

type Readers = ReadonlyArray<PromptReader>;

const isUrgent = (readers: Readers, visit: Visit, [first]: ReadonlyArray<Observation>): boolean =>
  first?.type === 'prompt_submitted' &&
  readers.some((reader) => reader.isUrgent(visit, typedIn(first.prompt.text ?? '')));

/** Where the hook is installed twice, the other one may have been quicker. */
function isSamePrompt({ payload }: Visit, hash: string, turn: ReadonlyArray<Observation>): boolean {
  const [first] = turn;
  const hasBegun = turn.some(({ type }) => type.startsWith('tool_') || type.startsWith('turn_'));
  const isSame = first?.type === 'prompt_submitted' && first.prompt.hash === hash && first.turn_id === payload.turnId;
  return isSame && payload.turnId !== null && !hasBegun;
}

/** Records the start of a turn, and gives the reminder of the one before, if it needs any. */
function openTurn(
  visit: Visit,
  { keep, record, lastTurn }: Spool,
  text: string,
  injections: ReadonlyArray<Injection>,
): string {
  const [prompt, earlier] = [keep.prompt(text), lastTurn().observations];
  if (isSamePrompt(visit, prompt.hash, earlier)) return '';
  const before = turnOf(earlier);
  record({ type: 'prompt_submitted', prompt, inspected: before.inspected });

  const sentiment = earlier[0]?.type === 'prompt_submitted' && feedbackIn(typedIn(text));
  if (sentiment) record({ type: 'feedback_given', sentiment });
  const violations = visit.settings.raise_at === 'never' ? [] : untold(before, openLapses(before));
  if (violations.length) record({ type: 'violations_raised', via: 'prompt', violations });
  for (const each of injections) record(injectionRecord(each.links, keep.preview(each.text)));
  return reminder(violations, 'prompt');
}

export function onPrompt(visit: Visit, readers: Readers): HookReply | null {
  const { payload, unattended } = visit;
  noteHeard(visit);
  if (payload.fromSubagent || unattended) return null;
  const text = textOf(payload.fields.prompt);
  const typed = typedIn(text);
  const injections = typed ? readers.flatMap(({ contextFor }) => contextFor(visit, typed) ?? []) : [];
  const reminded = withSpool(visit, (spool) => openTurn(visit, spool, text, injections));
  return addContext(payload.event, [reminded, ...injections.map((each) => each.text)]);
}

export function onStop(visit: Visit, readers: Readers): HookReply | null {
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
      const isDue = backlog + observations.length >= WORKER_AT || isUrgent(readers, visit, observations);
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
