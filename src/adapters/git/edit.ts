import * as Effect from 'effect/Effect';
import type { TreeEdit } from '../../core/tree.ts';
import { encodeName } from '../filesystem/names.ts';
import type { Answer, Cli } from './cli.ts';
import { requireTreePaths } from './paths.ts';

/** fast-import edits trees only within a commit on a branch. Reset at the end, the branch is never written. */
const BRANCH = 'refs/assay-edit';

/** As git reads a quoted path or value. */
export const quote = (path: string): string => `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;

function commandOf(edit: TreeEdit): Uint8Array[] {
  if ('remove' in edit) return [encodeName(`D ${quote(edit.path)}\n`)];
  if ('id' in edit) return [encodeName(`M ${edit.mode} ${edit.id} ${quote(edit.path)}\n`)];
  const mode = edit.executable ? '100755' : '100644';
  const content = Buffer.from(edit.content);
  return [encodeName(`M ${mode} inline ${quote(edit.path)}\ndata ${content.length}\n`), content, Buffer.from('\n')];
}

/** Reads and writes only the folders on the way to each edit, however large the tree. */
export const editTree = (git: Cli, treeId: string, edits: ReadonlyArray<TreeEdit>): Answer<string> =>
  Effect.gen(function* () {
    if (edits.length === 0) return treeId;
    yield* requireTreePaths(edits.map(({ path }) => path));
    const script = [
      `commit ${BRANCH}\nmark :1\ncommitter Assay <> 0 +0000\ndata 0\nM 040000 ${treeId} ""\n`,
      ...edits.flatMap(commandOf),
      `\nls :1 ""\nreset ${BRANCH}\n\ndone\n`,
    ];
    const { stdout } = yield* git
      .with({ settings: { 'core.ignoreCase': 'false' } })
      .mutate(['fast-import', '--quiet', '--done'], { input: Buffer.concat(script.map((part) => Buffer.from(part))) });
    return stdout.toString().slice('040000 tree '.length).trim();
  });
