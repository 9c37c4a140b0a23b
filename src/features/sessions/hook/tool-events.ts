import { closeSync, openSync, readSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import type { ToolCall } from '../../../core/shell/tool-call.ts';
import { writesOf } from '../../../core/shell/writes.ts';
import { judgeCall } from '../model/command-guard/judge.ts';
import { denialText } from '../model/command-guard/rule.ts';
import type { CallRecord } from '../model/hook/observation.ts';
import {
  denyTool,
  type Execution,
  executionIn,
  type HookReply,
  textOf,
  toolCallOf,
  toolResultOf,
} from '../model/hook/payload.ts';
import type { PrivacyFilter } from '../model/hook/privacy.ts';
import { actsOf } from '../model/turn/acts.ts';
import { bestEffort, type HookCall } from './call.ts';
import { attempt, realPath, statOf } from './disk.ts';
import { boundsOf, checksOf } from './project.ts';
import { withSpool } from './spool.ts';

function subjectOf({ place }: HookCall, call: ToolCall): string | null {
  if (call.kind === 'shell') return call.command;
  if (call.kind !== 'patch') return call.kind === 'other' ? null : call.path;
  return writesOf(call, place)
    .map(({ path }) => path)
    .join('\n');
}

function callRecord(hook: HookCall, keep: PrivacyFilter, call: ToolCall): CallRecord {
  const subject = subjectOf(hook, call);
  return {
    id: keep.label(textOf(hook.payload.fields.tool_use_id)) || null,
    tool: keep.label(call.tool),
    kind: call.kind,
    subject: subject === null ? null : keep.subject(subject),
  };
}

export function beforeTool(hook: HookCall): HookReply | null {
  const { payload, place, settings, repository, unattended } = hook;
  const call = toolCallOf(payload);
  const denial = judgeCall(call, {
    place,
    settings: settings.guard,
    checkout: repository?.checkout ?? null,
    exists: (path) => statOf(path) !== null,
    // In Assay's own runs the guards judge paths, and there the agent may declare a change.
    bounds: () => (unattended ? null : bestEffort(hook, () => boundsOf(hook))),
  });
  withSpool(hook, ({ keep, record }) => {
    const recorded = { call: callRecord(hook, keep, call) };
    record(denial ? { type: 'tool_denied', ...recorded, rule: denial.rule } : { type: 'tool_requested', ...recorded });
  });
  return denial && denyTool(denialText(denial));
}

function executionOf(hook: HookCall, call: ToolCall): Execution | null {
  const { agent, transcript, fields } = hook.payload;
  const id = textOf(fields.tool_use_id);
  const isInRollout = agent === 'codex' && call.kind === 'shell' && transcript !== null && id !== '';
  return isInRollout ? bestEffort(hook, () => findExecution(transcript, id)) : null;
}

export function afterTool(hook: HookCall): null {
  const { payload, place, settings, repository } = hook;
  withSpool(hook, ({ keep, record }) => {
    const call = toolCallOf(payload);
    const execution = executionOf(hook, call);
    const result = toolResultOf(payload, call, execution);
    const ranIn = execution?.cwd && attempt(() => realPath(fileURLToPath(execution.cwd ?? '')));
    const acts = actsOf(call, result, {
      place: { ...place, cwd: ranIn || place.cwd },
      root: repository?.checkout ?? place.cwd,
      settings,
      checks: () => checksOf(hook),
    });
    record({
      type: 'tool_finished',
      call: callRecord(hook, keep, call),
      outcome: result.outcome,
      exit_code: result.exitCode,
      output: keep.preview(result.output),
      acts: acts.map(keep.act),
    });
  });
  return null;
}

/** The call has just ended, so its line is near the end. It holds the output, and may be long. */
const WINDOWS = [2 ** 16, 2 ** 20, 2 ** 23];

function tailOf(path: string, size: number, bytes: number): Buffer {
  const [file, tail] = [openSync(path, 'r'), Buffer.allocUnsafe(Math.min(size, bytes))];
  try {
    return tail.subarray(0, readSync(file, tail, 0, tail.length, size - tail.length));
  } finally {
    closeSync(file);
  }
}

function executionAmong(lines: Buffer, callId: string): Execution | null {
  const quoted = JSON.stringify(callId);
  for (let at = lines.lastIndexOf(quoted); at > 0; ) {
    const [start, end] = [lines.lastIndexOf('\n', at) + 1, lines.indexOf('\n', at)];
    const execution = executionIn(lines.toString('utf8', start, end < 0 ? undefined : end), callId);
    if (execution || !start) return execution;
    at = lines.lastIndexOf(quoted, start - 1);
  }
  return null;
}

/** `null` if the rollout does not say, as for a command that still runs or a session that keeps none. */
function findExecution(rollout: string, callId: string): Execution | null {
  const stat = statOf(rollout);
  if (!stat?.isFile()) return null;
  for (const bytes of WINDOWS) {
    const execution = executionAmong(tailOf(rollout, stat.size, bytes), callId);
    if (execution || bytes >= stat.size) return execution;
  }
  return null;
}
