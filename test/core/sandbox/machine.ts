import { policyOf } from '../../../src/core/sandbox/policy.ts';
import { accessAt, trailOf } from '../../../src/core/sandbox/view.ts';
import { NO_GRANTS } from '../../../src/core/spec/work-spec.ts';
import { foldersOf, parentOf } from '../../../src/core/tree.ts';

export const HOME = '/home/u';
export const CHECKOUT = `${HOME}/project`;
export const WORKSPACE = `${HOME}/.assay/projects/p`;
export const ROOM = `${WORKSPACE}/rooms/1/tree`;
export const PRIVATE = `${WORKSPACE}/rooms/1/private`;

export const PROGRAM = { kind: 'program' };
export const SOCKET = { kind: 'socket' };
export const linkTo = (target) => ({ target });

const USUAL = {
  '/tmp/x': '',
  '/run/x': '',
  '/usr/bin/node': PROGRAM,
  [`${HOME}/.ssh/id_ed25519`]: 'key',
  [`${CHECKOUT}/.env`]: 'A=b',
  [`${CHECKOUT}/.git/assay/index`]: '',
  [`${ROOM}/README.md`]: '',
};

/** A machine that holds these files, each a text or one of the kinds above. */
export function machineWith({ files = {}, env = {}, ports = [], ...rest } = {}) {
  const all = { ...USUAL, ...files };
  const folders = new Set(Object.keys(all).flatMap(foldersOf));
  const linkAt = (path) => all[path]?.target ?? null;
  const real = (path) => trailOf({ linkAt }, path).end;
  const children = (folder) =>
    [...folders, ...Object.keys(all)].flatMap((path) =>
      path && parentOf(path) === real(folder) ? path.split('/').at(-1) : [],
    );
  return {
    env: { HOME, PATH: '/usr/bin', ...env },
    home: HOME,
    accountHome: HOME,
    assayHome: `${HOME}/.assay`,
    workspace: WORKSPACE,
    gitDir: `${CHECKOUT}/.git`,
    checkouts: [CHECKOUT],
    node: '/usr/bin/node',
    kindOf: (path) =>
      folders.has(real(path)) ? 'folder' : real(path) in all ? (all[real(path)].kind ?? 'file') : null,
    linkAt,
    children,
    linksIn: (folder) => children(folder).filter((name) => linkAt(`${real(folder)}/${name}`)),
    textOf: (path) => (typeof all[real(path)] === 'string' ? all[real(path)] : null),
    sockets: () => Object.keys(all).filter((path) => all[path] === SOCKET),
    ports: () => ports,
    ...rest,
  };
}

/** A check in a clean room, unless `request` says otherwise. */
export function confined({ grants = {}, request: changes = {}, ...given } = {}) {
  const machine = machineWith(given);
  const access = { ...NO_GRANTS, network: false, ...grants };
  const request = {
    purpose: 'check',
    access,
    top: ROOM,
    folder: PRIVATE,
    isClean: true,
    read: [],
    settings: [],
    ...changes,
  };
  const policy = policyOf(machine, request);
  return { machine, request, policy, at: (path) => accessAt(policy.rules, path.replace('~', HOME)) };
}
