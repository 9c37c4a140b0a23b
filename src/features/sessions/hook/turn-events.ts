import { join } from 'node:path';
import { injectionRecord, type Link, type Observation } from '../model/hook/observation.ts';
import { addContext, blockStop, type HookReply, textOf } from '../model/hook/payload.ts';
import { type LastFired, lastFiredFile, TOKENS, type TokenGrant } from '../model/hook/places.ts';
import { claimsSuccess, feedbackIn, typedIn } from '../model/turn/prose.ts';
import { notYetRaised, openViolations, reminder, turnOf, violationsIn } from '../model/turn/turn.ts';
import { bestEffort, type HookCall } from './call.ts';
import { writeJson } from './disk.ts';
import { keyedHash } from './hash.ts';
import { askContext, type StartContext, startWorker, workflowRules } from './project.ts';
import type { HookRepository } from './repository.ts';
import { type Spool, withSpool } from './spool.ts';

/** Both agents skip hooks in silence. This is how `assay doctor` knows that they do not. */
function noteFired(hook: HookCall): void {
  const { home, payload, via, repository, unattended } = hook;
  if (unattended) return;
  const fired: LastFired = { at: new Date().toISOString(), event: payload.event };
  bestEffort(hook, () => writeJson(join(home, lastFiredFile(payload.agent, via, repository?.key ?? null)), fired));
}

/** The MCP server of a plugin may start in another folder, and takes no path from a model. */
function grantToken({ home }: HookCall, { root }: HookRepository): string {
  const token = keyedHash(home)(`project token\n${root}`);
  const grant: TokenGrant = { root, at: new Date().toISOString() };
  writeJson(join(home, TOKENS, `${token}.json`), grant);
  return `For this project, give Assay's MCP tools the project_token ${token}.`;
}

function contextFor(hook: HookCall, repository: HookRepository): StartContext | null {
  const context = repository.usesAssay ? askContext(hook, repository.root) : null;
  if (context) workflowRules(hook, repository, context.rules);
  return context?.text ? context : null;
}

/** Also after compaction, which has taken the context away. */
export function onSessionStart(hook: HookCall): HookReply | null {
  const { payload, repository, via, unattended } = hook;
  if (unattended) return null;
  noteFired(hook);
  const context = repository && contextFor(hook, repository);
  const token = repository && (context || via === 'plugin') && bestEffort(hook, () => grantToken(hook, repository));
  withSpool(hook, ({ keep, record }) => {
    const [source, model] = [textOf(payload.fields.source), textOf(payload.fields.model)];
    record({ type: 'session_started', source: keep.label(source), model: keep.label(model) || null });
    if (!context) return;
    record({
      type: 'context_injected',
      purpose: 'handover',
      context: keep.preview(context.text),
      links: context.links,
    });
  });
  return addContext(payload.event, [context?.text, token]);
}

/** A script that ran the agent may be about to remove its folders, and must not find a worker writing in them. */
const GRACE_SECONDS = 5;

export function onSessionEnd(hook: HookCall): null {
  withSpool(hook, ({ keep, record }) => {
    record({ type: 'session_ended', reason: keep.label(textOf(hook.payload.fields.reason)) });
    startWorker(hook, GRACE_SECONDS);
  });
  return null;
}

/** A worker costs a process, so short turns share one. */
const WORKER_AT = 40;

/** Text for the agent, with what it was drawn from. */
interface Injection {
  readonly text: string;
  readonly links: ReadonlyArray<Link>;
}

/** The port through which another feature answers a prompt. */
export interface PromptReader {
  readonly contextFor: (hook: HookCall, typed: string) => Injection | null;
  /** Whether the worker should start at once, since the very next prompt needs what it makes of this one. */
  readonly isUrgent: (hook: HookCall, typed: string) => boolean;
}

type Readers = ReadonlyArray<PromptReader>;

const isUrgent = (readers: Readers, hook: HookCall, [first]: ReadonlyArray<Observation>): boolean =>
  first?.type === 'prompt_submitted' &&
  readers.some((reader) => reader.isUrgent(hook, typedIn(first.prompt.text ?? '')));

/** Where the hook is installed twice, the other one may have been quicker. */
function isSamePrompt({ payload }: HookCall, hash: string, turn: ReadonlyArray<Observation>): boolean {
  const [first] = turn;
  const hasBegun = turn.some(({ type }) => type.startsWith('tool_') || type.startsWith('turn_'));
  const isSame = first?.type === 'prompt_submitted' && first.prompt.hash === hash && first.turn_id === payload.turnId;
  return isSame && payload.turnId !== null && !hasBegun;
}

/** Records the start of a turn, and gives the reminder of the one before, if it needs any. */
function openTurn(
  hook: HookCall,
  { keep, record, lastTurn }: Spool,
  text: string,
  injections: ReadonlyArray<Injection>,
): string {
  const [prompt, earlier] = [keep.prompt(text), lastTurn().observations];
  if (isSamePrompt(hook, prompt.hash, earlier)) return '';
  const before = turnOf(earlier);
  record({ type: 'prompt_submitted', prompt, inspected: before.inspected });

  const sentiment = earlier[0]?.type === 'prompt_submitted' && feedbackIn(typedIn(text));
  if (sentiment) record({ type: 'feedback_given', sentiment });
  const violations = hook.settings.raise_at === 'never' ? [] : notYetRaised(before, openViolations(before));
  if (violations.length) record({ type: 'violations_raised', via: 'prompt', violations });
  for (const each of injections) record(injectionRecord(each.links, keep.preview(each.text)));
  return reminder(violations, 'prompt');
}

export function onPrompt(hook: HookCall, readers: Readers): HookReply | null {
  const { payload, unattended } = hook;
  noteFired(hook);
  if (payload.fromSubagent || unattended) return null;
  const text = textOf(payload.fields.prompt);
  const typed = typedIn(text);
  const injections = typed ? readers.flatMap(({ contextFor }) => contextFor(hook, typed) ?? []) : [];
  const reminded = withSpool(hook, (spool) => openTurn(hook, spool, text, injections));
  return addContext(payload.event, [reminded, ...injections.map((each) => each.text)]);
}

export function onStop(hook: HookCall, readers: Readers): HookReply | null {
  const { payload, settings } = hook;
  return withSpool(hook, ({ keep, record, lastTurn }) => {
    const answer = textOf(payload.fields.last_assistant_message);
    const { observations, backlog } = lastTurn();
    const [turn, claims_success] = [turnOf(observations), claimsSuccess(answer)];
    const found = violationsIn(turn, claims_success);
    record({ type: 'turn_audited', answer: keep.preview(answer), claims_success, violations: found });

    // A turn is held up once at most. What is found later waits for the next prompt.
    const mayBlock = settings.raise_at === 'stop' && payload.fields.stop_hook_active !== true && !turn.raised.length;
    if (!mayBlock || !found.length) {
      const isDue = backlog + observations.length >= WORKER_AT || isUrgent(readers, hook, observations);
      if (isDue) startWorker(hook);
      return null;
    }
    record({ type: 'violations_raised', via: 'stop', violations: found });
    return blockStop(reminder(found, 'stop'));
  });
}

/** Claude Code's `StopFailure`, and Codex's `Interrupt`. */
export function onTurnFailed(hook: HookCall): null {
  const reason = textOf(hook.payload.fields.error) || 'interrupted';
  withSpool(hook, ({ keep, record }) => record({ type: 'turn_failed', reason: keep.label(reason) }));
  return null;
}
