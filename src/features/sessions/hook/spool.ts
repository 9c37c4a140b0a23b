import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { secretsAmong, secretsIn } from '../../../core/redact.ts';
import { plain } from '../../../core/text.ts';
import {
  OBSERVATION_VERSION,
  type Observation,
  type ObservationBody,
  observationId,
} from '../model/hook/observation.ts';
import { parseTable } from '../model/hook/payload.ts';
import { spoolFolder } from '../model/hook/places.ts';
import { type PrivacyFilter, privacyFilter } from '../model/hook/privacy.ts';
import { bestEffort, type HookCall } from './call.ts';
import { attempt, jsonFilesIn, readText, statOf, writeJson } from './disk.ts';
import { keyedHash } from './hash.ts';

interface LastTurn {
  /** From the session's last prompt on, oldest first. */
  readonly observations: ReadonlyArray<Observation>;
  /** How many earlier ones wait to be drained. */
  readonly backlog: number;
}

/** One session's part of the spool. Each observation is a file of its own, so hooks never wait for each other. */
export interface Spool {
  readonly keep: PrivacyFilter;
  readonly record: (body: ObservationBody) => void;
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

function openSpool(hook: HookCall): Spool {
  const { payload, place, home, repository, settings, log } = hook;
  const keep = privacyFilter(settings, keyedHash(home), secretsAround(hook));
  const sessionId = keep.label(payload.sessionId);
  const folder = join(home, spoolFolder(sessionId));
  let raw = keep.raw(payload.fields);
  const record = (body: ObservationBody): void => {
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
      ...body,
      ...raw,
    };
    raw = {};
    writeJson(join(folder, `${observation.id}.json`), observation);
    if (settings.live_log) log(plain(JSON.stringify(observation)));
  };
  return { keep, record, lastTurn: () => readLastTurn(folder) };
}

/** `null` if this call is not observed, or the spool fails. */
export const withSpool = <A>(hook: HookCall, use: (spool: Spool) => A): A | null =>
  hook.settings.enabled && !hook.unattended ? bestEffort(hook, () => use(openSpool(hook))) : null;

/** An example is committed, and its values are nobody's secret. */
const ENV_FILE = /^\.env(?!.*\.(?:example|sample|template|dist|defaults)$)(?:rc)?(?:\.|$)/;

const MOST_BYTES = 64 * 1024;

/** The values that a trace must not keep. The hook has no time to search a tree, so it looks where a session stands. */
function secretsAround({ env, place, repository }: HookCall): ReadonlyArray<string> {
  const folders = new Set([place.cwd, ...(repository ? [repository.root, repository.checkout] : [])]);
  const files = [...folders]
    .flatMap((folder) =>
      (attempt(() => readdirSync(folder)) ?? [])
        .filter((name) => ENV_FILE.test(name))
        .map((name) => join(folder, name)),
    )
    .filter((file) => (statOf(file)?.size ?? 0) <= MOST_BYTES);
  return [...secretsAmong(env), ...files.flatMap((file) => secretsIn(readText(file) ?? ''))];
}
