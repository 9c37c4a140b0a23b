import { invocationsIn } from '../../../core/shell/invocations.ts';
import { shellWord } from '../../../core/shell/quote.ts';
import { DEFAULT_OBSERVER } from '../../../core/spec/observer.ts';
import { validationsOf } from '../../../core/spec/work-spec.ts';
import { joinPath } from '../../../core/tree.ts';
import { resultsOf, type Work } from '../../../core/work/state.ts';
import type { ObservationOf } from '../../sessions/model/hook/observation.ts';
import { ofType, type Traced } from '../../sessions/model/trace/turns.ts';
import { actsOf } from '../../sessions/model/turn/acts.ts';
import type { CheckAct } from '../../sessions/model/turn/turn.ts';

/** How a turn or a work left a check. */
export interface CheckRun {
  /** A shell line that runs it from the top of the repository. */
  readonly command: string;
  readonly general: boolean;
  readonly outcome: 'passed' | 'failed';
}

const PLACE = { cwd: '/top', home: null };

/** It only trims what the agent reads. */
const TRIMMING = /(?: 2>&1)?(?: ?\| ?(?:tail|head)(?: -n)?(?: -?\d+)?)?$/;

/** Such a line may mean something else in another shell or worktree. */
const UNPORTABLE = /[$`]|(?:^|[\s='"])[/~]/;

const fromTop = (folder: string, line: string): string => (folder ? `cd ${shellWord(folder)} && ${line}` : line);

/** The check that a line is, if it is that and nothing more. Any program will do: the hook has judged that. */
function soleCheck(command: string): CheckAct<string> | null {
  const invocations = invocationsIn(command, PLACE);
  if (invocations.length !== 1 || invocations[0]?.outputs.length || UNPORTABLE.test(command)) return null;
  const [act, ...more] = actsOf(
    { tool: 'Bash', kind: 'shell', command, background: false },
    { outcome: 'succeeded', exitCode: 0, output: '' },
    { place: PLACE, root: PLACE.cwd, settings: DEFAULT_OBSERVER, checks: () => [command] },
  ).filter(({ kind }) => kind !== 'inspected');
  return act?.kind === 'verified' && more.length === 0 ? act : null;
}

/** An act names a check without its launcher, quotes and variables, so the line is taken from the call as typed. */
function lineOf(act: CheckAct, { call: { subject }, acts, cwd }: ObservationOf<'tool_finished'>): string | null {
  if (subject?.text === undefined || subject.text.length !== subject.chars) return null;
  const [, name, folder = ''] = /^(.*?)(?: \(in (.+)\))?$/s.exec(act.command.text ?? '') ?? [];
  const isCheck = (found?: string): boolean =>
    found !== undefined && acts.some((each) => each.kind === 'verified' && each.command.text?.startsWith(found));
  for (const piece of subject.text.trim().split(/ *&& */)) {
    const line = piece.replace(TRIMMING, '');
    const target = /^cd (["']?)([^"';|]+)\1$/.exec(line)?.[2];
    const check = soleCheck(line)?.command;
    if (check === name) return fromTop(folder, line);
    // An act has no folder at the top, but none outside the repository either.
    if (target !== undefined && !folder && target !== cwd.text) return null;
    // A check may have passed only thanks to what came before it, such as `source venv/bin/activate`.
    if (target === undefined && !isCheck(check) && act.outcome === 'succeeded') return null;
  }
  return null;
}

/** The last known outcome of each check that followed a change. A failure that was then fixed counts for nothing. */
export function runsInTurn({ observations, status }: Traced): CheckRun[] {
  const runs = new Map<string, CheckRun>();
  let hasChanged = false;
  for (const seen of ofType(observations, 'tool_finished')) {
    for (const act of seen.acts) {
      hasChanged ||= act.kind === 'changed' && act.needs_check;
      if (act.kind !== 'verified' || act.outcome === 'unknown' || !hasChanged) continue;
      const [command, outcome] = [lineOf(act, seen), act.outcome === 'succeeded' ? 'passed' : 'failed'] as const;
      if (command) runs.set(command, { command, general: act.reach?.whole ?? true, outcome });
    }
  }
  // A turn that was cut short had no chance to fix a failure.
  return [...runs.values()].filter(({ outcome }) => outcome === 'passed' || status === 'completed');
}

/** The open validations that passed, at the first try, on what was merged. */
export function runsInWork(work: Work): CheckRun[] {
  if (!work.merged) return [];
  const results = resultsOf(work, 'candidate', work.candidate?.tree);
  return validationsOf(work.spec).flatMap((validation): CheckRun[] => {
    const { id, command, cwd, shell } = validation;
    if (!results.some((result) => result.id === id && result.status === 'passed' && !result.flaky)) return [];
    if (!shell && /[^\w ./@:+,=-]/.test(command)) return [];
    const general = work.spec.workflow.validations.includes(validation) || soleCheck(command)?.reach?.whole === true;
    return [{ command: fromTop(joinPath(work.spec.directory, cwd), command), general, outcome: 'passed' }];
  });
}
