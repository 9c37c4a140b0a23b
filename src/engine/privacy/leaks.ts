import * as Effect from 'effect/Effect';
import { plainTitle } from '../../core/commit/account.ts';
import type { Leak } from '../../core/guards/concerns.ts';
import type { CommitId } from '../../core/primitives.ts';
import { holdsSecrets, isTemplate } from '../../core/private-files.ts';
import { sightings } from '../../core/redact/search.ts';
import { maskKnown } from '../../core/redact.ts';
import { plural, shortId } from '../../core/text.ts';
import { joinPath, pathsOf, type TreeEntry } from '../../core/tree.ts';
import { inAnyDossier } from '../../core/work/layout.ts';
import type { Work } from '../../core/work/state.ts';
import { Files } from '../../services/files.ts';
import { Git } from '../../services/git.ts';
import { advanceBranch, pinRef, workTip } from '../git/refs.ts';
import type { Program } from '../program.ts';
import { note } from '../progress.ts';
import { branchMessage } from '../repository/wording.ts';
import { fileAt, lessPublic, type Privacy, type PrivateFile, privacyAt, privacyScopeOf } from './carry.ts';

/** Shorter files are alike by chance. */
const SHORTEST_COPY = 8;
const PIECE_BYTES = 16 * 1024 * 1024;
/** Longer than any spelling of a secret's line. */
const OVERLAP_BYTES = 64 * 1024;
const NEWLINE = 0x0a;

/** The first line on which each secret stands. A binary file has no lines. */
function secretsInBlob(content: Uint8Array, secrets: ReadonlyArray<string>): ReadonlyMap<string, number | null> {
  const found = new Map<string, number | null>();
  const isBinary = content.subarray(0, 8000).includes(0);
  for (let start = 0; secrets.length && start < content.length; start += PIECE_BYTES) {
    const text = new TextDecoder().decode(content.subarray(start, start + PIECE_BYTES + OVERLAP_BYTES));
    for (const { secret, span } of sightings(text, secrets)) {
      if (found.has(secret)) continue;
      const before = (): number => content.subarray(0, start).reduce((sum, byte) => sum + Number(byte === NEWLINE), 0);
      found.set(secret, isBinary ? null : before() + text.slice(0, span[0]).split('\n').length);
    }
  }
  return found;
}

/** Of the private files that had this very size, the one with these bytes, or else one that has gone. */
const originalOf = (
  source: string,
  alike: ReadonlyArray<PrivateFile>,
  content: Uint8Array,
): Program<{ readonly kind: 'copy' | 'moved'; readonly origin: string } | null> =>
  Effect.gen(function* () {
    let gone: string | null = null;
    for (const { path } of alike) {
      const info = yield* fileAt(joinPath(source, path));
      const bytes = info && (yield* Effect.orElseSucceed(Files.read(info.target, content.length), () => null));
      if (bytes && Buffer.compare(bytes, content) === 0) return { kind: 'copy', origin: path };
      if (!info) gone = path;
    }
    return gone ? { kind: 'moved', origin: gone } : null;
  });

/** What is private among files that `base` lacks. Paths are relative to the top of the repository. */
export const leaksAmong = (
  { source, files, origins, secrets }: Privacy,
  base: string,
  entries: ReadonlyArray<TreeEntry>,
): Program<ReadonlyArray<Leak & { readonly id: string }>> =>
  Effect.gen(function* () {
    if (!files.length && !secrets.length) return [];
    const git = yield* Git;
    const isPrivate = new Set(files.map(({ path }) => path));
    const bySize = new Map<number, PrivateFile[]>();
    for (const file of files) bySize.get(file.sizeBytes)?.push(file) ?? bySize.set(file.sizeBytes, [file]);

    const values = new Map<string, ReadonlyMap<string, number | null>>();
    const originals = new Map<string, NonNullable<Effect.Effect.Success<ReturnType<typeof originalOf>>>>();
    const blobs = new Set(entries.flatMap(({ mode, id }) => (mode === '160000' ? [] : [id])));
    yield* git.eachBlob([...blobs], (id, content) =>
      Effect.gen(function* () {
        values.set(id, secretsInBlob(content, secrets));
        const alike = content.length < SHORTEST_COPY ? [] : (bySize.get(content.length) ?? []);
        const original = yield* originalOf(source, alike, content);
        if (original) originals.set(id, original);
      }),
    );

    const inName = (path: string): ReadonlyArray<string> => sightings(path, secrets).map(({ secret }) => secret);
    const seen = entries.flatMap(({ path, id }) => [...inName(path), ...(values.get(id)?.keys() ?? [])]);
    const isSecret = new Set(yield* lessPublic(base, [...new Set(seen)]));
    const onBase = new Set(originals.size ? (yield* git.files(base)).map(({ id }) => id) : []);
    const originOf = (secret: string): string => origins.get(secret) ?? 'the environment';

    return entries.flatMap(({ path, id }): ReadonlyArray<Leak & { readonly id: string }> => {
      if (isPrivate.has(path)) return [{ kind: 'file', path, id, origin: path }];
      const original = onBase.has(id) ? undefined : originals.get(id);
      // An example may be the same as a `.env` that has only ordinary values.
      const isExample = original?.kind === 'copy' && isTemplate(path) && holdsSecrets(original.origin);
      if (original && !isExample) return [{ ...original, path, id }];
      const named = inName(path).find((secret) => isSecret.has(secret));
      const held = [...(values.get(id) ?? [])].filter(([secret]) => isSecret.has(secret));
      return [
        ...(named ? [{ kind: 'name' as const, path, id, origin: originOf(named) }] : []),
        ...[...new Map(held.map(([secret, line]) => [line, originOf(secret)]))].map(([line, origin]) => ({
          kind: 'value' as const,
          path,
          id,
          line,
          origin,
        })),
      ];
    });
  });

/** The commits that were found clean, so that a run reads each once. */
const cleared = new WeakMap<Privacy, Set<string>>();

/** The paths at which a commit brings in something private. */
export const leakedBy = (
  { spec }: Work,
  privacy: Privacy,
  base: string,
  { id, parents }: { readonly id: string; readonly parents: ReadonlyArray<string> },
): Program<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const [first = [], ...others] = yield* Effect.forEach(parents.length ? parents : [base], (from) =>
      Git.changes(from, id),
    );
    const alsoChanged = others.map((changes) => new Set(pathsOf(changes)));
    const written = first.flatMap(({ path, after }) =>
      after && alsoChanged.every((paths) => paths.has(path)) ? after : [],
    );
    const leaks = yield* leaksAmong(privacy, base, written);
    // A dossier holds the brief, which the operator may keep in an ignored file.
    return pathsOf(
      leaks.filter(
        ({ kind, path, origin }) =>
          !(kind === 'copy' && inAnyDossier(spec.directory, path) && spec.handed.includes(origin)),
      ),
    );
  });

/** The commits from the first that holds something private which the tip does not, each with its first parent. */
export const leakedCommits = (work: Work, privacy: Privacy, tip: CommitId): Program<ReadonlyMap<string, string>> =>
  Effect.gen(function* () {
    const tainted = new Map<string, string>();
    if (!work.base || !(privacy.files.length || privacy.secrets.length)) return tainted;
    const base = work.base.commit;
    const clean = cleared.get(privacy) ?? new Set();
    cleared.set(privacy, clean);
    for (const commit of yield* Git.commitsSince(base, tip)) {
      const { id, parents, message } = commit;
      const goes = (): void => void tainted.set(id, parents[0] ?? base);
      if (parents.some((parent) => tainted.has(parent)) || maskKnown(message, privacy.secrets) !== message) goes();
      else if (!clean.has(id)) {
        const leaked = yield* leakedBy(work, privacy, base, commit);
        if (!leaked.length) clean.add(id);
        else if ((yield* Git.changes(id, tip)).some(({ path }) => leaked.includes(path))) goes();
      }
    }
    return tainted;
  });

/** Gives the branch's tip, once such commits are replaced by one with the same files. */
export const dropLeakedCommits = (work: Work, privacy: Privacy, tip: CommitId): Program<string> =>
  Effect.gen(function* () {
    const tainted = yield* leakedCommits(work, privacy, tip);
    if (!work.base || !tainted.size) return tip;

    const base = work.base.commit;
    let parent = tip;
    while (tainted.has(parent)) parent = tainted.get(parent) ?? base;
    const parents = (yield* Git.isAncestor(base, parent)) ? [parent] : [parent, base];
    const message = yield* branchMessage(work, { title: maskKnown(plainTitle(work), privacy.secrets) });
    const commit = yield* Git.commit({ tree: tip, parents, message });
    if (!work.spec.gated || work.run) yield* advanceBranch(work.branch, tip, commit);
    yield* Git.setRef(pinRef(work.id, 'candidate'), commit);
    yield* note(
      `The history of ${work.branch} held a secret or a private file, so ${plural(tainted.size, 'commit')} up to ${shortId(tip)} became one.`,
    );
    return commit;
  }).pipe(Effect.uninterruptible);

/** For a branch whose history is about to be published. It may have had commits since the last run. */
export const cleanHistory = (work: Work): Program<string> =>
  Effect.gen(function* () {
    return yield* dropLeakedCommits(work, yield* privacyAt(yield* privacyScopeOf(work)), yield* workTip(work));
  });
