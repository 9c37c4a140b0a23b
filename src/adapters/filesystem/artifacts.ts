import { createHash } from 'node:crypto';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import * as Schema from 'effect/Schema';
import type { AssayError } from '../../core/errors.ts';
import { Hash } from '../../core/primitives.ts';
import { Artifacts } from '../../services/artifacts.ts';
import { Project } from '../../services/project.ts';
import { ioFailure } from './io-failure.ts';
import { writeDurably } from './ledger-durability.ts';

const isHash = Schema.is(Hash);

/** The same as `digest` of core, at native speed. */
const hashOf = (content: string | Uint8Array): string => createHash('sha256').update(content).digest('hex');

function readIntact(path: string, hash: string): string | null {
  if (!existsSync(path)) return null;
  const bytes = readFileSync(path);
  return hashOf(bytes) === hash ? bytes.toString('utf8') : null;
}

/** One `<store>/artifacts/sha256/<prefix>/<hash>` for each text. */
export const artifactsLayer: Layer.Layer<Artifacts, never, Project> = Layer.effect(
  Artifacts,
  Effect.map(Project, ({ store }) => {
    const root = join(store, 'artifacts', 'sha256');
    const locate = (hash: string): string => (isHash(hash) ? `${root}/${hash.slice(0, 2)}/${hash}` : root);
    const at = <A>(hash: string, action: string, use: (path: string) => A): Effect.Effect<A, AssayError> =>
      Effect.try({ try: () => use(locate(hash)), catch: (cause) => ioFailure(action, locate(hash), cause) });

    return Artifacts.of({
      locate,
      put: (text) => {
        const hash = hashOf(text);
        return at(hash, 'write', (path) => {
          if (readIntact(path, hash) === null) writeDurably(path, text);
          return hash;
        });
      },
      get: (hash) => (isHash(hash) ? at(hash, 'read', (path) => readIntact(path, hash)) : Effect.succeed(null)),
      remove: (hash) => (isHash(hash) ? at(hash, 'remove', (path) => rmSync(path, { force: true })) : Effect.void),
    });
  }),
);
