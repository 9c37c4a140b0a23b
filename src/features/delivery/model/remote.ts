// Which forge and repository a git remote stands for, and which tokens may go there.

import type { ForgeSettings } from '../../../core/spec/config.ts';
import type { ForgeKind } from './forge.ts';

type Environment = Readonly<Record<string, string | undefined>>;

/** A remote's address, without its user name and password. */
export interface RemoteAddress {
  readonly transport: 'http' | 'ssh' | 'path';
  /** Empty for a path. Over SSH it may be an alias. */
  readonly hostname: string;
  /** Where the forge's pages would be. Over SSH that is a guess, and for a path there is none. */
  readonly site: string | null;
  /** `owner/name` */
  readonly repository: string | null;
}

/** Other names of a forge's host, such as those for SSH on port 443. */
const canonical = (hostname: string): string =>
  hostname.toLowerCase().replace(/^(?:www|ssh|api)\.(github\.com|[\w-]+\.ghe\.com)$/, '$1');

export function parseRemote(address: string): RemoteAddress {
  const url = /^[a-z][\w+.-]*:\/\//i.test(address) && URL.canParse(address) ? new URL(address) : null;
  // As git has it, a colon before any slash makes an address for SSH.
  const scp = address.includes('://') ? null : /^(?:[^/]*@)?(\[[^\]/]+\]|[^/:]+):(.*)$/.exec(address);
  const hostname = canonical(url?.hostname ?? scp?.[1] ?? '');
  const path = url?.pathname ?? scp?.[2] ?? (address.includes('://') ? '' : address);
  const segments = path
    .replace(/\/*(?:\.git)?\/*$/, '')
    .split('/')
    .filter(Boolean);
  const names = segments.slice(-2).filter((name) => /^(?!\.+$)[\w.-]+$/.test(name));
  const repository = names.length === 2 ? names.join('/') : null;
  if (!hostname) return { transport: 'path', hostname, site: null, repository };
  const guess = URL.canParse(`https://${hostname}`) ? `https://${hostname}` : null;
  if (!url?.protocol.startsWith('http')) return { transport: 'ssh', hostname, site: guess, repository };
  return { transport: 'http', hostname, site: siteOf([url.origin, ...segments.slice(0, -2)].join('/')), repository };
}

export const isGitHubCloud = (hostname: string): boolean => hostname === 'github.com' || hostname.endsWith('.ghe.com');

export function knownKind(hostname: string): ForgeKind | null {
  if (isGitHubCloud(hostname)) return 'github';
  return ['codeberg.org', 'gitea.com'].includes(hostname) ? 'gitea' : null;
}

/** The address of a forge's pages, given that or the address of its API. */
export function siteOf(address: string): string {
  const { origin, hostname, pathname } = new URL(address);
  if (knownKind(canonical(hostname))) return `https://${canonical(hostname)}`;
  return origin + pathname.replace(/(?:\/api\/v[13])?\/*$/, '');
}

/** Whether the remote itself shows that the forge is there. */
export function isAt({ transport, hostname, site }: RemoteAddress, url: string): boolean {
  if (transport === 'http') return site === url;
  const forge = new URL(url);
  return hostname === forge.hostname && (forge.protocol === 'https:' || ['localhost', '127.0.0.1'].includes(hostname));
}

export const isSameForge = (a: RemoteAddress, b: RemoteAddress): boolean =>
  a.transport === 'http' && b.transport === 'http' ? a.site === b.site : a.hostname === b.hostname;

/** The user's own table serves all of their projects, so it gives way to a remote that is plainly elsewhere. */
export const concerns = ({ url }: ForgeSettings, remote: RemoteAddress): boolean =>
  !url ||
  remote.hostname === new URL(siteOf(url)).hostname ||
  (remote.transport !== 'http' && !knownKind(remote.hostname));

/** Whether the variables of `gh`, or of GitHub Actions, name this forge. */
export function isNamedIn(env: Environment, url: string): boolean {
  const named = [env.GH_HOST, env.GITHUB_SERVER_URL].flatMap((value) => value?.trim() || []);
  return named
    .map((value) => (value.includes('://') ? value : `https://${value}`))
    .some((value) => URL.canParse(value) && new URL(siteOf(value)).origin === new URL(url).origin);
}

/** The variables that may hold its token, best first. `GH_TOKEN` goes to a host that is not GitHub's only if the operator named it. */
export function tokenVariables(kind: ForgeKind, url: string, isNamed: boolean): ReadonlyArray<string> {
  if (kind === 'gitea') return ['GITEA_TOKEN', 'FORGEJO_TOKEN'];
  const { hostname } = new URL(url);
  return [
    ...(isNamed || isGitHubCloud(hostname) ? ['GH_TOKEN', 'GITHUB_TOKEN'] : []),
    ...(hostname === 'github.com' ? [] : ['GH_ENTERPRISE_TOKEN', 'GITHUB_ENTERPRISE_TOKEN']),
  ];
}
