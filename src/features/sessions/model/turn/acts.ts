import { gitCallOf } from '../../../../core/shell/git.ts';
import type { Invocation, ShellPlace } from '../../../../core/shell/invocation.ts';
import { invocationsIn } from '../../../../core/shell/invocations.ts';
import { isAmong, readOptions } from '../../../../core/shell/options.ts';
import { isKnown, within } from '../../../../core/shell/paths.ts';
import { matchesPattern } from '../../../../core/shell/pattern.ts';
import type { ToolCall, ToolResult } from '../../../../core/shell/tool-call.ts';
import { type Write, writesIn, writesOf } from '../../../../core/shell/writes.ts';
import type { ObserverSettings } from '../../../../core/spec/observer.ts';
import type { ToolEffect } from '../hook/observation.ts';
import { type CheckCommand, checkIn, isRewritingTask, judgesNothing } from './checks.ts';
import { type LineStep, outcomesOf } from './outcomes.ts';
import type { CheckAct } from './turn.ts';

interface Surroundings {
  readonly place: ShellPlace;
  /** The checkout. Outside a repository, the session's folder stands in for it. */
  readonly root: string | null;
  readonly settings: ObserverSettings;
  /** The validation commands of the workflow and the active work. Asked at most once, and only if it matters. */
  readonly checks: () => ReadonlyArray<string>;
}

const INSPECTED: ToolEffect<string> = { kind: 'inspected' };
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
function checkFinder({ place, settings, checks }: Surroundings): (invocation: Invocation) => CheckCommand | null {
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

function shellActs(
  command: string,
  background: boolean,
  result: ToolResult,
  around: Surroundings,
): ToolEffect<string>[] {
  const { place, root, settings } = around;
  const checkOf = checkFinder(around);
  const steps = invocationsIn(command, place).map(
    (invocation): LineStep => ({ invocation, check: checkOf(invocation) }),
  );
  const { failedStep, ofChecks } = outcomesOf(steps, result);
  const ran = failedStep === undefined ? steps : steps.slice(0, steps.indexOf(failedStep) + 1);

  return ran.flatMap((step, at) => {
    const { invocation, check } = step;
    // A linter that fails has still made its fixes, and a search that finds nothing has still looked.
    const searchedInVain = result.exitCode === 1 && /grep$|^(?:rg|ag|diff)$/.test(invocation.program);
    if (step === failedStep && check === null && !searchedInVain) return [];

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
function condensed(acts: ReadonlyArray<ToolEffect<string>>): ToolEffect<string>[] {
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
export function actsOf(call: ToolCall, result: ToolResult, around: Surroundings): ToolEffect<string>[] {
  if (call.kind === 'shell') return condensed(shellActs(call.command, call.background, result, around));
  if (result.outcome === 'failed') return [];
  if (call.kind === 'read') return [INSPECTED];
  const { place, root } = around;
  return condensed(writesOf(call, place).flatMap((write) => changeOf(write, root ?? place.cwd)));
}

const PROSE =
  /\.(?:md|markdown|rst|adoc|txt)$|(?:^|\/)(?:README|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CHANGELOG|CHANGES|CODEOWNERS|TODO|\.gitignore|\.gitkeep)$/i;

/** Text that a build or a test reads. */
const READ_BY_CODE =
  /(?:^|\/)(?:CMakeLists|[\w-]*(?:requirements|constraints)[\w.-]*)\.txt$|(?:^|\/)(?:fixtures|testdata|golden|__snapshots__|requirements)\//;

const LEFTOVER =
  /\.(?:log|out|tmp|bak|orig|rej|pid|pyc|patch|diff|tsbuildinfo)$|(?:^|\/)(?:\.git|node_modules|__pycache__|\.?venv|\.\w*cache|\.next|\.tox|\.coverage|\.DS_Store)(?:\/|$)/;

/** These names are also given to source folders, so an edit there counts, and so does anything under `src`. */
const BUILD_OUTPUT = /^(?!(?:.*\/)?(?:src|lib)\/)(?:.*\/)?(?:dist|build|out|target|coverage|tmp|logs)(?:\/|$)/;

/** What a write means for the workflow: nothing, if it is outside `root` or is a log or a build's output. */
function changeOf({ path, named, kind, mechanical }: Write, root: string | null): ToolEffect<string>[] {
  const inside = path === null || root === null ? path : within(root, path);
  if (path !== null && inside === null) return [];
  const name = inside ?? named;
  if (LEFTOVER.test(name) || (kind !== 'edit' && BUILD_OUTPUT.test(name))) return [];
  // `> "$log"` and `rm "$(mktemp)"` are scratch files, far more often than not.
  if (!isKnown(name) && kind !== 'edit' && !/\.\w+$/.test(name)) return [];
  return [
    {
      kind: 'changed',
      path: inside === '' ? '.' : inside,
      // A file that is written whole may be new.
      needs_inspection: !mechanical && (kind === 'edit' || kind === 'remove'),
      needs_check: !PROSE.test(name) || READ_BY_CODE.test(name),
    },
  ];
}

const BROWSERS = 'ls eza exa tree find fd fdfind ast-grep';
const VIEWERS = 'cat bat batcat head tail less more nl tac view diff xxd od';
/** Their first operand is a pattern or a script. */
const FILTERS = 'grep egrep fgrep sed gsed awk gawk jq yq';
const SEARCHERS = 'rg ag ack';
const GIT_VIEWS = 'status diff show log grep blame ls-files ls-tree cat-file';

function operandsOf({ program, words }: Invocation): number {
  if (isAmong(VIEWERS, program))
    return readOptions(words, isAmong('head tail', program) ? 'n= c=' : '').operands.length;
  const options = readOptions(words, 'e|f|script= r|R|recursive A= B= C= m=');
  if (program.endsWith('grep') && options.has('recursive')) return 1;
  return options.operands.length - (options.has('script') ? 0 : 1);
}

/** Whether it shows the agent files. `isFed`: a pipe leads into it, so `npm test | tail` reads none. */
function looksAtFiles(invocation: Invocation, isFed: boolean): boolean {
  const { program, words } = invocation;
  if (words.includes('--help') || words.includes('--version')) return false;
  if (isAmong(BROWSERS, program) || (isAmong(SEARCHERS, program) && !isFed)) return true;
  if (isAmong(`${VIEWERS} ${FILTERS} ${SEARCHERS}`, program)) return operandsOf(invocation) > 0;
  return isAmong(GIT_VIEWS, gitCallOf(invocation)?.subcommand);
}
