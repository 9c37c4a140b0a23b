import { join, resolve } from 'node:path';
import type { ObserverSettings } from '../../../core/spec/observer.ts';
import type { Payload } from '../model/hook/payload.ts';
import type { HookReply } from '../model/hook/replies.ts';
import { realPath } from './disk.ts';
import { type Repository, repositoryAround } from './repository.ts';
import { readSettings } from './settings.ts';

/** The process in which the hook runs. */
interface Surroundings {
  readonly args: ReadonlyArray<string>;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly cwd: string;
  /** The script of the `assay` command. */
  readonly cli: string;
  /** Writes a line to stderr. */
  readonly log: (line: string) => void;
}

/** One call of the hook, with what every event needs to know. */
export interface Visit extends Surroundings {
  readonly payload: Payload;
  readonly place: { readonly cwd: string; readonly home: string };
  /** `ASSAY_HOME`. */
  readonly home: string;
  readonly repository: Repository | null;
  readonly settings: ObserverSettings;
  /** `[memory]` is on. */
  readonly remembers: boolean;
  readonly via: 'plugin' | 'settings';
  /** Assay started this agent, and itself records and checks what it does. */
  readonly unattended: boolean;
}

function visitOf(payload: Payload, surroundings: Surroundings): Visit {
  const { args, env } = surroundings;
  const place = {
    cwd: realPath(resolve(surroundings.cwd, payload.cwd ?? '')),
    home: env.HOME || process.getBuiltinModule('node:os').homedir(),
  };
  const home = resolve(place.cwd, env.ASSAY_HOME || join(place.home, '.assay'));
  const repository = repositoryAround(place.cwd);
  return {
    ...surroundings,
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
export function aside<A>({ log }: Surroundings, part: () => A): A | null {
  try {
    return part();
  } catch (error) {
    log(`assay-hook: ${error instanceof Error ? error.message : String(error)}`);
    return null;
  }
}

/** By the name of the event. */
export type Handlers = ReadonlyMap<string, (visit: Visit) => HookReply | null>;

/** The reply to one payload, if it needs any. Never throws: a fault here must not break the agent's session. */
export const respond = (handlers: Handlers, payload: Payload, surroundings: Surroundings): HookReply | null =>
  aside(surroundings, () => handlers.get(payload.event)?.(visitOf(payload, surroundings)) ?? null);
