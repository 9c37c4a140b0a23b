import { constants } from 'node:buffer';
import { createHash } from 'node:crypto';
import { chmodSync, existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import * as Schema from 'effect/Schema';
import { Hash } from '../../core/primitives.ts';
import { Artifacts } from '../../services/artifacts.ts';
import { Project } from '../../services/project.ts';
import { makeFolder, writeAtomically } from './atomic-write.ts';
import { onDisk } from './disk.ts';

const isHash = Schema.is(Hash);

/** The same as `digest` of core, at native speed. */
const hashOf = (content: string | Uint8Array): string => createHash('sha256').update(content).digest('hex');

function readIntact(path: string, hash: string): Buffer | null {
  if (!existsSync(path)) return null;
  const bytes = readFileSync(path);
  return hashOf(bytes) === hash ? bytes : null;
}

const textOf = (bytes: Buffer | null): string | null => bytes?.toString('utf8', 0, constants.MAX_STRING_LENGTH) ?? null;

/** One `<store>/artifacts/sha256/<prefix>/<hash>` for each text. */
export const artifactsLayer: Layer.Layer<Artifacts, never, Project> = Layer.effect(
  Artifacts,
  Effect.map(Project, ({ store }) => {
    const root = join(store, 'artifacts', 'sha256');
    const locate = (hash: string): string => (isHash(hash) ? `${root}/${hash.slice(0, 2)}/${hash}` : root);

    // Closing the folder also covers what was stored in it with an open mode.
    let closed = false;
    const close = (): void => {
      makeFolder(root, { durable: true });
      if (statSync(root).uid === process.getuid?.()) chmodSync(root, 0o700);
      closed = true;
    };

    return Artifacts.of({
      locate,
      put: (text) => {
        const hash = hashOf(text);
        return onDisk('write', locate(hash), (path) => {
          if (!closed) close();
          if (readIntact(path, hash) === null) writeAtomically(path, text, { mode: 0o600, durable: true });
          return hash;
        });
      },
      get: (hash) =>
        isHash(hash) ? onDisk('read', locate(hash), (path) => textOf(readIntact(path, hash))) : Effect.succeed(null),
      remove: (hash) =>
        isHash(hash) ? onDisk('remove', locate(hash), (path) => rmSync(path, { force: true })) : Effect.void,
    });
  }),
);
