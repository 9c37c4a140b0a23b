import * as Effect from 'effect/Effect';
import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import { digest } from '../../core/digest.ts';
import { failure } from '../../core/errors.ts';
import { joinPath } from '../../core/tree.ts';
import { Files } from '../../services/files.ts';
import { Host } from '../../services/host.ts';
import { readText } from '../inputs/read.ts';
import type { Program } from '../program.ts';

// Each project has a file of its own, so that two `init`s need no lock and a bad entry spoils no other.

const Entry = Schema.parseJson(Schema.Struct({ root: Schema.String.pipe(Schema.pattern(/^\/[^\0]*$/)) }));

export interface Registered {
  readonly entry: string;
  /** `null` if the entry cannot be read. */
  readonly root: string | null;
}

const registryFolder: Program<string> = Effect.flatMap(
  Host,
  (host): Program<string> =>
    host
      ? Effect.succeed(joinPath(host.home, 'registry'))
      : failure('not_found', 'These services have no ASSAY_HOME to keep a registry in.', 'Use the live layer.'),
);

export const register = (root: string): Program<void> =>
  Effect.gen(function* () {
    const entry = joinPath(yield* registryFolder, `${digest(root).slice(0, 16)}.json`);
    yield* (yield* Files).write(entry, `${Schema.encodeSync(Entry)({ root })}\n`);
  });

export const registeredProjects: Program<ReadonlyArray<Registered>> = Effect.gen(function* () {
  const folder = yield* registryFolder;
  const names = (yield* (yield* Files).children(folder)).filter((name) => name.endsWith('.json'));
  const found = yield* Effect.forEach(names, (name) =>
    Effect.gen(function* () {
      const entry = joinPath(folder, name);
      const text = yield* Effect.orElseSucceed(readText(entry), () => null);
      return { entry, root: Option.getOrNull(Schema.decodeUnknownOption(Entry)(text))?.root ?? null };
    }),
  );
  return found.sort((a, b) => (a.root ?? '').localeCompare(b.root ?? '', 'en'));
});
