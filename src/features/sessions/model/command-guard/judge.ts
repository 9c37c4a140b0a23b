import { gitCallOf } from '../../../../core/shell/git.ts';
import type { ProgramRun } from '../../../../core/shell/invocation.ts';
import { readLine } from '../../../../core/shell/invocations.ts';
import { readOptions } from '../../../../core/shell/options.ts';
import { matchesPattern, withoutRunner } from '../../../../core/shell/pattern.ts';
import type { ToolCall } from '../../../../core/shell/tool-call.ts';
import { type Write, writesIn, writesOf } from '../../../../core/shell/writes.ts';
import { databaseDenial } from './database.ts';
import { gitDenial } from './git-rules.ts';
import { type CallContext, type Denial, shown } from './rule.ts';
import { boundsJudge, lossDenials, type WriteJudge } from './write-rules.ts';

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
function* objections(call: ToolCall, context: CallContext): Generator<Denial | false> {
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
    if (invocation.uncertainty !== 'elsewhere') {
      const git = gitCallOf(invocation);
      yield git ? gitDenial(git, context) : approvalDenial(invocation);
      yield* losses(writesIn(invocation), git ? git.cwd : invocation.cwd, git !== null || invocation.program === 'mv');
    }
    yield databaseDenial(invocation);
    yield* settings.deny.filter((pattern) => matches(pattern) || matches(withoutRunner(pattern))).map(forbidden);
  }

  const bounds = writes.length ? context.bounds() : null;
  if (!bounds) return;
  const judgeWrite = boundsJudge(bounds, context);
  for (const write of writes) yield* judgeWrite(...write);
}

/** Why a tool call must not run, or `null` if it may. */
export function judgeCall(call: ToolCall, context: CallContext): Denial | null {
  const { enabled, off } = context.settings;
  if (!enabled) return null;
  for (const denial of objections(call, context)) if (denial && !off.includes(denial.rule)) return denial;
  return null;
}

const ASSAY = /^assay(-harness|\.cjs)?$/;
const OPTIONS = 'project-root= reason= to= update-command= add-command= yes unchanged dry-run h|help';

/** The commands by which a person accepts something, or changes what a work is held to. */
function approvalDenial({ program, words }: ProgramRun): Denial | false {
  if (!ASSAY.test(program)) return false;
  // npm takes out the `--` that ends its own options.
  const options = readOptions(
    words.filter((word) => word !== '--'),
    OPTIONS,
  );
  const command = options.operands.slice(0, 2).join(' ');
  const decides =
    /^(work approve|work amend|campaign approve|memory promote|skills promote|skills restore)$/.test(command) ||
    (/^skills (admit|seed)$/.test(command) && !options.has('dry-run')) ||
    (command === 'campaign init' && options.has('yes')) ||
    (command === 'campaign contract' && options.has('update-command', 'add-command')) ||
    (command === 'campaign transition' &&
      (options.has('unchanged') || options.values('to').some((state) => state === 'skipped' || state === 'backlog')));
  return (
    decides &&
    !options.has('help') && {
      rule: 'self_approval',
      reason: `This use of ${shown(`assay ${command}`)} records a person's decision, which an agent cannot make for them.`,
      instead: 'Tell the user what you need and why, and give them the command to run in their own terminal.',
    }
  );
}
