import * as Arr from 'effect/Array';
import { digest } from '../../../../core/sha256.ts';
import type { Observation, ObservationOf } from '../hook/observation.ts';
import { KEPT_CHARS } from '../hook/privacy.ts';
import { typedIn } from '../turn/prose.ts';
import { lastTurnIn } from '../turn/turn.ts';

export const DAY_MS = 24 * 60 * 60 * 1000;

/** An agent that is killed fires no hook, so only silence tells that a session is over. */
export const STALE_MS = DAY_MS;

export const TRACE_STATUSES = ['open', 'completed', 'interrupted', 'failed', 'stale'] as const;
export type TraceStatus = (typeof TRACE_STATUSES)[number];

/** The observations of one turn. Every view of a trace is folded from this. */
export interface Traced {
  readonly id: string;
  readonly status: TraceStatus;
  /** The turn's own first observation. The start of the session may come before it. */
  readonly opening: Observation;
  /** The last one that moved the turn on. */
  readonly latest: Observation;
  readonly observations: ReadonlyArray<Observation>;
  /** Its neighbours in the session. */
  readonly previous: Traced | null;
  readonly next: Traced | null;
}

type Growing = { -readonly [Key in keyof Traced]: Traced[Key] } & { readonly observations: Observation[] };

const ID_CHARS = 12;

export const ofType = <Type extends Observation['type']>(
  observations: ReadonlyArray<Observation>,
  type: Type,
): ObservationOf<Type>[] => observations.filter((each): each is ObservationOf<Type> => each.type === type);

const isSilent = ({ at }: Observation, nowMs: number): boolean => nowMs - Date.parse(at) > STALE_MS;

/** The status that an observation leaves its turn in. `null` if it only accompanies the turn. */
function statusAfter(observation: Observation): TraceStatus | null {
  switch (observation.type) {
    case 'prompt_submitted':
    case 'tool_requested':
    case 'tool_denied':
    case 'tool_finished':
      return 'open';
    case 'violations_raised':
      return observation.via === 'stop' ? 'open' : null;
    // It is all that a trace holds of a run's pass. The work's ledger has the rest.
    case 'context_injected':
      return observation.agent === 'assay' ? 'completed' : null;
    case 'turn_audited':
      return 'completed';
    case 'turn_failed':
      return observation.reason === 'interrupted' ? 'interrupted' : 'failed';
    default:
      return null;
  }
}

/** For an observation whose turn ID, if it has one, is new. */
function continues(turn: Traced, { type, turn_id }: Observation): boolean {
  if (type === 'prompt_submitted') return false;
  const [isPrompted, isOpen] = [turn.opening.type === 'prompt_submitted', turn.status === 'open'];
  // A subagent's calls carry a turn ID of their own.
  if (turn_id !== null && turn.opening.turn_id !== null) return isPrompted && isOpen;
  // Where prompts are not seen, only a Stop parts one turn from the next.
  return isPrompted || isOpen || !type.startsWith('tool_');
}

function turnsOfSession(observations: ReadonlyArray<Observation>, nowMs: number): Traced[] {
  const turns: Growing[] = [];
  const named = new Map<string | null, Growing>();
  let current: Growing | undefined;
  let preface: Observation[] = [];

  const begin = (opening: Observation): Growing => {
    const previous = turns.at(-1) ?? null;
    const id = digest(`${opening.session_id}\n${opening.id}`).slice(0, ID_CHARS);
    current = { id, status: 'open', opening, latest: opening, observations: preface, previous, next: null };
    if (previous) previous.next = current;
    preface = [];
    turns.push(current);
    return current;
  };

  const ownerOf = (observation: Observation): Growing | undefined => {
    const known = named.get(observation.turn_id);
    // A prompt typed while the agent works steers the same turn.
    if (known) return observation.type !== 'prompt_submitted' || known.status === 'open' ? known : undefined;
    return current && continues(current, observation) ? current : undefined;
  };

  for (const observation of observations) {
    const { type, turn_id } = observation;
    if (type === 'session_started' && observation.source !== 'compact') current = undefined;
    const status = statusAfter(observation);
    const turn = ownerOf(observation) ?? (status ? begin(observation) : undefined);
    (turn?.observations ?? preface).push(observation);
    // A call that ends in the background, during a later turn, does not open its own again.
    if (turn && status && (status !== 'open' || turn === current)) Object.assign(turn, { status, latest: observation });
    if (turn && turn_id !== null) named.set(turn_id, turn);
    if (type === 'session_ended') current = undefined;
  }

  for (const turn of turns.filter(({ status }) => status === 'open')) {
    if (turn !== current) turn.status = 'interrupted';
    else if (isSilent(turn.latest, nowMs)) turn.status = 'stale';
  }
  return turns;
}

/** Parts observations, oldest first, into turns, latest first. A session in which nothing was asked or done has none. */
export const turnsIn = (observations: ReadonlyArray<Observation>, nowMs: number): Traced[] =>
  Object.values(Arr.groupBy(observations, ({ session_id }) => `session ${session_id}`))
    .flatMap((session) => turnsOfSession(session, nowMs))
    .sort((a, b) => (a.opening.id < b.opening.id ? 1 : -1));

/** Those of one session's spooled observations that its hooks will not read again. */
export function settled(spooled: ReadonlyArray<Observation>, nowMs: number): ReadonlyArray<Observation> {
  const last = spooled.at(-1);
  if (!last || last.type === 'session_ended' || isSilent(last, nowMs)) return spooled;
  return spooled.slice(0, spooled.length - lastTurnIn(spooled).length);
}

/** What the user typed in a turn, or nothing if any was cut or never kept: the rest may have said "do not remember". */
export function wholePrompts({ observations }: Traced): ReadonlyArray<string> {
  const excerpts = ofType(observations, 'prompt_submitted').map(({ prompt }) => prompt);
  // A mask can be longer than its secret, and so push the end of a shorter prompt past the cut.
  const isWhole = excerpts.every(
    ({ text, chars }) => text !== undefined && Math.max(chars, text.length) < KEPT_CHARS.prompt,
  );
  return isWhole ? excerpts.flatMap(({ text }) => typedIn(text ?? '') || []) : [];
}
