import { join, resolve } from 'node:path';
import { parse } from 'smol-toml';
import { CONFIG_FILES, USER_CONFIG } from '../../../core/places.ts';
import { memoryEnabled, type ObserverSettings, observerSettings, type Table } from '../../../core/spec/observer.ts';
import type { HookReply, Payload } from '../model/hook/payload.ts';
import { attempt, readText, realPath } from './disk.ts';
import { type HookRepository, repositoryAround } from './repository.ts';

/** The process in which the hook runs. */
interface HookProcess {
  readonly args: ReadonlyArray<string>;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly cwd: string;
  /** The script of the `assay` command. */
  readonly cli: string;
  /** Writes a line to stderr. */
  readonly log: (line: string) => void;
}

/** One call of the hook, with what every event needs to know. */
export interface HookCall extends HookProcess {
  readonly payload: Payload;
  readonly place: { readonly cwd: string; readonly home: string };
  /** `ASSAY_HOME`. */
  readonly home: string;
  readonly repository: HookRepository | null;
  readonly settings: ObserverSettings;
  /** `[memory]` is on. */
  readonly remembers: boolean;
  readonly via: 'plugin' | 'settings';
  /** Assay started this agent, and itself records and checks what it does. */
  readonly unattended: boolean;
}

function hookCallOf(payload: Payload, host: HookProcess): HookCall {
  const { args, env } = host;
  const place = {
    cwd: realPath(resolve(host.cwd, payload.cwd ?? '')),
    home: env.HOME || process.getBuiltinModule('node:os').homedir(),
  };
  const home = resolve(place.cwd, env.ASSAY_HOME || join(place.home, '.assay'));
  const repository = repositoryAround(place.cwd);
  return {
    ...host,
    payload,
    place,
    home,
    repository,
    ...readSettings(home, repository?.root ?? null, env),
    via: args.includes('--plugin') ? 'plugin' : 'settings',
    unattended: Boolean(env.ASSAY_ROLE),
  };
}

/** Runs a part without which the rest is still worth doing: a full disk must not let a command through. */
export function bestEffort<A>({ log }: HookProcess, part: () => A): A | null {
  try {
    return part();
  } catch (error) {
    log(`assay-hook: ${error instanceof Error ? error.message : String(error)}`);
    return null;
  }
}

/** By the name of the event. */
export type Handlers = ReadonlyMap<string, (hook: HookCall) => HookReply | null>;

/** The reply to one payload, if it needs any. Never throws: a fault here must not break the agent's session. */
export const respond = (handlers: Handlers, payload: Payload, host: HookProcess): HookReply | null =>
  bestEffort(host, () => handlers.get(payload.event)?.(hookCallOf(payload, host)) ?? null);

/** A file that cannot be parsed may have asked for privacy. `assay doctor` says what is wrong with it. */
const UNREADABLE: Table = { observer: { strict: true } };

function tablesIn(file: string): Table {
  const text = readText(file) ?? '';
  return /observer|memory/.test(text) ? (attempt(() => parse(text)) ?? UNREADABLE) : {};
}

function readSettings(
  home: string,
  root: string | null,
  env: Readonly<Record<string, string | undefined>>,
): { readonly settings: ObserverSettings; readonly remembers: boolean } {
  const files = [join(home, USER_CONFIG), ...(root === null ? [] : CONFIG_FILES.map((file) => join(root, file)))];
  const layers = files.map(tablesIn);
  const tables = (name: string): ReadonlyArray<unknown> => layers.map((layer) => layer[name]);
  return { settings: observerSettings(tables('observer'), env), remembers: memoryEnabled(tables('memory'), env) };
}
