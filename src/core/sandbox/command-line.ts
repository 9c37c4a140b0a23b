// A policy in the terms of bubblewrap and of sandbox-exec.
import { isWithin, parentOf, relativeTo } from '../tree.ts';
import { type Policy, TEMPORARY } from './policy.ts';
import { accessAt, type PathRule } from './view.ts';

/** Where a sandbox finds the Unix sockets that lead to the host's ports, each named by its port. */
export const RELAY_FOLDER = '/run/assay-ports';

/** Root is given this ID, since browsers and other sandboxes refuse to start as root. */
export const ORDINARY_UID = 1000;

export interface BubblewrapOptions {
  readonly isRoot: boolean;
  /** Files and folders of Assay's, by the path at which each appears. */
  readonly extras: Readonly<Record<string, string>>;
}

/** The entries directly in a shared temporary folder that hold something which the policy shows. */
export const temporaryEntries = ({ rules, links }: Pick<Policy, 'rules' | 'links'>): ReadonlyArray<string> => {
  const paths = [...rules.filter(({ access }) => access !== 'none'), ...links].map(({ path }) => path);
  const entries = TEMPORARY.flatMap((folder) =>
    paths.flatMap((path) => relativeTo(folder, path)?.replace(/\/.*/s, '').replace(/^/, `${folder}/`) ?? []),
  );
  return [...new Set(entries)];
};

function mountOf({ path, access, isFolder }: PathRule, tmp: string): ReadonlyArray<string> {
  if (access === 'none' && path === '/tmp') return ['--bind', tmp, path];
  if (access === 'none') return isFolder ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path];
  if (isWithin(path, '/dev')) return ['--dev-bind', path, path];
  return [access === 'write' ? '--bind' : '--ro-bind', path, path];
}

/** Everything before the command. */
export function bubblewrapArguments(policy: Policy, { isRoot, extras }: BubblewrapOptions): ReadonlyArray<string> {
  const { network, ports, links, tmp } = policy;
  // The way to what is shown is then no part of the private temporary folder, which a command could have changed.
  const isTaken = (path: string): boolean => [...policy.rules, ...links].some((each) => each.path === path);
  const shields = temporaryEntries(policy)
    .filter((path) => !isTaken(path) && accessAt(policy.rules, parentOf(path)) === 'none')
    .map((path): PathRule => ({ path, access: 'none', isFolder: true }));
  const rules = [...policy.rules, ...shields].sort((a, b) => a.path.length - b.path.length);
  // A write to a hidden folder must fail, and not seem to work.
  const hidden = rules.filter(
    ({ path, access, isFolder }) => access === 'none' && isFolder && !TEMPORARY.includes(path),
  );
  return [
    ...['--unshare-user', '--unshare-pid', '--unshare-ipc', ...(network ? [] : ['--unshare-net'])],
    ...['--die-with-parent', '--new-session', '--cap-drop', 'ALL'],
    ...(!network && ports.some((port) => port < 1024) ? ['--cap-add', 'CAP_NET_BIND_SERVICE'] : []),
    ...(isRoot ? ['--uid', String(ORDINARY_UID)] : []),
    ...['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'],
    ...rules.flatMap((rule) => mountOf(rule, tmp)),
    ...links.flatMap(({ path, target }) => ['--symlink', target, path]),
    ...Object.entries(extras).flatMap(([path, source]) => ['--ro-bind', source, path]),
    ...hidden.flatMap(({ path }) => ['--remount-ro', path]),
  ];
}

interface Account {
  readonly name: string;
  readonly uid: number;
  readonly gid: number;
  readonly home: string;
  readonly shell: string;
}

/** The user database, in which the account has the private home. Java and ssh look there, and not at `HOME`. */
export function passwdWith(text: string, { name, uid, gid, home, shell }: Account): string {
  const others = text.split('\n').filter((line) => line && line.split(':')[2] !== String(uid));
  return `${[[name, 'x', uid, gid, name, home, shell].join(':'), ...others].join('\n')}\n`;
}

const SEATBELT_START = [
  '(version 1)',
  '(allow default)',
  '(deny file-write*)',
  '(allow file-write* (regex #"^/dev/(null|zero|tty|ttys[0-9]+|ptmx|dtracehelper|fd/[0-9]+)$"))',
  // Each of these has a program outside act for the caller.
  '(deny appleevent-send lsopen job-creation user-preference-write)',
  '(deny signal)',
  '(allow signal (target same-sandbox))',
  '(deny network-outbound (remote unix-socket))',
];

const OFFLINE = [
  '(deny network-outbound (remote ip))',
  '(deny network-inbound (local ip))',
  '(allow network-outbound (remote ip "localhost:*"))',
  '(allow network-inbound (local ip "localhost:*"))',
];

const ONLINE = ['(allow network-outbound (remote unix-socket (path-literal "/private/var/run/mDNSResponder")))'];

const NO_KEYCHAIN =
  '(deny mach-lookup (global-name "com.apple.SecurityServer") (global-name "com.apple.securityd.xpc"))';

export interface SeatbeltOptions {
  /** The ports on which the host listens. macOS has one loopback, so they are closed one by one. */
  readonly listening: ReadonlyArray<number>;
  /** An agent's login may be in the keychain. */
  readonly keychain: boolean;
}

/** Everything before the command. Paths go in as parameters, so that none can be read as part of the profile. */
export function seatbeltArguments(policy: Policy, { listening, keychain }: SeatbeltOptions): ReadonlyArray<string> {
  const { rules, network, ports, kept } = policy;
  // The last rule that matches holds, as in a policy. Names stay visible, so that paths through hidden folders resolve.
  const ofPaths = rules.flatMap(({ access, isFolder }, at) => {
    const path = `(subpath (param "P${at}"))`;
    const verb = (isAllowed: boolean): string => (isAllowed ? 'allow' : 'deny');
    return [
      `(${verb(access !== 'none')} file-read-data file-read-xattr ${path})`,
      `(${verb(access === 'write')} file-write* ${path})`,
      `(${verb(access === 'write' || (access === 'read' && !isFolder))} network-outbound (remote unix-socket ${path}))`,
    ];
  });
  const closed = listening.filter((port) => !ports.includes(port));
  const profile = [
    ...SEATBELT_START,
    ...(keychain ? [] : [NO_KEYCHAIN]),
    ...ofPaths,
    ...kept.map((_, at) => `(deny file-write* (literal (param "K${at}")))`),
    ...(network
      ? ONLINE
      : [...OFFLINE, ...closed.map((port) => `(deny network-outbound (remote ip "localhost:${port}"))`)]),
  ];
  const parameters = [
    ...rules.map(({ path }, at) => `P${at}=${path}`),
    ...kept.map(({ path }, at) => `K${at}=${path}`),
  ];
  return ['-p', profile.join('\n'), ...parameters.flatMap((each) => ['-D', each])];
}
