import { gitCallOf } from '../../../../core/shell/git.ts';
import { readLine } from '../../../../core/shell/invocations.ts';
import { matchesPattern, withoutRunner } from '../../../../core/shell/pattern.ts';
import type { ToolCall } from '../../../../core/shell/tool-call.ts';
import { type Write, writesIn, writesOf } from '../../../../core/shell/writes.ts';
import { approvalDenial } from './approval.ts';
import type { GuardContext } from './bounds.ts';
import { databaseDenial } from './database.ts';
import { type Denial, shown } from './denial.ts';
import { gitDenial } from './git-rules.ts';
import { lossDenials } from './removal.ts';
import { territoryJudge, type WriteJudge } from './territory.ts';

export { GUARD_RULES, type GuardRule } from '../../../../core/spec/observer.ts';
export type { Bounds, GuardContext } from './bounds.ts';
export { type Denial, denialText } from './denial.ts';

const TOO_LARGE: Denial = {
  rule: 'too_large',
  reason: 'The command is too long, or too deeply nested, for the guard to read.',
  instead: 'Split it into smaller commands.',
};

const forbidden = (pattern: string): Denial => ({
  rule: 'deny',
  reason: `The guard's settings forbid ${shown(pattern)}.`,
  instead: 'Go on without it, and tell the user what it was for.',
});

/** What each rule has against a call, the gravest first. It is lazy, so that a denied call reads no files. */
function* objections(call: ToolCall, context: GuardContext): Generator<Denial | false> {
  const { settings, checkout } = context;
  const place = { ...context.place, checkout };
  const writes: Array<Parameters<WriteJudge>> = [];
  function* losses(made: ReadonlyArray<Write>, cwd: string | null, moves = false): Generator<Denial | false> {
    for (const write of made) {
      writes.push([write, cwd]);
      yield* lossDenials(write, moves, context);
    }
  }

  const line = call.kind === 'shell' ? readLine(call.command, place) : null;
  if (!line) yield* losses(writesOf(call, place), place.cwd);
  else if (!line.whole) yield TOO_LARGE;
  for (const invocation of line?.invocations ?? []) {
    const matches = (pattern: string): boolean => matchesPattern(invocation, pattern);
    if (settings.allow.some(matches)) continue;
    // Paths and checkouts on another machine are not those that the guard knows.
    if (invocation.doubt !== 'elsewhere') {
      const git = gitCallOf(invocation);
      yield git ? gitDenial(git, context) : approvalDenial(invocation);
      yield* losses(writesIn(invocation), git ? git.cwd : invocation.cwd, git !== null || invocation.program === 'mv');
    }
    yield databaseDenial(invocation);
    yield* settings.deny.filter((pattern) => matches(pattern) || matches(withoutRunner(pattern))).map(forbidden);
  }

  const bounds = writes.length ? context.bounds() : null;
  if (!bounds) return;
  const judgeWrite = territoryJudge(bounds, context);
  for (const write of writes) yield* judgeWrite(...write);
}

/** Why a tool call must not run, or `null` if it may. */
export function judgeCall(call: ToolCall, context: GuardContext): Denial | null {
  const { enabled, off } = context.settings;
  if (!enabled) return null;
  for (const denial of objections(call, context)) if (denial && !off.includes(denial.rule)) return denial;
  return null;
}
