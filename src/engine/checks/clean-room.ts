import * as Effect from 'effect/Effect';
import * as Schema from 'effect/Schema';
import { planSetup, planTextsAmong } from '../../core/detect/setup-plan.ts';
import { fingerprint } from '../../core/digest.ts';
import { type AssayError, errorOf, failure } from '../../core/errors.ts';
import { type CommitId, Strings, type TreeId } from '../../core/primitives.ts';
import { redact } from '../../core/redact.ts';
import { blockedIssue, type NeededGrant, withNote } from '../../core/sandbox/diagnose.ts';
import { cachesIn } from '../../core/sandbox/policy.ts';
import type { SetupCommand } from '../../core/spec/work-spec.ts';
import { oneLine } from '../../core/text.ts';
import { foldersOf, joinPath, pathsOf } from '../../core/tree.ts';
import { stoppingAtFailure } from '../../core/validation/every-line.ts';
import { excerpt, outcomeOf } from '../../core/validation/outcome.ts';
import { isCargoManifest, perishable, removals } from '../../core/validation/untracked.ts';
import { Files } from '../../services/files.ts';
import { Git } from '../../services/git.ts';
import { Lock } from '../../services/lock.ts';
import { Project } from '../../services/project.ts';
import { Runner } from '../../services/runner.ts';
import { claimFolder, decodeStored, presentIn, readText } from '../files.ts';
import { textsIn } from '../git/trees.ts';
import { streamOf } from '../ledger/history.ts';
import { carryInto } from '../privacy/carry.ts';
import type { Program, Scoped } from '../program.ts';
import { note } from '../progress.ts';
import {
  afterAmending,
  type CommandContext,
  type CommandPlace,
  privateFilesIn,
  shellForSetup,
  sweepPrivate,
} from './confine.ts';

const SETUP_TIMEOUT_MS = 60 * 60_000;
const SHOWN_CHARS = 1500;

/** In a folder shared with a checkout, Cargo would take what was built there for the room's. */
export const OWN_BUILD_FOLDER = { CARGO_TARGET_DIR: null };

export const shellLine = (command: string): ReadonlyArray<string> => ['bash', '-o', 'pipefail', '-c', command];

export interface SetupFailure {
  readonly detail: string;
  readonly output: string;
  /** What it seems to have needed, and the sandbox kept from it. */
  readonly withheld: ReadonlyArray<NeededGrant>;
}

/** `null` means that all went well. `base` is a commit that no agent wrote. */
export const runSetup = (
  context: CommandContext,
  place: CommandPlace,
  base: CommitId,
  commands: ReadonlyArray<SetupCommand>,
): Program<SetupFailure | null> =>
  Effect.gen(function* () {
    if (!commands.length) return null;
    const { owner, directory, carried, afterProcess = Effect.void } = context;
    const cwd = joinPath(place.top, directory);
    const shell = yield* shellForSetup(context, place, base);
    for (const { command } of commands) {
      yield* note(`Setup in the ${place.isClean ? 'clean room' : 'worktree'}: ${oneLine(command)}`);
      const ran = yield* shell.run({
        argv: shellLine(stoppingAtFailure(command)),
        cwd,
        env: { CI: 'true', ...(place.isClean && OWN_BUILD_FOLDER) },
        owner,
        timeoutMs: SETUP_TIMEOUT_MS,
      });
      yield* afterProcess;
      const { status, detail } = outcomeOf(ran, SETUP_TIMEOUT_MS);
      if (status === 'passed') continue;
      const withheld = yield* shell.diagnose({ output: ran.output, command, scripts: [], cwd });
      const output = redact(withNote(ran.output, withheld), carried.secrets);
      return { detail: `Setup \`${oneLine(command)}\` ${detail}`, output, withheld };
    }
    return null;
  }).pipe(Effect.scoped);

export const setupError = (
  id: string,
  { detail, output, withheld }: SetupFailure,
  retry = `assay work resume ${id}`,
): AssayError =>
  withheld.length
    ? errorOf([blockedIssue({ what: detail, output, withheld }, afterAmending(id, retry))])
    : failure(
        'setup_failed',
        `${detail}.\n${excerpt(output, SHOWN_CHARS)}`.trimEnd(),
        `Fix the cause and run \`${retry}\`. If "## Setup" in WORKFLOW.md must change, run \`assay work amend ${id}\` first.`,
      );

export const ROOMS = 16;

export const roomsIn = (workspace: string): string => joinPath(workspace, 'rooms');

/** Takes the first free clean room. Low numbers go first, so the usual run finds Setup already done. */
const claimRoom = (owner: string): Scoped<string> =>
  Effect.gen(function* () {
    const room = yield* claimFolder(roomsIn((yield* Project).workspace), `the checks of ${owner}`, ROOMS);

    // A name left here is of a run that was killed, whose checks may still be writing here.
    const ownerFile = `${room}.owner`;
    const last = yield* readText(ownerFile);
    if (last && !(yield* Lock.holder(streamOf(last)))) yield* Runner.reap(last);
    yield* Effect.acquireRelease(Files.write(ownerFile, owner), () => Effect.ignore(Files.remove([ownerFile])));
    return room;
  });

/** A room that has been held since it was synced, and in which nothing has run. */
export interface SyncedRoom {
  readonly room: string;
  readonly tree: TreeId;
  readonly parent: CommitId;
  readonly untracked: ReadonlyArray<string>;
}

export const syncRoom = (owner: string, tree: TreeId, parent: CommitId): Scoped<SyncedRoom> =>
  Effect.gen(function* () {
    const room = yield* claimRoom(owner);
    return { room, tree, parent, untracked: yield* Git.materialize(room, tree, parent) };
  });

/** A place that holds one tree, in which validations run. */
export interface Room extends CommandPlace {
  readonly setupFailure: SetupFailure | null;
  /** Undoes what a validation did to tracked files, and says whether any others are not as Setup left them. */
  readonly tidy: Program<boolean>;
  /** Notes the state of a tidy room. Its result goes back there, or says that some file is past restoring. */
  readonly checkpoint: Program<Program<boolean>>;
  /** Goes back to the tree and what Setup makes of it. */
  readonly reset: Program<SetupFailure | null>;
  /** Goes back to the base, leaving nothing of the tree or of what the checks made from it. */
  readonly vacate: Program<void>;
}

/** Some untracked files of a room, at one moment. */
const Layer = Schema.Struct({ paths: Strings, stamps: Schema.String });
type Layer = typeof Layer.Type;

/** What Carry and Setup's installs made, and from which inputs. */
const Installed = Schema.Struct({ installs: Schema.String, ...Layer.fields, private: Strings });

const stampsOf = (top: string, paths: ReadonlyArray<string>, ofFolders = false): Program<string> =>
  Files.inspect(paths.map((path) => joinPath(top, path))).pipe(
    Effect.map((found) => fingerprint(found.map((info) => (info?.kind === 'folder' && !ofFolders) || info?.stamp))),
  );

const isIntact = (top: string, layers: ReadonlyArray<Layer>): Program<boolean> =>
  Effect.every(layers, ({ paths, stamps }) => Effect.map(stampsOf(top, paths), (now) => now === stamps));

const beyond = (layers: ReadonlyArray<Layer>, paths: ReadonlyArray<string>): ReadonlyArray<string> => {
  const known = new Set(layers.flatMap((layer) => layer.paths));
  return paths.filter((path) => !known.has(path));
};

/** The layers, and one more for those of the paths that they lack. */
const withLayer = (
  top: string,
  layers: ReadonlyArray<Layer>,
  all: ReadonlyArray<string>,
): Program<ReadonlyArray<Layer>> => {
  const paths = beyond(layers, all);
  return Effect.map(stampsOf(top, paths), (stamps) => [...layers, { paths, stamps }]);
};

/** In a long row of checks most touch nothing, which the files' stamps show at far less cost than git. */
function tidying(top: string, sync: Program<boolean>): Program<boolean> {
  const stampsNow = Effect.gen(function* () {
    const paths = yield* Files.list(top);
    const folders = new Set(['', ...paths.flatMap(foldersOf)]);
    return fingerprint([paths, yield* stampsOf(top, [...paths, ...folders, '.git/HEAD', '.git/index'], true)]);
  });
  let syncs = 0;
  let last: { readonly stamps: string; readonly hasUntracked: boolean } | null = null;
  return Effect.gen(function* () {
    if (last && last.stamps === (yield* stampsNow)) return last.hasUntracked;
    const hasUntracked = yield* sync;
    last = ++syncs > 1 ? { stamps: yield* stampsNow, hasUntracked } : null;
    return hasUntracked;
  });
}

/** In the private folders, what one check may leave for the next. Tools leave the rest for themselves. */
const MAY_BE_HANDED_ON =
  /^tmp\/(?!node-compile-cache|v8-compile-cache|hsperfdata_|pytest-of-|jest|uv-)[^/.][^/]*\.\w+$|^(?:tmp|home)\/(?:build|out|dist|bin|coverage|venv)$/;

/** Uv keeps what it built from a folder until that folder's `pyproject.toml` is written again. */
const expireWheels = (top: string, tracked: ReadonlyArray<string>): Program<void> =>
  Effect.gen(function* () {
    const paths = tracked.filter((path) => /(?:^|\/)(?:pyproject\.toml|setup\.py)$/.test(path));
    for (const { path, kind, sizeBytes, executable } of yield* presentIn(top, paths)) {
      const content = kind === 'file' && (yield* Files.read(joinPath(top, path), sizeBytes));
      if (content) yield* Files.write(joinPath(top, path), content, { executable });
    }
  });

/**
 * Syncs a kept copy outside the checkout to a tree. Afterwards it holds the tree's files, what Carry and Setup made,
 * and nothing else. Installs run again only if their inputs, or the files that they made, have changed.
 */
export const enterCleanRoom = (
  context: CommandContext,
  setup: ReadonlyArray<SetupCommand>,
  tree: TreeId,
  parent: CommitId,
  synced?: SyncedRoom,
): Scoped<Room> =>
  Effect.gen(function* () {
    const { owner, directory, carried } = context;
    const { room, untracked: found } = synced ?? (yield* syncRoom(owner, tree, parent));
    const top = joinPath(room, 'tree');
    const record = `${room}.json`;
    const place = { top, isClean: true, privateFolder: joinPath(room, 'private') };
    const privateFiles = privateFilesIn(place);
    const files = yield* Effect.cached(Git.files(tree));
    const cargo = yield* Effect.cached(
      Effect.flatMap(files, (all) => textsIn(tree, pathsOf(all).filter(isCargoManifest))),
    );
    const perishableAmong = (untracked: ReadonlyArray<string>): Program<ReadonlyArray<string>> =>
      untracked.length ? Effect.map(cargo, (manifests) => perishable(untracked, manifests)) : Effect.succeed([]);

    /** The untracked files as last seen, and those that Carry and Setup made: the installs' first. */
    let untracked = found;
    let prepared: ReadonlyArray<Layer> = [];
    /** What the installs, and then all of Setup, left in the private home and temporary folder. */
    let installedPrivately: ReadonlyArray<string> = [];
    let preparedPrivately: ReadonlyArray<string> = [];
    const sync = Effect.gen(function* () {
      untracked = yield* Git.materialize(room, tree, parent);
      return yield* perishableAmong(untracked);
    });
    const sweep = (layers: ReadonlyArray<Layer>, held = files): Program<void> =>
      Effect.gen(function* () {
        const unwanted = new Set(beyond(layers, yield* perishableAmong(untracked)));
        if (!unwanted.size) return;
        untracked = untracked.filter((path) => !unwanted.has(path));
        const kept = [...pathsOf(yield* held), ...untracked, ...layers.flatMap(({ paths }) => paths)];
        yield* Files.remove(removals([...unwanted], kept).map((path) => joinPath(top, path)));
      });

    const setUp = Effect.gen(function* () {
      const hadUntracked = (yield* perishableAmong(untracked)).length > 0;
      const entries = setup.length || hadUntracked ? yield* files : [];
      const paths = pathsOf(entries);
      const texts = yield* textsIn(tree, setup.length ? planTextsAmong(paths) : []);
      const plan = planSetup(setup, directory, { paths, texts });
      const inputs = entries.filter(({ path }) => plan.files.has(path));
      const reach = context.isConfined && context.access;
      const installs = fingerprint([directory, plan.installs, carried.key, inputs, [...plan.names], reach]);

      const last = decodeStored(Installed, yield* readText(record));
      // An install may have done nothing but fill the cache.
      const cacheMark = joinPath(cachesIn((yield* Project).workspace), 'installed');
      const [cache] = yield* Files.inspect([cacheMark]);
      const isKept =
        last?.installs === installs && (cache || !reach || !plan.installs.length) && (yield* isIntact(top, [last]));
      prepared = isKept ? [last] : [];
      installedPrivately = isKept ? last.private : [];
      yield* sweep(prepared);
      yield* sweepPrivate(place, installedPrivately);
      if (!prepared.length || !plan.installs.length || plan.builds.length) yield* expireWheels(top, paths);
      if (!prepared.length) {
        yield* Files.remove([record]);
        yield* carryInto(top, carried.files);
        const failed = yield* runSetup(context, place, parent, plan.installs);
        if (failed) return failed;
        prepared = yield* withLayer(top, [], plan.installs.length || carried.files.length ? yield* sync : []);
        installedPrivately = yield* privateFiles;
        if (reach && plan.installs.length && !cache) yield* Files.write(cacheMark, '');
        yield* Files.write(record, JSON.stringify({ installs, ...prepared[0], private: installedPrivately }));
      }
      const failed = yield* runSetup(context, place, parent, plan.builds);
      if (!failed && plan.builds.length) prepared = yield* withLayer(top, prepared, yield* sync);
      preparedPrivately = plan.builds.length ? yield* privateFiles : installedPrivately;
      return failed;
    });

    const setupFailure = yield* setUp;
    const differs = Effect.gen(function* () {
      return beyond(prepared, yield* sync).length > 0 || !(yield* isIntact(top, prepared));
    });
    const leftPrivately = Effect.map(privateFiles, (paths) =>
      paths.some((path) => MAY_BE_HANDED_ON.test(path) && !preparedPrivately.includes(path)),
    );
    return {
      ...place,
      setupFailure,
      tidy: setupFailure
        ? Effect.succeed(false)
        : Effect.zipWith(tidying(top, differs), leftPrivately, (a, b) => a || b),
      checkpoint: Effect.gen(function* () {
        const layers = yield* withLayer(top, prepared, yield* perishableAmong(untracked));
        return Effect.all([sync, sweep(layers), sweepPrivate(place, yield* privateFiles)]).pipe(
          Effect.zipRight(isIntact(top, layers)),
        );
      }),
      reset: Effect.zipRight(sync, setUp),
      vacate: Effect.gen(function* () {
        untracked = yield* Git.materialize(room, parent, parent);
        yield* sweep(prepared.slice(0, 1), Git.files(parent));
        yield* sweepPrivate(place, installedPrivately);
      }),
    };
  });
