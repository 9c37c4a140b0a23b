import { fileURLToPath } from 'node:url';
import type { ToolCall } from '../../../core/shell/tool-call.ts';
import { writesOf } from '../../../core/shell/writes.ts';
import { denialText, judgeCall } from '../model/command-guard/judge.ts';
import type { CallRecord } from '../model/hook/observation.ts';
import { textOf } from '../model/hook/payload.ts';
import type { Keeper } from '../model/hook/privacy.ts';
import { denyTool, type HookReply } from '../model/hook/replies.ts';
import { type Execution, toolCallOf, toolResultOf } from '../model/hook/tools.ts';
import { actsOf } from '../model/turn/acts.ts';
import { boundsOf } from './bounds.ts';
import { attempt, realPath, statOf } from './disk.ts';
import { checksOf } from './project.ts';
import { findExecution } from './rollout.ts';
import { withSpool } from './spool.ts';
import { aside, type Visit } from './visit.ts';

function subjectOf({ place }: Visit, call: ToolCall): string | null {
  if (call.kind === 'shell') return call.command;
  if (call.kind !== 'patch') return call.kind === 'other' ? null : call.path;
  return writesOf(call, place)
    .map(({ path }) => path)
    .join('\n');
}

function callRecord(visit: Visit, keep: Keeper, call: ToolCall): CallRecord {
  const subject = subjectOf(visit, call);
  return {
    id: keep.label(textOf(visit.payload.fields.tool_use_id)) || null,
    tool: keep.label(call.tool),
    kind: call.kind,
    subject: subject === null ? null : keep.subject(subject),
  };
}

export function beforeTool(visit: Visit): HookReply | null {
  const { payload, place, settings, repository, unattended } = visit;
  const call = toolCallOf(payload);
  const denial = judgeCall(call, {
    place,
    settings: settings.guard,
    checkout: repository?.checkout ?? null,
    exists: (path) => statOf(path) !== null,
    // In Assay's own runs the guards judge paths, and there the agent may declare a change.
    bounds: () => (unattended ? null : aside(visit, () => boundsOf(visit))),
  });
  withSpool(visit, ({ keep, record }) => {
    const recorded = { call: callRecord(visit, keep, call) };
    record(denial ? { type: 'tool_denied', ...recorded, rule: denial.rule } : { type: 'tool_requested', ...recorded });
  });
  return denial && denyTool(denialText(denial));
}

function executionOf(visit: Visit, call: ToolCall): Execution | null {
  const { agent, transcript, fields } = visit.payload;
  const id = textOf(fields.tool_use_id);
  const isInRollout = agent === 'codex' && call.kind === 'shell' && transcript !== null && id !== '';
  return isInRollout ? aside(visit, () => findExecution(transcript, id)) : null;
}

export function afterTool(visit: Visit): null {
  const { payload, place, settings, repository } = visit;
  withSpool(visit, ({ keep, record }) => {
    const call = toolCallOf(payload);
    const execution = executionOf(visit, call);
    const result = toolResultOf(payload, call, execution);
    const ranIn = execution?.cwd && attempt(() => realPath(fileURLToPath(execution.cwd ?? '')));
    const acts = actsOf(call, result, {
      place: { ...place, cwd: ranIn || place.cwd },
      root: repository?.checkout ?? place.cwd,
      settings,
      checks: () => checksOf(visit),
    });
    record({
      type: 'tool_finished',
      call: callRecord(visit, keep, call),
      outcome: result.outcome,
      exit_code: result.exitCode,
      output: keep.preview(result.output),
      acts: acts.map(keep.act),
    });
  });
  return null;
}
