import { ofType, type Traced, wholePrompts } from '../../../sessions/model/trace/turns.ts';
import { phaseOf, turnOf } from '../../../sessions/model/turn/turn.ts';
import { turnOrigin } from '../knowledge/origins.ts';
import { optsOut } from '../memory/opt-out.ts';
import { type Episode, episodeOf, type Repair } from './episode.ts';

/** The same check, failed and then passed, with a change between the two. */
function repairsIn({ observations }: Traced): ReadonlyArray<Repair> {
  const changedSinceFailure = new Map<string, Array<string | undefined>>();
  const repairs = new Map<string, Repair>();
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
