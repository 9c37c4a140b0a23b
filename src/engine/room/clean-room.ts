import * as Effect from 'effect/Effect';
import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import { SETUP_INPUT_GLOBS } from '../../core/detect/setup-inputs.ts';
import { fingerprint } from '../../core/digest.ts';
import { matcher } from '../../core/globs.ts';
import { Strings } from '../../core/primitives.ts';
import type { WorkSpec } from '../../core/spec/work-spec.ts';
import { joinPath, pathsOf, relativeTo, type TreeEntry } from '../../core/tree.ts';
import { perishable, removals } from '../../core/validation/strays.ts';
import { Files } from '../../services/files.ts';
import { Git } from '../../services/git.ts';
import { readText } from '../inputs/read.ts';
import type { Session } from '../ledger/session.ts';
import type { Program, Scoped } from '../program.ts';
import type { Carried } from './carry.ts';
import { claimRoom } from './pool.ts';
import { prepareCopy, type SetupFailure } from './setup.ts';

/** A place that holds one tree, in which validations run. */
export interface Room {
  /** The top of the copy. */
  readonly top: string;
  readonly setupFailure: SetupFailure | null;
  /** Undoes what a validation did to tracked files, and says whether any others have appeared. */
  readonly tidy: Program<boolean>;
  /** Goes back to the base, leaving nothing of the tree or of what the checks made from it. */
  readonly vacate: Program<void>;
}

/** What Setup and Carry made in a room, and from which inputs. */
const Furnishing = Schema.Struct({ key: Schema.String, paths: Strings, stamps: Schema.String, top: Strings });
type Furnishing = typeof Furnishing.Type;

const decodeFurnishing = Schema.decodeUnknownOption(Schema.parseJson(Furnishing));

const isManifest = matcher(SETUP_INPUT_GLOBS);

function setupKey({ directory, workflow }: WorkSpec, carried: Carried, files: ReadonlyArray<TreeEntry>): string {
  const isListed = matcher(workflow.setup.flatMap(({ inputs }) => inputs));
  const isInput = ({ path }: TreeEntry): boolean => isManifest(path) || isListed(relativeTo(directory, path) ?? '..');
  return fingerprint([directory, workflow.setup, carried.key, workflow.setup.length ? files.filter(isInput) : []]);
}

const stampsOf = (top: string, paths: ReadonlyArray<string>): Program<string> =>
  Effect.flatMap(Files, (files) => files.inspect(paths.map((path) => joinPath(top, path)))).pipe(
    Effect.map((found) => fingerprint(found.map((info) => info?.stamp))),
  );

/** In a long row of checks most touch nothing, which the files' stamps show at far less cost than git. */
function tidying(top: string, sync: Program<boolean>): Program<boolean> {
  const stampsNow = Effect.flatMap(Files, (files) => files.list(top)).pipe(
    Effect.flatMap((paths) =>
      Effect.map(stampsOf(top, [...paths, '.git/HEAD', '.git/index']), (stamps) => fingerprint([paths, stamps])),
    ),
  );
  let syncs = 0;
  let last: { readonly stamps: string; readonly hasStrays: boolean } | null = null;
  return Effect.gen(function* () {
    if (last && last.stamps === (yield* stampsNow)) return last.hasStrays;
    const hasStrays = yield* sync;
    last = ++syncs > 1 ? { stamps: yield* stampsNow, hasStrays } : null;
    return hasStrays;
  });
}

/**
 * Syncs a kept copy outside the checkout to a tree. Afterwards it holds the tree's files, what Carry and Setup made,
 * and nothing else. Setup runs again only if its inputs, or the files that it made, have changed.
 */
export const enterCleanRoom = (session: Session, carried: Carried, tree: string, parent: string): Scoped<Room> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const disk = yield* Files;
    const { spec } = session.work;
    const room = yield* claimRoom(session.id);
    const top = joinPath(room, 'tree');
    const record = `${room}.json`;
    const sync = git.materialize(room, tree, parent);

    const strays = yield* sync;
    const furnished = spec.workflow.setup.length > 0 || carried.files.length > 0;
    const files = furnished || strays.length ? yield* git.files(tree) : [];
    const tracked = pathsOf(files);
    const key = setupKey(spec, carried, files);
    const last = Option.getOrNull(decodeFurnishing(yield* readText(record)));
    const current = last?.key === key && last.stamps === (yield* stampsOf(top, last.paths)) ? last : null;

    const spared = new Set(current?.paths);
    const doomed = perishable(strays, tracked).filter((path) => !spared.has(path));
    const isDoomed = new Set(doomed);
    // A folder that Setup made stays even when it is empty.
    const kept = [
      ...tracked,
      ...strays.filter((path) => !isDoomed.has(path)),
      ...(current?.top ?? []).map((path) => `${path}/`),
    ];
    yield* disk.remove(removals(doomed, kept).map((path) => joinPath(top, path)));

    let made: Furnishing['paths'] = current?.paths ?? [];
    const vacate = Effect.gen(function* () {
      const left = yield* git.materialize(room, parent, parent);
      const furniture = new Set(made);
      const strangers = perishable(left, pathsOf(yield* git.files(parent))).filter((path) => !furniture.has(path));
      yield* disk.remove(strangers.map((path) => joinPath(top, path)));
    });
    if (!current) {
      yield* disk.remove([record]);
      const setupFailure = yield* prepareCopy(session, carried, top, 'clean room');
      if (setupFailure) return { top, setupFailure, tidy: Effect.succeed(false), vacate };
      made = furnished ? perishable(yield* sync, tracked) : [];
      const names = furnished ? yield* disk.children(joinPath(top, spec.directory)) : [];
      const furnishing: Furnishing = {
        key,
        paths: made,
        stamps: yield* stampsOf(top, made),
        top: names.map((name) => joinPath(spec.directory, name)),
      };
      yield* disk.write(record, JSON.stringify(furnishing));
    }
    return {
      top,
      setupFailure: null,
      tidy: tidying(
        top,
        Effect.map(sync, (found) => found.length > made.length),
      ),
      vacate,
    };
  });
