import { redact } from '../../../../core/redact.ts';
import { validationsOf } from '../../../../core/spec/work-spec.ts';
import { clip, oneLine, plain, some } from '../../../../core/text.ts';
import { excerpt } from '../../../../core/validation/outcome.ts';
import type { WorkEvent } from '../../../../core/work/events.ts';
import type { ValidationResult } from '../../../../core/work/records.ts';
import type { Work } from '../../../../core/work/state.ts';
import { ofType, type Traced, wholePrompts } from '../../../sessions/model/trace/turns.ts';
import { phaseOf, turnOf } from '../../../sessions/model/turn/turn.ts';
import { turnOrigin } from '../collection.ts';
import { type LearningSource, optsOut, type SourceRole } from '../sources.ts';

const SOURCE_CHARS = 3000;
const MOST_OF_A_ROLE = 5;
const MOST_PATHS = 12;

/** An agent names its files, and a name with spaces or signs in it could be a sentence. */
const PLAIN_PATH = /^[\p{L}\p{N}_@./+-]{1,120}$/u;

/** A check that Assay saw fail, and then pass once these files had changed. */
export interface RepairedCheck {
  readonly command: string;
  readonly paths: ReadonlyArray<string>;
}

/** Something that went well in the end, as far as it may be shown to a model. All of it is redacted. */
export interface Episode {
  readonly origin: string;
  readonly project: string | null;
  /** Who did it. That decides whether the background worker may show it to the model. */
  readonly agent: string;
  /** In the user's words. */
  readonly title: string;
  readonly repairs: ReadonlyArray<RepairedCheck>;
  readonly sources: ReadonlyArray<LearningSource>;
}

type TextsByRole = Readonly<Record<SourceRole, ReadonlyArray<string>>>;

export const pathList = (paths: ReadonlyArray<string>, most = MOST_PATHS): string =>
  some(
    paths.filter((path) => PLAIN_PATH.test(path)),
    most,
  );

export const repairLine = ({ command, paths }: RepairedCheck): string =>
  `\`${command}\` failed, and passed after changes to ${pathList(paths) || 'the code'}.`;

/** Texts are redacted before they are cut, since half a secret is not recognised. */
export function episodeOf(facts: Omit<Episode, 'sources'>, told: TextsByRole, secrets: ReadonlyArray<string>): Episode {
  const safe = (text: string): string => redact(plain(text), secrets).trim();
  const repairs = facts.repairs.slice(0, MOST_OF_A_ROLE).map(({ command, paths }) => ({
    command: oneLine(safe(command), 300),
    paths: paths.filter((path) => PLAIN_PATH.test(path) && safe(path) === path),
  }));
  const texts: TextsByRole = { ...told, check: [[...repairs.map(repairLine), ...told.check].join('\n')] };
  const sources = (['user', 'check', 'assistant', 'tool'] as const).flatMap((role) =>
    [...new Set(texts[role].filter((text) => text.trim()))]
      .slice(0, MOST_OF_A_ROLE)
      .map((text) => ({ role, text: (role === 'tool' ? excerpt : clip)(safe(text), SOURCE_CHARS) })),
  );
  return {
    ...facts,
    title: oneLine(safe(facts.title), 120),
    repairs,
    sources: sources.map((source, at) => ({ id: `S${at + 1}`, ...source })),
  };
}

/** The same check, failed and then passed, with a change between the two. */
function repairsIn({ observations }: Traced): ReadonlyArray<RepairedCheck> {
  const changedSinceFailure = new Map<string, Array<string | undefined>>();
  const repairs = new Map<string, RepairedCheck>();
  for (const act of ofType(observations, 'tool_finished').flatMap(({ acts }) => acts)) {
    if (act.kind === 'changed') for (const paths of changedSinceFailure.values()) paths.push(act.path?.text);
    // Strict privacy keeps no command.
    if (act.kind !== 'verified' || !act.command.text) continue;
    const [command, changed] = [act.command.text, changedSinceFailure.get(act.command.text)];
    if (act.outcome === 'failed') changedSinceFailure.set(command, changed ?? []);
    if (act.outcome !== 'succeeded') continue;
    changedSinceFailure.delete(command);
    if (changed?.length) repairs.set(command, { command, paths: [...new Set(changed.flatMap((path) => path ?? []))] });
  }
  return [...repairs.values()];
}

/** `null` unless the turn ended with its checks passing after a repair. What the agent said of it counts for nothing. */
export function turnEpisode(turn: Traced, secrets: ReadonlyArray<string>): Episode | null {
  const { id, status, opening, observations } = turn;
  const prompts = wholePrompts(turn);
  const repairs = repairsIn(turn);
  if (status !== 'completed' || phaseOf(turnOf(observations)) !== 'verified') return null;
  // Outside a repository, a skill would be for all of the user's projects.
  if (!repairs.length || opening.project === null || !prompts.length || prompts.some(optsOut)) return null;

  const folder = `${opening.cwd.text}/`;
  const relative = (path: string): string => (path.startsWith(folder) ? path.slice(folder.length) : path);
  return episodeOf(
    {
      origin: turnOrigin(id),
      project: opening.project,
      agent: opening.agent,
      title: prompts[0] ?? '',
      repairs: repairs.map(({ command, paths }) => ({ command, paths: paths.map(relative) })),
    },
    {
      user: prompts,
      check: [],
      assistant: ofType(observations, 'turn_audited').flatMap(({ answer }) => answer.text ?? []),
      tool: ofType(observations, 'tool_finished').flatMap(({ outcome, output }) =>
        outcome === 'failed' ? (output.text ?? []) : [],
      ),
    },
    secrets,
  );
}

/** A check's first failure, and the trees between which it last went from failing to passing. */
interface Recovery {
  readonly command: string;
  readonly log: string;
  readonly from: string;
  readonly to: string;
}

/** Only runs of visible checks on the agent's own trees: one with held-out files in it has another purpose. */
export function recoveriesIn(work: Work, events: ReadonlyArray<WorkEvent>): ReadonlyArray<Recovery> {
  const results = events.flatMap(
    ({ type, data }): ReadonlyArray<ValidationResult> =>
      type === 'validation_recorded' && (data.purpose === 'candidate' || data.purpose === 'present') ? [data] : [],
  );
  return validationsOf(work.spec).flatMap(({ id, command }) => {
    const own = results.filter((result) => result.id === id);
    const first = own.find(({ status }) => status === 'failed');
    const at = own.findLastIndex(({ status }) => status === 'failed');
    const [failed, passed] = [own[at], own.slice(at + 1).find(({ status }) => status === 'passed')];
    // A pass on the very tree that failed was luck, and no repair.
    if (!first || !failed || !passed || passed.tree === failed.tree) return [];
    return [{ command, log: first.log, from: failed.tree, to: passed.tree }];
  });
}

export const operatorFindingsIn = (events: ReadonlyArray<WorkEvent>): ReadonlyArray<string> =>
  events.flatMap(({ type, data }) => (type === 'work_reopened' ? [[data.summary, ...data.findings].join('\n')] : []));

/** The latest first. */
export const agentWordsIn = (events: ReadonlyArray<WorkEvent>): ReadonlyArray<string> =>
  events.toReversed().flatMap(({ type, data }) => {
    if (type === 'pass_finished') return [data.summary];
    return type === 'review_recorded'
      ? [[data.summary, ...data.blockers.map(({ message }) => message)].join('\n')]
      : [];
  });

/** A check, a reviewer or the operator sent it back. */
export const wasRepaired = (work: Work, events: ReadonlyArray<WorkEvent>): boolean =>
  recoveriesIn(work, events).length > 0 ||
  events.some(
    ({ type, data }) => type === 'work_reopened' || (type === 'review_recorded' && data.result === 'FIX_REQUIRED'),
  );

export const passedChecksOf = (work: Work): ReadonlyArray<string> =>
  validationsOf(work.spec)
    .filter(({ id }) =>
      work.results.some((each) => each.id === id && each.purpose === 'candidate' && each.status === 'passed'),
    )
    .map(({ command }) => command);

/** `codex` only if no other agent had a pass. */
export function executorOf(events: ReadonlyArray<WorkEvent>): string {
  const agents = events.flatMap(({ type, data }) => (type === 'pass_started' ? [data.agent] : []));
  return agents.find((agent) => agent !== 'codex') ?? agents[0] ?? 'hand';
}
