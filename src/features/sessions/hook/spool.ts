import { join } from 'node:path';
import { plain } from '../../../core/plain.ts';
import { type Happening, OBSERVATION_VERSION, type Observation, observationId } from '../model/hook/observation.ts';
import { parseTable } from '../model/hook/payload.ts';
import { spoolFolder } from '../model/hook/places.ts';
import { type Keeper, keeperOf } from '../model/hook/privacy.ts';
import { jsonFilesIn, readText, writeJson } from './disk.ts';
import { keyedHash } from './hash.ts';
import { secretsAround } from './secrets.ts';
import { aside, type Visit } from './visit.ts';

interface LastTurn {
  /** From the session's last prompt on, oldest first. */
  readonly observations: ReadonlyArray<Observation>;
  /** How many earlier ones wait to be drained. */
  readonly backlog: number;
}

/** One session's part of the spool. Each observation is a file of its own, so hooks never wait for each other. */
export interface Spool {
  readonly keep: Keeper;
  readonly record: (happening: Happening) => void;
  readonly lastTurn: () => LastTurn;
}

let idsMade = 0;

function readLastTurn(folder: string): LastTurn {
  const unread = [...jsonFilesIn(folder)];
  const observations: Observation[] = [];
  while (unread.length && observations.at(-1)?.type !== 'prompt_submitted') {
    const found = parseTable(readText(unread.pop() ?? ''));
    // Only this program writes these files, and each appears whole.
    if (found?.v === OBSERVATION_VERSION) observations.push(found as unknown as Observation);
  }
  return { observations: observations.reverse(), backlog: unread.length };
}

function openSpool(visit: Visit): Spool {
  const { payload, place, home, repository, settings, log } = visit;
  const keep = keeperOf(settings, keyedHash(home), secretsAround(visit));
  const sessionId = keep.label(payload.sessionId);
  const folder = join(home, spoolFolder(sessionId));
  let raw = keep.raw(payload.fields);
  const record = (happening: Happening): void => {
    const now = new Date();
    const observation: Observation = {
      v: OBSERVATION_VERSION,
      id: observationId(now.getTime(), idsMade++, Math.random()),
      at: now.toISOString(),
      agent: payload.agent,
      session_id: sessionId,
      turn_id: payload.turnId && keep.label(payload.turnId),
      project: repository?.key ?? null,
      cwd: keep.subject(place.cwd),
      ...happening,
      ...raw,
    };
    raw = {};
    writeJson(join(folder, `${observation.id}.json`), observation);
    if (settings.live_log) log(plain(JSON.stringify(observation)));
  };
  return { keep, record, lastTurn: () => readLastTurn(folder) };
}

/** `null` if this visit is not observed, or the spool fails. */
export const withSpool = <A>(visit: Visit, use: (spool: Spool) => A): A | null =>
  visit.settings.enabled && !visit.unattended ? aside(visit, () => use(openSpool(visit))) : null;
