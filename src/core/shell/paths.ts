/** Stands for text that only running the line would give. */
export const UNKNOWN = '\uFFFD';

const LONGEST_PATH = 4096;

export const isKnown = (text: string): boolean => !text.includes(UNKNOWN);

export const segmentsOf = (path: string): ReadonlyArray<string> =>
  path.split('/').filter((segment) => segment && segment !== '.');

/** Without `.`, `..` or a closing slash. `null` if a part of it is unknown. */
export function absolute(cwd: string | null, path: string): string | null {
  const whole = path.startsWith('/') ? path : `${cwd ?? UNKNOWN}/${path}`;
  if (!path || !isKnown(whole) || whole.length > LONGEST_PATH) return null;
  const kept: string[] = [];
  for (const segment of segmentsOf(whole)) {
    if (segment === '..') kept.pop();
    else kept.push(segment);
  }
  return `/${kept.join('/')}`;
}

/** `path` as seen from `folder`: empty for the folder itself, and `null` outside it. Both are absolute. */
export function within(folder: string, path: string): string | null {
  const prefix = folder.endsWith('/') ? folder : `${folder}/`;
  return `${path}/`.startsWith(prefix) ? path.slice(prefix.length) : null;
}

/** `*` and `?`. It backtracks to the last star only, so no pattern makes it slow. */
export function matchesWildcard(pattern: string, text: string): boolean {
  let [at, read, star, resume] = [0, 0, -1, 0];
  while (read < text.length) {
    if (pattern[at] === '*') [star, resume] = [at++, read];
    else if (pattern[at] === '?' || pattern[at] === text[read]) [at, read] = [at + 1, read + 1];
    else if (star >= 0) [at, read] = [star + 1, ++resume];
    else return false;
  }
  while (pattern[at] === '*') at++;
  return at === pattern.length;
}

/** Whether the shell may expand one segment of a glob to this name. A dot at the start must be spelled out. */
export function mayName(glob: string, name: string): boolean {
  if (glob === name) return true;
  if (name.startsWith('.') && !glob.startsWith('.')) return false;
  return matchesWildcard(glob.replace(/\[[^\]]{1,64}\]/g, '?'), name);
}

/** Whether a glob may name this path or a folder above it. */
export function mayCover(glob: string, path: string): boolean {
  const names = segmentsOf(path);
  return segmentsOf(glob).every((segment, at) => at < names.length && mayName(segment, names[at] ?? ''));
}
