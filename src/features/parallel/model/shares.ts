import * as Either from 'effect/Either';
import { LIMITS, type Parsed, quote } from '../../../core/documents/source.ts';
import { covers, matcher, pathsOverlap, plainPath } from '../../../core/globs.ts';
import { type Issue, issue } from '../../../core/issue.ts';
import { ALWAYS_PROTECTED, RUN_FOLDERS } from '../../../core/places.ts';
import { shellWord } from '../../../core/shell/quote.ts';
import { relativeTo } from '../../../core/tree.ts';

/** A worker, and the literal files and folders that it may change, relative to the project root. */
export interface Share {
  readonly name: string;
  readonly claims: ReadonlyArray<string>;
}

const MOST_WORKERS = 32;
const MOST_CLAIMS = 1000;

/** It becomes part of a branch's name and a folder's, after a work ID that may be long. */
const WORKER_NAME = /^[a-z\d][\w-]{0,31}$/i;

const isReserved = matcher([...ALWAYS_PROTECTED, 'docs/exec-plans', RUN_FOLDERS, '**/.git']);

const invalid = (message: string, hint: string): Issue => issue('invalid_input', message, hint);

function claimIssues(written: string, links: ReadonlyArray<string>): ReadonlyArray<Issue> {
  const refuse = (fault: string, hint: string): [Issue] => [invalid(`The claim ${quote(written)} ${fault}.`, hint)];
  const path = plainPath(written);
  if (written.length > LIMITS.pathChars) return refuse(`is longer than ${LIMITS.pathChars} characters`, 'Shorten it.');
  if (/^(?:\/|~(?:\/|$)|[a-z]:[\\/])/i.test(written) || covers('..', path)) {
    return refuse('leaves the project', 'Give a path inside it, relative to its root.');
  }
  if (/[*?\\\p{Cc}]|\{.*,.*\}/u.test(written)) {
    return refuse('is not a literal path', 'Name a file or a folder, with "/" between folders and no wildcard.');
  }
  if (!path) return refuse('names no part of the project', 'Name a file or a folder in it.');
  if (isReserved(path)) return refuse('belongs to Assay or git, or is always protected', 'Leave it out.');
  const link = links.find((each) => covers(each, path));
  return link ? refuse(`leads through the link ${quote(link)}`, 'Claim the path that the link points to.') : [];
}

function workerIssues({ name, claims }: Share, earlier: ReadonlyArray<Share>): ReadonlyArray<Issue> {
  if (!WORKER_NAME.test(name)) {
    const hint = 'Use up to 32 Latin letters, digits, "-" and "_", and start with a letter or digit.';
    return [invalid(`${quote(name)} cannot name a worker.`, hint)];
  }
  if (earlier.some((other) => other.name.toLowerCase() === name.toLowerCase())) {
    return [invalid(`The worker ${name} is named twice.`, 'Give each worker a name of its own.')];
  }
  return claims.length ? [] : [invalid(`The worker ${name} claims nothing.`, `Add --claim ${name}:PATH.`)];
}

/** Case is ignored, as it is on many disks. */
function overlapIssues(ours: Share, theirs: Share): ReadonlyArray<Issue> {
  for (const claim of ours.claims) {
    const other = theirs.claims.find((each) => pathsOverlap(claim.toLowerCase(), each.toLowerCase()));
    if (other === undefined) continue;
    const message = `The claims ${quote(claim)} of ${ours.name} and ${quote(other)} of ${theirs.name} overlap.`;
    return [invalid(message, 'Narrow one of them, or give both to one worker.')];
  }
  return [];
}

/** The shares with their claims in plain spelling, or all that is wrong. `links` are the project's symbolic links. */
export function parseShares(asked: ReadonlyArray<Share>, links: ReadonlyArray<string>): Parsed<ReadonlyArray<Share>> {
  const written = asked.flatMap(({ claims }) => claims);
  if (asked.length > MOST_WORKERS || written.length > MOST_CLAIMS) {
    const message = `A plan holds at most ${MOST_WORKERS} workers and ${MOST_CLAIMS} claims.`;
    return Either.left([issue('limit_exceeded', message, 'Use fewer workers, or claim whole folders.')]);
  }
  const faults = [
    ...(asked.length < 2 ? [invalid('A plan needs at least two workers.', 'Name each with --worker NAME.')] : []),
    ...asked.flatMap((share, at) => workerIssues(share, asked.slice(0, at))),
    ...written.flatMap((claim) => claimIssues(claim, links)),
  ];
  if (faults.length) return Either.left(faults);
  const shares = asked.map(({ name, claims }) => ({ name, claims: [...new Set(claims.map(plainPath))].sort() }));
  const overlaps = shares.flatMap((ours, at) => shares.slice(at + 1).flatMap((theirs) => overlapIssues(ours, theirs)));
  return overlaps.length ? Either.left(overlaps) : Either.right(shares);
}

/** The command that makes these shares. It is the same for the same shares, in whatever order they came. */
export function planCommand(id: string, shares: ReadonlyArray<Share>): string {
  const flags = shares.map(({ name, claims }) =>
    [`--worker ${name}`, ...claims.map((claim) => `--claim ${shellWord(`${name}:${claim}`)}`)].join(' '),
  );
  return `assay parallel plan --work-id ${id} ${flags.sort().join(' ')}`;
}

/**
 * The paths, from the top of the repository, that no claim takes in. `directory` is the project's folder.
 * What cannot be claimed by name is not claimed with the folder around it either.
 */
export const unclaimed = (
  directory: string,
  claims: ReadonlyArray<string>,
  paths: ReadonlyArray<string>,
): ReadonlyArray<string> =>
  paths.filter((path) => {
    const inProject = relativeTo(directory, path)?.normalize();
    return !inProject || isReserved(inProject) || !claims.some((claim) => covers(claim, inProject));
  });
