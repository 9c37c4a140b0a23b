import { html, parse } from 'diff2html';
import type { DiffFile } from 'diff2html/lib/types';
import * as Arr from 'effect/Array';
import type { FilePatch } from '../../model/patch.ts';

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

export const changedFiles = (patches: ReadonlyArray<FilePatch>): ReadonlyArray<ChangedFile> =>
  patches.flatMap(({ diff, whole }) =>
    parse(revealed(diff)).map((patch) => ({
      path: patch.isDeleted ? patch.oldName : patch.newName,
      lines: patch.blocks.reduce((sum, { lines }) => sum + lines.length, 0),
      patch,
      whole,
    })),
  );

export interface Piece {
  /** The renderer has escaped all text in it. */
  readonly html: string;
  readonly lines: number;
  /** Its hunk began in the piece before. */
  readonly goesOn: boolean;
}

export const piecesOf = (patch: DiffFile): ReadonlyArray<Piece> =>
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
