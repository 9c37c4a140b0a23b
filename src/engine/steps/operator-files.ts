import * as Effect from 'effect/Effect';
import * as Schema from 'effect/Schema';
import { digest } from '../../core/digest.ts';
import { LIMITS } from '../../core/documents/source.ts';
import { AGENTS_FILE } from '../../core/install/manifest.ts';
import { CONFIG_FILES, WORKFLOW_FILE } from '../../core/places.ts';
import { isWithin, joinPath, pathsOf, relativeTo } from '../../core/tree.ts';
import { workFolder } from '../../core/work/layout.ts';
import type { Work } from '../../core/work/state.ts';
import { Artifacts } from '../../services/artifacts.ts';
import { Files } from '../../services/files.ts';
import { Git } from '../../services/git.ts';
import { agentsFileIn, readArtifact, readText } from '../files.ts';
import { localFolder } from '../git/inventory.ts';
import type { Session } from '../ledger/session.ts';
import {
  type Carried,
  type CarriedFile,
  carriedFiles,
  carriedPaths,
  carryInto,
  privacyScopeOf,
  readCarriedFile,
} from '../privacy/carry.ts';
import type { Program } from '../program.ts';
import { snapshotFiles } from '../repository/dossier.ts';

export interface DriftEdit {
  /** Relative to the project root. */
  readonly path: string;
  readonly text: string;
}

/** The snapshotted files that now read otherwise in a checkout. A missing one is simply restored. */
export const editsIn = (work: Work, checkout: string): Program<ReadonlyArray<DriftEdit>> =>
  Effect.gen(function* () {
    const { directory, texts, gated } = work.spec;
    // Whatever a checkout has of these may be the judged branch's.
    if (gated) return [];
    const dossier = Object.entries(yield* snapshotFiles(work));
    const expected = new Map(dossier.map(([name, text]) => [joinPath(workFolder(work), name), digest(text)]));
    if (texts.workflow) expected.set(WORKFLOW_FILE, texts.workflow);
    const edits: DriftEdit[] = [];
    for (const [path, hash] of expected) {
      const file = joinPath(checkout, directory, path);
      const [found] = yield* Files.inspect([file]);
      const text = found?.kind === 'file' && found.sizeBytes <= LIMITS.documentBytes ? yield* readText(file) : null;
      if (text === null || digest(text.replace(/^\uFEFF/, '')) === hash) continue;
      // A worktree holds the committed workflow, while the snapshot may be of the operator's uncommitted one.
      const [committed] =
        work.base && path === WORKFLOW_FILE ? yield* Git.read(work.base.commit, [joinPath(directory, path)]) : [];
      if (text !== committed) edits.push({ path, text });
    }
    return edits;
  });

/** Keeps an edit byte for byte, and reports it, once. The gate reads only the snapshots, so the edit has no other effect. */
const noticeEdit = (session: Session, path: string, text: string | Uint8Array): Program<void> =>
  Effect.flatMap(Artifacts.put(text), (kept) => session.decide({ kind: 'notice_drift', path, kept }));

export const noticeDrift = (session: Session, checkout: string): Program<void> =>
  Effect.flatMap(editsIn(session.work, checkout), (edits) =>
    Effect.forEach(edits, ({ path, text }) => noticeEdit(session, path, text)),
  );

// An agent can reach files that are in no tree, and that no guard therefore sees: carried files, and settings that are
// ignored or not committed. They are noted before each pass, and put back after it.

const NotedFile = Schema.Struct({
  path: Schema.String,
  hash: Schema.String,
  executable: Schema.Boolean,
  mode: Schema.optional(Schema.Number),
  target: Schema.optional(Schema.String),
  /** `null` for a large one, whose copy lies apart for as long as the pass lasts. */
  content: Schema.NullOr(Schema.Uint8ArrayFromBase64),
});

const Noted = Schema.Struct({ withCarried: Schema.Boolean, files: Schema.Array(NotedFile) });

const NOTED_BYTES = 256 * 1024;
/** The most that can be written in one piece. */
const EDITED_BYTES = 2 ** 31 - 1;

const copiesOf = (work: Work): Program<string> =>
  Effect.map(localFolder(work.id), (folder) => joinPath(folder, 'carried'));

const settingPaths = ({ spec, checkout: prepared }: Work, checkout: string): Program<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const [, local] = CONFIG_FILES;
    const inProject = (name: string): string => joinPath(spec.directory, name);
    const own = [WORKFLOW_FILE, '.assay', AGENTS_FILE, yield* agentsFileIn(joinPath(checkout, spec.directory))];
    const isOwn = (path: string): boolean => own.some((name) => name && isWithin(path, inProject(name)));
    return [...new Set([inProject(local), ...(prepared?.loose.filter(isOwn) ?? [])])];
  });

/** Gives the hash of the note, which stays in the artifact store so that it outlives a crash. */
export const noteOperatorFiles = (work: Work, checkout: string, carried: Carried): Program<string> =>
  Effect.gen(function* () {
    const withCarried = carried.source === checkout;
    const place = yield* privacyScopeOf(work);
    const settings = yield* Effect.forEach(yield* settingPaths(work, checkout), (path) =>
      readCarriedFile(checkout, path, EDITED_BYTES),
    );
    const files = [...settings.filter((file) => file !== null), ...(withCarried ? yield* carriedFiles(place) : [])];
    const isLarge = ({ content }: CarriedFile): boolean => content.length > NOTED_BYTES;
    for (const { hash, content } of files.filter(isLarge)) {
      yield* Files.write(joinPath(yield* copiesOf(work), hash), content, { private: true });
    }
    const noted = files.map((file) => ({ ...file, content: isLarge(file) ? null : file.content }));
    return yield* Artifacts.put(Schema.encodeSync(Schema.parseJson(Noted))({ withCarried, files: noted }));
  });

/** Keeps what is there now, before anything is overwritten. */
const putBack = (session: Session, checkout: string, path: string, was?: typeof NotedFile.Type): Program<void> =>
  Effect.gen(function* () {
    const { work } = session;
    const is = yield* readCarriedFile(checkout, path, EDITED_BYTES);
    const isEdited = is !== null && is.hash !== was?.hash;
    if (isEdited) yield* noticeEdit(session, relativeTo(work.spec.directory, path) ?? path, is.content);
    if (!was) return yield* Files.remove(is ? [joinPath(checkout, path)] : []);
    if (is && !isEdited && (was.mode ?? is.mode) === is.mode) return;
    const content =
      (is && !isEdited ? is.content : was.content) ??
      (yield* Files.read(joinPath(yield* copiesOf(work), was.hash), EDITED_BYTES));
    if (!content) return;
    // The operator's link stays a link. One that the agent made is never written through.
    const [top, name] = was.target && is?.target === was.target ? ['', was.target] : [checkout, path];
    yield* carryInto(top, [{ ...was, path: name, content, mode: was.mode ?? is?.mode }]);
  });

export const restoreOperatorFiles = (session: Session, checkout: string): Program<void> =>
  Effect.gen(function* () {
    const { work } = session;
    const noted =
      work.uncaptured === 'executor' && work.operatorFiles && (yield* readArtifact(Noted, work.operatorFiles));
    if (!noted) return;
    const place = { ...(yield* privacyScopeOf(work)), source: checkout };
    const present = [
      ...(yield* settingPaths(work, checkout)),
      ...(noted.withCarried ? yield* carriedPaths(place) : []),
    ];
    const was = new Map(noted.files.map((file) => [file.path, file]));
    // New files go first, since one may lie in a folder that has taken the place of a noted file.
    for (const path of new Set([...present.filter((each) => !was.has(each)), ...pathsOf(noted.files)])) {
      yield* putBack(session, checkout, path, was.get(path));
    }
    if (noted.files.some(({ content }) => !content)) yield* Files.remove([yield* copiesOf(work)]);
  });
