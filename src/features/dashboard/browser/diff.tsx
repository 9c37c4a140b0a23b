import { html, parse } from 'diff2html';
import type { DiffFile } from 'diff2html/lib/types';
import * as Arr from 'effect/Array';
import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { TEST_INTEGRITY, type WatchedChange } from '../../../core/guards/verdict.ts';
import { isTestPath } from '../../../core/test-side/table.ts';
import { plural } from '../../../core/text.ts';
import type { WorkView } from '../../../core/work/status.ts';
import type { FilePatch } from '../model/api.ts';
import { Asked, Badge, Command, useFirst } from './parts.tsx';

/** A browser lays out only the pieces that are in view. */
const PIECE_LINES = 200;

export interface ChangedFile {
  readonly path: string;
  readonly lines: number;
  readonly patch: DiffFile;
  readonly whole: boolean;
}

/** They can make code read otherwise than it runs. */
const revealed = (diff: string): string =>
  diff.replace(/[\p{Bidi_Control}\u2028\u2029]/gu, (mark) => `‹U+${mark.charCodeAt(0).toString(16).toUpperCase()}›`);

const changedFiles = (patches: ReadonlyArray<FilePatch>): ReadonlyArray<ChangedFile> =>
  patches.flatMap(({ diff, whole }) =>
    parse(revealed(diff)).map((patch) => ({
      path: patch.isDeleted ? patch.oldName : patch.newName,
      lines: patch.blocks.reduce((sum, { lines }) => sum + lines.length, 0),
      patch,
      whole,
    })),
  );

export interface DiffPiece {
  /** The renderer has escaped all text in it. */
  readonly html: string;
  readonly lines: number;
  /** Its hunk began in the piece before. */
  readonly goesOn: boolean;
}

const piecesOf = (patch: DiffFile): ReadonlyArray<DiffPiece> =>
  patch.blocks.flatMap((block) =>
    Arr.chunksOf(block.lines, PIECE_LINES).map((lines, at) => ({
      html: html([{ ...patch, blocks: [{ ...block, lines }] }], {
        drawFileList: false,
        wrapLines: true,
        showInvisibles: true,
        maxLineLengthHighlight: 500,
      }),
      lines: lines.length,
      goesOn: at > 0,
    })),
  );

const FIRST_FILES = 200;

/** Files are open from the start for as long as they fit in this. */
const OPEN_LINES = 3000;

/** Past this, only what is in view is laid out. */
const EAGER_LINES = 600;

const LINE_PX = 20;

function Hunks({ patch }: { readonly patch: DiffFile }): VNode {
  const pieces = useMemo(() => piecesOf(patch), [patch]);
  if (!pieces.length) return <p class="quiet">{patch.isBinary ? 'A binary file.' : 'No line is changed.'}</p>;
  return (
    <>
      {pieces.map(({ html, lines, goesOn }, at) => (
        <div
          key={at}
          class={goesOn ? 'piece goes-on' : 'piece'}
          style={{ containIntrinsicHeight: `auto ${lines * LINE_PX}px` }}
          dangerouslySetInnerHTML={{ __html: html }}
        />
      ))}
    </>
  );
}

/** Until the guard has read it, an edited file is only `changed`. */
type TestChange = WatchedChange['change'] | 'changed';

interface FileProps extends ChangedFile {
  readonly id: string;
  readonly startsOpen: boolean;
  readonly testChange: TestChange | undefined;
}

function File({ id, path, patch, whole, startsOpen, testChange }: FileProps): VNode {
  const [isOpen, setOpen] = useState(startsOpen);
  const tooLarge = (
    <p>
      It is too large to show here. <Command line={`assay work diff ${id}`} />
    </p>
  );
  return (
    <details class="file" open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <code>{path}</code>
        {testChange && (
          <Badge
            tone={testChange === 'added' || testChange === 'extended' ? 'busy' : 'wary'}
            word={`test ${testChange}`}
          />
        )}
        {!testChange && patch.isNew && <Badge tone="quiet" word="new" />}
        {!testChange && patch.isDeleted && <Badge tone="quiet" word="deleted" />}
        {patch.newMode && <Badge tone="quiet" word={`mode ${patch.newMode}`} />}
        {whole && <span class="good">+{patch.addedLines}</span>}
        {whole && <span class="bad">−{patch.deletedLines}</span>}
      </summary>
      {isOpen && (whole ? <Hunks patch={patch} /> : tooLarge)}
    </details>
  );
}

/** As the guard found them. It judges only a green candidate, so until then the names must tell. */
function testChangesIn(view: WorkView, files: ReadonlyArray<ChangedFile>): Map<string, TestChange> {
  if (view.guards.some(({ guard }) => guard === TEST_INTEGRITY)) {
    return new Map(view.test_changes.map(({ path, change }) => [path, change]));
  }
  const tests = files.filter(({ path }) => isTestPath(path));
  return new Map(
    tests.map(({ path, patch }) => [path, patch.isNew ? 'added' : patch.isDeleted ? 'removed' : 'changed']),
  );
}

function Files({ view, patches }: { readonly view: WorkView; readonly patches: ReadonlyArray<FilePatch> }): VNode {
  const files = useMemo(() => changedFiles(patches), [patches]);
  const tests = testChangesIn(view, files);
  // A changed test can make the rest look proven, so it is read first.
  const testsFirst = files.toSorted((a, b) => Number(tests.has(b.path)) - Number(tests.has(a.path)));
  const [shown, more] = useFirst(testsFirst, FIRST_FILES);
  const isLong = files.reduce((sum, { lines }) => sum + lines, 0) > EAGER_LINES;
  let room = OPEN_LINES;
  return (
    <div class={isLong ? 'long' : ''}>
      <p class="quiet">
        {plural(new Set(files.map(({ path }) => path)).size, 'file')} changed
        {tests.size > 0 && `, ${tests.size} of them on the test side`}.
      </p>
      {shown.map((file) => {
        const startsOpen = file.lines <= room;
        if (startsOpen) room -= file.lines;
        return (
          <File
            key={`${file.path} ${file.patch.isDeleted}`}
            id={view.id}
            {...file}
            startsOpen={startsOpen}
            testChange={tests.get(file.path)}
          />
        );
      })}
      {more}
    </div>
  );
}

export const Diff = ({ view }: { readonly view: WorkView }): VNode => (
  <section aria-label="Diff" class="diff">
    <h2>Diff</h2>
    {view.candidate ? (
      <Asked topic="diff" query={{ id: view.id, candidate: view.candidate.commit }}>
        {({ patches }) => <Files view={view} patches={patches} />}
      </Asked>
    ) : (
      <p class="quiet">Nothing is changed yet.</p>
    )}
  </section>
);
