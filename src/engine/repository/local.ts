// Notes on a work's surroundings. They name the operator's own files, so they stay out of the ledger, which is published.
import * as Effect from 'effect/Effect';
import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import { joinPath } from '../../core/tree.ts';
import { Files } from '../../services/files.ts';
import { Project } from '../../services/project.ts';
import { readText } from '../inputs/read.ts';
import type { Program } from '../program.ts';

export const localFolder = (id: string): Program<string> =>
  Effect.map(Project, ({ store }) => joinPath(store, 'local', id));

export interface LocalNote<A> {
  /** `null` if there is none, as in a clone. */
  readonly read: Program<A | null>;
  readonly write: (value: A) => Program<void>;
}

export function localNote<A, I>(id: string, name: string, schema: Schema.Schema<A, I>): LocalNote<A> {
  const path = Effect.map(localFolder(id), (folder) => joinPath(folder, `${name}.json`));
  return {
    read: Effect.gen(function* () {
      // Mostly there is none, which this tells sooner than a read.
      const [found] = yield* (yield* Files).inspect([yield* path]);
      const text = found && (yield* readText(yield* path));
      return text ? Option.getOrNull(Schema.decodeUnknownOption(Schema.parseJson(schema))(text)) : null;
    }),
    write: (value) =>
      Effect.gen(function* () {
        yield* (yield* Files).write(yield* path, JSON.stringify(Schema.encodeSync(schema)(value)), { private: true });
      }),
  };
}
