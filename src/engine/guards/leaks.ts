import * as Effect from 'effect/Effect';
import type { Leak } from '../../core/guards/secrets.ts';
import { holdsSecrets, isTemplate } from '../../core/private-files.ts';
import { sightings } from '../../core/redact/search.ts';
import { joinPath, type TreeEntry } from '../../core/tree.ts';
import { Files } from '../../services/files.ts';
import { Git } from '../../services/git.ts';
import type { Program } from '../program.ts';
import type { Privacy } from '../room/carry.ts';
import { fileAt, lessPublic, type PrivateFile } from '../room/private-files.ts';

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
      const bytes = info && (yield* Effect.orElseSucceed((yield* Files).read(info.target, content.length), () => null));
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
