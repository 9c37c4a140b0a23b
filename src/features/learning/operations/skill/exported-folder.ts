import { join } from 'node:path';
import * as Effect from 'effect/Effect';
import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import { digest } from '../../../../core/digest.ts';
import { Strings } from '../../../../core/primitives.ts';
import { readText } from '../../../../engine/inputs/read.ts';
import type { Program } from '../../../../engine/program.ts';
import { Files } from '../../../../services/files.ts';
import type { Script } from '../../model/skill/draft.ts';

const RECEIPT = '.assay-skill.json';

/** Left by the system or by a write that was killed. Nobody would miss one. */
const LITTER = /(?:^|\/)(?:\.DS_Store|\.assay-[\w-]+\.tmp)$/;

/** Whose folder it is, and a seal for each file that Assay may have written in it. */
const Receipt = Schema.parseJson(Schema.Struct({ id: Schema.String, seals: Strings }));

/** A checkout on another system may change the line endings, which is no edit. */
const sealOf = ({ path, content }: Script): string => digest(`${path}\0${content.replaceAll('\r\n', '\n')}`);

export interface ExportedFolder {
  /** The skill that Assay exported here. `null` if it did not make the folder. */
  readonly id: string | null;
  /** Why it must be left alone. */
  readonly obstacle: 'link' | 'not_ours' | 'edited' | null;
  readonly files: ReadonlyArray<Script>;
}

export const EMPTY_FOLDER: ExportedFolder = { id: null, obstacle: null, files: [] };

export const inspectExported = (folder: string): Program<ExportedFolder> =>
  Effect.gen(function* () {
    const disk = yield* Files;
    const [info, receiptInfo] = yield* disk.inspect([folder, join(folder, RECEIPT)]);
    if (!info) return EMPTY_FOLDER;
    if (info.kind !== 'folder') return { ...EMPTY_FOLDER, obstacle: info.kind === 'link' ? 'link' : 'not_ours' };
    const paths = (yield* disk.list(folder)).filter((path) => !LITTER.test(path));
    const hasRepository = (yield* disk.children(folder)).includes('.git');
    if (!paths.length && !hasRepository) return EMPTY_FOLDER;
    const receiptText = receiptInfo?.kind === 'file' ? yield* readText(join(folder, RECEIPT)) : null;
    const receipt = Option.getOrNull(Schema.decodeUnknownOption(Receipt)(receiptText));
    if (!receipt) return { ...EMPTY_FOLDER, obstacle: 'not_ours' };

    const { id, seals } = receipt;
    const written = paths.filter((path) => path !== RECEIPT);
    const infos = yield* disk.inspect(written.map((path) => join(folder, path)));
    if (infos.some((each) => each?.kind === 'link')) return { id, obstacle: 'link', files: [] };
    const files = yield* Effect.forEach(written, (path) =>
      Effect.map(readText(join(folder, path)), (content) => ({ path, content: content ?? '' })),
    );
    const isEdited = hasRepository || files.some((file) => !seals.includes(sealOf(file)));
    return { id, obstacle: isEdited ? 'edited' : null, files };
  });

export const holdsJust = ({ files }: ExportedFolder, wanted: ReadonlyArray<Script>): boolean =>
  files.map(sealOf).sort().join() === wanted.map(sealOf).sort().join();

/** The receipt goes first and covers the old files too, so that an export that was cut short is still known as ours. */
export const writeExported = (
  folder: string,
  id: string,
  before: ExportedFolder,
  files: ReadonlyArray<Script>,
): Program<void> =>
  Effect.gen(function* () {
    const disk = yield* Files;
    const seals = [...new Set([...before.files, ...files].map(sealOf))];
    yield* disk.write(join(folder, RECEIPT), `${JSON.stringify({ id, seals })}\n`);
    const stale = before.files.filter((old) => !files.some(({ path }) => path === old.path));
    yield* disk.remove(stale.map(({ path }) => join(folder, path)));
    for (const { path, content } of files) yield* disk.write(join(folder, path), content);
  });
