// What a confined program sees of the file system, as rules that any sandbox can apply.
import { isWithin, parentOf } from '../tree.ts';

export type Variables = Readonly<Record<string, string | undefined>>;

/** Reads the machine for a policy. Paths are absolute, and what cannot be read is absent. */
export interface Machine {
  readonly env: Variables;
  /** `HOME` as it is written, which may lead through links. */
  readonly home: string;
  /** The account's own home folder, which `HOME` need not be. */
  readonly accountHome: string;
  readonly assayHome: string;
  /** The project's folder under `ASSAY_HOME`. */
  readonly workspace: string;
  /** The git folder that all of the repository's checkouts share. */
  readonly gitDir: string;
  readonly checkouts: ReadonlyArray<string>;
  /** The program that runs Assay. */
  readonly node: string;
  /** Follows links. A `program` is a file that may be run. */
  readonly kindOf: (path: string) => 'folder' | 'file' | 'program' | 'socket' | 'device' | null;
  /** What a link holds. `null` for anything else. */
  readonly linkAt: (path: string) => string | null;
  readonly children: (folder: string) => ReadonlyArray<string>;
  /** Those of the children that are links. */
  readonly linksIn: (folder: string) => ReadonlyArray<string>;
  /** `null` unless it is a small file of text. */
  readonly textOf: (path: string) => string | null;
  /** The Unix sockets and the TCP ports on which something listens. */
  readonly sockets: () => ReadonlyArray<string>;
  readonly ports: () => ReadonlyArray<number>;
}

export type Permission = 'none' | 'read' | 'write';

/** Holds for a path and all below it, unless a deeper rule says otherwise. The path has no link in it. */
export interface PathRule {
  readonly path: string;
  readonly access: Permission;
  readonly isFolder: boolean;
}

export interface SymbolicLink {
  readonly path: string;
  readonly target: string;
}

/** What no rule covers can be read. `rules` has the outer ones first. */
export const accessAt = (rules: ReadonlyArray<PathRule>, path: string): Permission =>
  rules.findLast((rule) => isWithin(path, rule.path))?.access ?? 'read';

const MOST_LINKS = 40;

/** Where a path leads, and the links on the way there. */
export function trailOf(
  { linkAt }: Pick<Machine, 'linkAt'>,
  path: string,
): { readonly end: string; readonly links: ReadonlyArray<SymbolicLink> } {
  const links: SymbolicLink[] = [];
  const ahead = path.split('/');
  let end = '';
  for (let name = ahead.shift(); name !== undefined; name = ahead.shift()) {
    if (name === '' || name === '.') continue;
    const next = name === '..' ? parentOf(end) : `${end}/${name}`;
    const target = name === '..' || links.length >= MOST_LINKS ? null : linkAt(next);
    if (target === null) {
      end = next;
      continue;
    }
    links.push({ path: next, target });
    ahead.unshift(...target.split('/'));
    if (target.startsWith('/')) end = '';
  }
  return { end: end || '/', links };
}

/** The path that a user wrote, with `~` for the home folder. */
export const withHome = (home: string, path: string): string => path.replace(/^~(?=\/|$)/, () => home);

/** Collects rules in any order. Of two for one path, the later holds. */
export class View {
  private readonly byPath = new Map<string, PathRule>();
  private readonly passed = new Map<string, string>();

  constructor(private readonly machine: Machine) {}

  get rules(): ReadonlyArray<PathRule> {
    return [...this.byPath.values()].sort((a, b) => a.path.length - b.path.length);
  }

  /** The links that lie in hidden folders and lead to what is not hidden. */
  get links(): ReadonlyArray<SymbolicLink> {
    return [...this.passed].flatMap(([path, target]) => (this.at(path) === 'none' ? { path, target } : []));
  }

  accessTo(path: string): Permission {
    return this.at(trailOf(this.machine, path).end);
  }

  /** A path at which there is nothing gets no rule, unless it `isMade` before the sandbox starts. */
  set(access: Permission, path: string, isMade = false): void {
    const kind = this.machine.kindOf(path) ?? (isMade ? 'folder' : null);
    if (!kind) return;
    const { end, links } = trailOf(this.machine, path);
    if (end !== '/') this.byPath.set(end, { path: end, access, isFolder: kind === 'folder' });
    if (access !== 'none') for (const link of links) this.passed.set(link.path, link.target);
  }

  /** Lets it be read, and takes no right to write away. */
  show(path: string): void {
    if (!path.startsWith('/') || !this.machine.kindOf(path)) return;
    const { end, links } = trailOf(this.machine, path);
    for (const link of links) this.passed.set(link.path, link.target);
    if (this.at(end) === 'none') this.set('read', end);
  }

  hide(path: string): void {
    if (this.accessTo(path) !== 'none') this.set('none', path);
  }

  /** Takes the right to write away, and shows nothing that is hidden. */
  protect(path: string): void {
    if (this.accessTo(path) === 'write') this.set('read', path);
  }

  private at(real: string): Permission {
    for (let path = real; path; path = parentOf(path)) {
      const rule = this.byPath.get(path);
      if (rule) return rule.access;
    }
    return 'read';
  }
}
