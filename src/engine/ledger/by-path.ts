import * as Effect from 'effect/Effect';
import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import { LEDGER_COPY } from '../../core/dossier/paths.ts';
import { type AssayError, errorOf, failure } from '../../core/errors.ts';
import { withLineFeeds } from '../../core/ledger/chain.ts';
import { type Contents, kindOf, readContents } from '../../core/ledger/contents.ts';
import { describeParseError } from '../../core/ledger/format.ts';
import { exportedLedger, MANIFEST_FILE, MANIFEST_VERSION, Manifest } from '../../core/ledger/manifest.ts';
import { plural, some } from '../../core/text.ts';
import { joinPath } from '../../core/tree.ts';
import { Files } from '../../services/files.ts';
import { type Features, streamKinds } from '../feature.ts';
import { readText } from '../inputs/read.ts';

/** Needs no repository. */
export type OnDisk<A> = Effect.Effect<A, AssayError, Files | Features>;

export const TAKE_AGAIN = 'Take a fresh copy from where this one came from.';

const readCopy = (file: string): OnDisk<string | null> =>
  Effect.map(readText(file), (text) => text && withLineFeeds(text.replace(/^\uFEFF/, '')));

const decodeVersion = Schema.decodeUnknownOption(Schema.parseJson(Schema.Struct({ version: Schema.Int })));

/** `null` if the path is not an export. */
export const readManifest = (folder: string): OnDisk<Manifest | null> =>
  Effect.gen(function* () {
    const file = joinPath(folder, MANIFEST_FILE);
    const text = yield* readCopy(file);
    if (text === null) return null;
    if (Option.exists(decodeVersion(text), ({ version }) => version > MANIFEST_VERSION)) {
      return yield* failure(
        'ledger_too_new',
        `${file} is of a later version.`,
        'A newer Assay wrote it. Upgrade Assay.',
      );
    }
    return yield* Effect.mapError(Schema.decodeUnknown(Schema.parseJson(Manifest))(text), (error) =>
      failure('ledger_corrupt', `${file} is damaged (${describeParseError(error)}).`, TAKE_AGAIN),
    );
  });

/** Reads an `events.jsonl`, or the one in a folder. */
export const readLedgerFile = (path: string): OnDisk<Contents> =>
  Effect.gen(function* () {
    const inside = joinPath(path, LEDGER_COPY);
    const [given, within] = yield* (yield* Files).inspect([path, inside]);
    const file = within || given?.kind === 'folder' ? inside : path;
    const text = yield* readCopy(file);
    if (text === null) {
      return yield* failure('not_found', `There is no file ${file}.`, 'Give an events.jsonl, its folder or an export.');
    }
    return yield* Effect.mapError(readContents(file, text, kindOf(yield* streamKinds, text)), (damage) =>
      // Only a project's own ledgers can be repaired.
      errorOf([damage.code === 'ledger_corrupt' ? { ...damage, hint: TAKE_AGAIN } : damage]),
    );
  });

/** The same, or the only ledger of an export. */
export const readLedgerAt = (path: string): OnDisk<Contents> =>
  Effect.gen(function* () {
    const files = (yield* readManifest(path))?.ledgers.map(({ stream }) => joinPath(path, exportedLedger(stream)));
    if (files && files.length > 1) {
      return yield* failure(
        'usage',
        `${path} holds ${plural(files.length, 'ledger')}.`,
        `Name one: ${some(files, 3)}.`,
      );
    }
    return yield* readLedgerFile(files?.[0] ?? path);
  });
