import * as Effect from 'effect/Effect';
import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import { digest } from '../../core/digest.ts';
import { LIMITS } from '../../core/documents/limits.ts';
import { CONFIG_FILES } from '../../core/hook/places.ts';
import { AGENTS_FILE } from '../../core/install/manifest.ts';
import { WORKFLOW_FILE } from '../../core/places.ts';
import { isWithin, joinPath, relativeTo } from '../../core/tree.ts';
import type { Work } from '../../core/work/state.ts';
import { Artifacts } from '../../services/artifacts.ts';
import { Files } from '../../services/files.ts';
import { agentsFileIn } from '../install/agents-file.ts';
import type { Session } from '../ledger/session.ts';
import type { Program } from '../program.ts';
import { type Carried, type CarriedFile, carriedIn, carryInto } from '../room/carry.ts';
import { noticeEdits } from './drift.ts';

// An agent can reach files that are in no tree, and that no guard therefore sees: carried files, and settings that are
// ignored or not committed. They are noted before each pass, and put back after it.

const Noted = Schema.parseJson(
  Schema.Struct({
    withCarried: Schema.Boolean,
    files: Schema.Array(
      Schema.Struct({
        path: Schema.String,
        hash: Schema.String,
        executable: Schema.Boolean,
        /** `null` for a large one, which only the run that read it can put back. */
        content: Schema.NullOr(Schema.Uint8ArrayFromBase64),
      }),
    ),
  }),
);

const NOTED_BYTES = 256 * 1024;

const settingsIn = ({ spec, checkout: prepared }: Work, checkout: string): Program<ReadonlyArray<CarriedFile>> =>
  Effect.gen(function* () {
    const files = yield* Files;
    const [, local] = CONFIG_FILES;
    const inProject = (name: string): string => joinPath(spec.directory, name);
    const own = [WORKFLOW_FILE, '.assay', AGENTS_FILE, yield* agentsFileIn(joinPath(checkout, spec.directory))];
    const isOwn = (path: string): boolean => own.some((name) => name && isWithin(path, inProject(name)));
    const paths = [...new Set([inProject(local), ...(prepared?.loose.filter(isOwn) ?? [])])];
    const found = yield* files.inspect(paths.map((path) => joinPath(checkout, path)));
    const read = yield* Effect.forEach(paths, (path) =>
      Effect.orElseSucceed(files.read(joinPath(checkout, path), LIMITS.documentBytes), () => null),
    );
    return paths.flatMap((path, at) => {
      const content = read[at];
      return content ? [{ path, content, hash: digest(content), executable: found[at]?.executable ?? false }] : [];
    });
  });

/** Gives the hash of the note, which stays in the artifact store so that it outlives a crash. */
export const noteOperatorFiles = (work: Work, checkout: string, carried: Carried): Program<string> =>
  Effect.gen(function* () {
    const withCarried = carried.source === checkout;
    const files = [
      ...(yield* settingsIn(work, checkout)),
      ...(withCarried ? (yield* carriedIn(work, checkout)).files : []),
    ];
    const noted = files.map((file) => ({ ...file, content: file.content.length > NOTED_BYTES ? null : file.content }));
    return yield* (yield* Artifacts).put(Schema.encodeSync(Noted)({ withCarried, files: noted }));
  });

export const restoreOperatorFiles = (session: Session, checkout: string, carried: Carried | null): Program<void> =>
  Effect.gen(function* () {
    const { work } = session;
    const stored =
      work.uncaptured === 'executor' && work.operatorFiles && (yield* (yield* Artifacts).get(work.operatorFiles));
    const noted = Option.getOrNull(Schema.decodeUnknownOption(Noted)(stored));
    if (!noted) return;
    const now = [
      ...(yield* settingsIn(work, checkout)),
      ...(noted.withCarried ? (yield* carriedIn(work, checkout)).files : []),
    ];
    const [was, is] = [noted.files, now].map((files) => new Map(files.map(({ path, hash }) => [path, hash])));
    const edited = now.filter(({ path, hash }) => was?.get(path) !== hash);
    yield* noticeEdits(
      session,
      edited.map(({ path, content }) => ({
        path: relativeTo(work.spec.directory, path) ?? path,
        text: new TextDecoder().decode(content),
      })),
    );
    yield* (yield* Files).remove(
      edited.filter(({ path }) => !was?.has(path)).map(({ path }) => joinPath(checkout, path)),
    );
    const originals = noted.files.flatMap((file) => {
      const content = file.content ?? carried?.files.find(({ hash }) => hash === file.hash)?.content;
      return content && is?.get(file.path) !== file.hash ? [{ ...file, content }] : [];
    });
    yield* carryInto(checkout, originals);
  });
