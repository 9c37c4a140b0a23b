import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import * as Effect from 'effect/Effect';
import { failure } from '../../../../core/errors.ts';
import { joinPath, pathsOf, relativeTo } from '../../../../core/tree.ts';
import { datedFolder } from '../../../../engine/backup.ts';
import { requireHome } from '../../../../engine/home.ts';
import { readText } from '../../../../engine/inputs/read.ts';
import type { Applied } from '../../../../engine/install/apply.ts';
import { orRefuse, type Program } from '../../../../engine/program.ts';
import { masked } from '../../../../engine/secrets.ts';
import { Files } from '../../../../services/files.ts';
import { HomeDisk } from '../../../../services/home.ts';
import { Project } from '../../../../services/project.ts';
import type { FileSet } from '../../model/plugin/plugin-files.ts';
import { type Edit, edited, readSettingsFile, type Settings } from '../../model/plugin/settings-file.ts';
import { followLink, readExactly } from './disk.ts';

/** One file before and after. `null` is the side on which it is absent. */
export interface FileChange {
  readonly path: string;
  readonly before: string | null;
  readonly after: string | null;
  /** The name of its backup, if the file is the user's. */
  readonly keptAs?: string;
}

/** Paths are absolute. */
export interface Changed extends Applied {
  /** All of it as a unified diff, with secrets masked. */
  readonly diff: string;
}

/** What makes one of Assay's own folders hold just these files. */
export const folderChanges = (folder: string, wanted: FileSet): Program<ReadonlyArray<FileChange>> =>
  Effect.gen(function* () {
    const names = new Set([...Object.keys(wanted), ...(yield* (yield* Files).list(folder))]);
    const all = yield* Effect.forEach(names, (name) => {
      const path = joinPath(folder, name);
      return Effect.map(readText(path), (before) => ({ path, before, after: wanted[name] ?? null }));
    });
    return all.filter(({ before, after }) => before !== after);
  });

const READ_ONLY_HINT = 'Make it writable, or pass --agent for the other agent. Nothing was changed.';

/** Edits one of the user's files, where its link leads if it is one. With `dropEmpty`, a plain file that is left empty goes. */
export const settingsChanges = (
  file: string,
  editsFor: (settings: Settings) => ReadonlyArray<Edit>,
  { dropEmpty = false } = {},
): Program<ReadonlyArray<FileChange>> =>
  Effect.gen(function* () {
    const found = yield* readExactly(file);
    const source = found ?? { file, text: '' };
    const text = yield* orRefuse(edited(source, editsFor(yield* orRefuse(readSettingsFile(source)))));
    if (text === source.text) return [];
    const path = yield* followLink(file);
    const [info] = yield* (yield* Files).inspect([path]);
    if (info?.readOnly) return yield* failure('io_failed', `${path} is read-only.`, READ_ONLY_HINT);
    const after = dropEmpty && path === file && text.trim() === '{}' ? null : text;
    return [{ path, before: found?.text ?? null, after, keptAs: file.split('/').at(-1) }];
  });

/** Under `ASSAY_HOME`, the folders that this makes are closed to other users. */
const create = (path: string, text: string): Program<void> =>
  Effect.gen(function* () {
    const [inHome, disk] = [relativeTo((yield* requireHome).folder, path), yield* HomeDisk];
    yield* inHome && disk ? disk.write(inHome, text) : (yield* Files).write(path, text);
  });

const backupFolder: Program<string> = Effect.flatMap(requireHome, ({ folder }) =>
  Effect.updateService(datedFolder('backups'), Project, (project) => ({ ...project, store: folder })),
);

const diffOf = ({ path, before, after }: FileChange): string => {
  const side = (text: string | null): string => (text === null ? '/dev/null' : path);
  const options = { headerOptions: FILE_HEADERS_ONLY, context: 2 };
  return createTwoFilesPatch(side(before), side(after), before ?? '', after ?? '', undefined, undefined, options);
};

/** Backs up the user's files, then makes the changes in their order. */
export const applyChanges = (changes: ReadonlyArray<FileChange>, dryRun: boolean): Program<Changed> =>
  Effect.gen(function* () {
    const files = yield* Files;
    const kept = changes.filter(({ before, keptAs }) => keptAs && before !== null);
    const backup = kept.length ? yield* backupFolder : null;
    if (!dryRun) {
      for (const { keptAs = '', before } of kept) yield* create(joinPath(backup, keptAs), before ?? '');
      for (const change of changes) {
        if (change.after === null) yield* files.remove([change.path]);
        else if (change.keptAs) yield* files.write(change.path, change.after, { preserve: true });
        else yield* create(change.path, change.after);
      }
    }
    return {
      created: pathsOf(changes.filter(({ before }) => before === null)),
      updated: pathsOf(changes.filter(({ before, after }) => before !== null && after !== null)),
      removed: pathsOf(changes.filter(({ after }) => after === null)),
      backup,
      diff: (yield* Effect.forEach(changes, (change) => masked(diffOf(change)))).join(''),
    };
  });
