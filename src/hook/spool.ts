import { createHmac, randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { type Happening, OBSERVATION_VERSION, type Observation } from '../core/hook/observation.ts';
import { parseTable } from '../core/hook/payload.ts';
import { HASH_KEY, spoolFolder } from '../core/hook/places.ts';
import { type Keeper, keeperOf } from '../core/hook/privacy.ts';
import { plain } from '../core/plain.ts';
import { secretsAmong } from '../core/redact.ts';
import { readJsonFiles, readOrCreate, writeJson } from './disk.ts';
import { aside, type Visit } from './visit.ts';

/** One session's part of the spool. Each observation is a file of its own, so hooks never wait for each other. */
export interface Spool {
  readonly keep: Keeper;
  readonly record: (happening: Happening) => void;
  /** Oldest first. It holds at least the present turn. */
  readonly read: () => ReadonlyArray<Observation>;
}

/** 32 hex digits that only this user's key gives. */
export function keyedHash(home: string): (text: string) => string {
  const key = readOrCreate(join(home, HASH_KEY), () => randomBytes(32).toString('hex'));
  return (text) => createHmac('sha256', key).update(text).digest('hex').slice(0, 32);
}

const digits = (count: number, width: number): string => Math.floor(count).toString(36).padStart(width, '0');

function openSpool({ payload, place, home, repository, settings, env, log }: Visit): Spool {
  const keep = keeperOf(settings, keyedHash(home), secretsAmong(env));
  const sessionId = keep.label(payload.sessionId);
  const folder = join(home, spoolFolder(sessionId));
  let recorded = 0;
  const record = (happening: Happening): void => {
    const now = new Date();
    const observation: Observation = {
      v: OBSERVATION_VERSION,
      id: `${digits(now.getTime(), 9)}${digits(recorded, 1)}${digits(Math.random() * 36 ** 8, 8)}`,
      at: now.toISOString(),
      agent: payload.agent,
      session_id: sessionId,
      turn_id: payload.turnId && keep.label(payload.turnId),
      project: repository?.key ?? null,
      cwd: keep.subject(place.cwd),
      ...happening,
      ...(recorded === 0 && keep.raw(payload.fields)),
    };
    recorded += 1;
    writeJson(join(folder, `${observation.id}.json`), observation);
    if (settings.live_log) log(plain(JSON.stringify(observation)));
  };
  // Only this program writes these files, and each appears whole.
  const read = (): ReadonlyArray<Observation> =>
    readJsonFiles(folder)
      .map(parseTable)
      .filter((found) => found?.v === OBSERVATION_VERSION) as unknown as ReadonlyArray<Observation>;
  return { keep, record, read };
}

/** `null` if this visit is not observed, or the spool fails. */
export const withSpool = <A>(visit: Visit, use: (spool: Spool) => A): A | null =>
  visit.settings.enabled && !visit.unattended ? aside(visit, () => use(openSpool(visit))) : null;
