import { type Invocation, invocationsIn, type Place } from '../../../../core/shell/invocations.ts';
import { within } from '../../../../core/shell/paths.ts';
import { matchesPattern } from '../../../../core/shell/pattern.ts';
import type { ToolCall, ToolResult } from '../../../../core/shell/tool-call.ts';
import { writesIn, writesOf } from '../../../../core/shell/writes.ts';
import type { ObserverSettings } from '../../../../core/spec/observer.ts';
import type { Act } from '../hook/observation.ts';
import { changeOf } from './changes.ts';
import { type Check, judgesNothing } from './check-words.ts';
import { checkIn, isRewritingTask } from './checks.ts';
import { isAmong } from './launchers.ts';
import { looksAtFiles } from './looks.ts';
import { outcomesOf, type Step } from './outcomes.ts';
import type { CheckAct } from './turn.ts';

interface Surroundings {
  readonly place: Place;
  /** The checkout. Outside a repository, the session's folder stands in for it. */
  readonly root: string | null;
  readonly settings: ObserverSettings;
  /** The validation commands of the workflow and the active work. Asked at most once, and only if it matters. */
  readonly checks: () => ReadonlyArray<string>;
}

const INSPECTED: Act<string> = { kind: 'inspected' };
const UNNAMED_EDIT = { kind: 'changed', path: null, needs_inspection: true, needs_check: true } as const;

/** A record stays small, however many files one call touches. */
const MAX_CHANGES = 100;

/** Never the point of a validation command. */
const INCIDENTAL = 'cd pushd popd export set echo printf true : exit cat ls head tail tee sed rm mkdir';

const lineOf = ({ program, words }: Invocation): string => [program, ...words].join(' ');

const matchesAny = (invocation: Invocation, patterns: ReadonlyArray<string>): boolean =>
  patterns.some((pattern) => matchesPattern(invocation, pattern));

const mayJudge = ({ program }: Invocation): boolean => program !== '' && !isAmong(INCIDENTAL, program);

/** Knows the checks of the common ecosystems, and the project's own. */
function checkFinder({ place, settings, checks }: Surroundings): (invocation: Invocation) => Check | null {
  let declared: ReadonlyArray<string> | undefined;
  const isDeclared = (invocation: Invocation): boolean => {
    // In `npm ci && ./judge`, the last program is the one that judges.
    declared ??= checks().flatMap((line) => invocationsIn(line, place).filter(mayJudge).slice(-1).map(lineOf));
    return declared.some((line) => `${lineOf(invocation)} `.startsWith(`${line} `));
  };
  return (invocation) => {
    const { path, program, words, via } = invocation;
    // `pdm run test` gives way to `test`, which is known only as pdm's task.
    const known = checkIn([path, ...words]) ?? checkIn(via.at(-1) ?? []);
    if (known !== null || judgesNothing([program, ...words])) return known;
    const isOwn = matchesAny(invocation, settings.verify_commands) || (mayJudge(invocation) && isDeclared(invocation));
    return isOwn ? { name: lineOf(invocation) } : null;
  };
}

function shellActs(command: string, background: boolean, result: ToolResult, around: Surroundings): Act<string>[] {
  const { place, root, settings } = around;
  const checkOf = checkFinder(around);
  const steps = invocationsIn(command, place).map((invocation): Step => ({ invocation, check: checkOf(invocation) }));
  const { culprit, ofChecks } = outcomesOf(steps, result);
  const ran = culprit === undefined ? steps : steps.slice(0, steps.indexOf(culprit) + 1);

  return ran.flatMap((step, at) => {
    const { invocation, check } = step;
    // A linter that fails has still made its fixes, and a search that finds nothing has still looked.
    const searchedInVain = result.exitCode === 1 && /grep$|^(?:rg|ag|diff)$/.test(invocation.program);
    if (step === culprit && check === null && !searchedInVain) return [];

    const writes = writesIn(invocation);
    const acts = writes.flatMap((write) => changeOf(write, root ?? place.cwd));
    if (matchesAny(invocation, settings.edit_commands)) acts.push(UNNAMED_EDIT);
    if (isRewritingTask([invocation.program, ...invocation.words]))
      acts.push({ ...UNNAMED_EDIT, needs_inspection: false });

    const isFed = invocation.input !== null || ran[at - 1]?.invocation.status === 'piped';
    const looks = writes.length === 0 && looksAtFiles(invocation, isFed);
    if (looks || matchesAny(invocation, settings.inspect_commands)) acts.unshift(INSPECTED);

    const outcome = background ? undefined : ofChecks.get(step);
    if (check === null || outcome === undefined) return acts;
    const { name, ...reach } = check;
    // In another package, the same words are another check.
    const folder = root !== null && invocation.cwd !== null ? within(root, invocation.cwd) : null;
    const verified: CheckAct<string> = {
      kind: 'verified',
      command: folder ? `${name} (in ${folder})` : name,
      outcome,
      ...reach,
    };
    return [...acts, verified];
  });
}

/** Drops what adds nothing to the acts since the last check. */
function condensed(acts: ReadonlyArray<Act<string>>): Act<string>[] {
  const seen = new Set<string>();
  return acts.flatMap((act) => {
    if (act.kind === 'verified') seen.clear();
    const kept = act.kind === 'changed' && seen.size >= MAX_CHANGES ? { ...act, path: null } : act;
    const key = JSON.stringify(kept);
    if (seen.has(key)) return [];
    seen.add(key);
    return [kept];
  });
}

/** What a finished tool call meant for the workflow, in the order in which it happened. */
export function actsOf(call: ToolCall, result: ToolResult, around: Surroundings): Act<string>[] {
  if (call.kind === 'shell') return condensed(shellActs(call.command, call.background, result, around));
  if (result.outcome === 'failed') return [];
  if (call.kind === 'read') return [INSPECTED];
  const { place, root } = around;
  return condensed(writesOf(call, place).flatMap((write) => changeOf(write, root ?? place.cwd)));
}
