import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { homedir, userInfo } from 'node:os';
import { basename, dirname, resolve } from 'node:path';
import * as Option from 'effect/Option';
import type { Machine } from '../../core/sandbox/view.ts';
import type { ProjectLocation } from '../../services/project.ts';
import type { Environment } from '../process/environment.ts';

const TEXT_BYTES = 256 * 1024;

/** A policy is about what this user can reach, so what cannot be read is not there. */
const orNull = <A>(read: () => A): A | null => Option.getOrNull(Option.liftThrowable(read)());

const statOf = (path: string): fs.Stats | null => orNull(() => fs.statSync(path, { throwIfNoEntry: false })) ?? null;

function kindOf(path: string): ReturnType<Machine['kindOf']> {
  const stats = statOf(path);
  if (!stats) return null;
  if (stats.isDirectory()) return 'folder';
  if (stats.isFile()) return stats.mode & 0o111 ? 'program' : 'file';
  return stats.isSocket() ? 'socket' : 'device';
}

const entriesOf = (folder: string): ReadonlyArray<fs.Dirent> =>
  (statOf(folder) && orNull(() => fs.readdirSync(folder, { withFileTypes: true }))) ?? [];

function textOf(path: string): string | null {
  const stats = statOf(path);
  const text = stats?.isFile() && stats.size <= TEXT_BYTES ? orNull(() => fs.readFileSync(path, 'utf8')) : null;
  return text?.includes('\0') ? null : text;
}

const captured = (text: string | null, pattern: RegExp): ReadonlyArray<string> =>
  [...(text ?? '').matchAll(pattern)].map(([, value = '']) => value);

const table = (name: string): string | null => orNull(() => fs.readFileSync(`/proc/net/${name}`, 'utf8'));

function listeningPorts(): ReadonlyArray<number> {
  if (process.platform === 'darwin') {
    const listed = orNull(() => execFileSync('/usr/sbin/netstat', ['-anp', 'tcp'], { encoding: 'utf8' }));
    return [...new Set(captured(listed, /\.(\d+)\s+\S+\s+LISTEN/g).map(Number))];
  }
  const ports = ['tcp', 'tcp6'].flatMap((name) => captured(table(name), /^ *\d+: \w+:(\w{4}) \S+ 0A /gm));
  return [...new Set(ports.map((port) => Number.parseInt(port, 16)))];
}

/** From git's own files, since asking it would cost more than the sandbox does. */
function checkoutsOf(gitDir: string): ReadonlyArray<string> {
  const linked = entriesOf(`${gitDir}/worktrees`).flatMap(({ name }) => {
    const dotGit = textOf(`${gitDir}/worktrees/${name}/gitdir`)?.replace(/\n$/, '');
    return dotGit ? dirname(resolve(gitDir, 'worktrees', name, dotGit)) : [];
  });
  return [...(basename(gitDir) === '.git' ? [dirname(gitDir)] : []), ...linked];
}

/** `null` for a user ID that has no entry, as in some containers. */
export const account = (): ReturnType<typeof userInfo> | null => orNull(() => userInfo());

/** The machine as it is now. It remembers the links that it has read, so each policy takes a new one. */
export function liveMachine(
  env: Environment,
  { checkout, store, workspace }: ProjectLocation,
  assayHome: string,
): Machine {
  const links = new Map<string, string | null>();
  const readLink = (path: string): string | null =>
    orNull(() => (fs.lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ? fs.readlinkSync(path) : null));
  const home = resolve(env.HOME || homedir());
  // Outside a repository the store is a scratch folder.
  const gitDir = store === workspace ? store : dirname(store);
  return {
    env,
    home,
    accountHome: String(account()?.homedir ?? home),
    assayHome,
    workspace,
    gitDir,
    checkouts: [...new Set([checkout, ...checkoutsOf(gitDir)])],
    node: process.execPath,
    kindOf,
    linkAt: (path) => {
      if (!links.has(path)) links.set(path, readLink(path));
      return links.get(path) ?? null;
    },
    children: (folder) => entriesOf(folder).map(({ name }) => name),
    linksIn: (folder) => entriesOf(folder).flatMap((entry) => (entry.isSymbolicLink() ? entry.name : [])),
    textOf,
    sockets: () => [...new Set(captured(table('unix'), /^(?:\S+ +){7}(\/.*)$/gm))],
    ports: listeningPorts,
  };
}
