import * as Either from 'effect/Either';
import * as Schema from 'effect/Schema';
import { digest } from '../digest.ts';
import type { Parsed, Source } from '../documents/source.ts';
import { issue } from '../issue.ts';
import { Hash } from '../primitives.ts';

export const MANIFEST_FILE = '.assay/install.json';

/** Of this file, Assay owns only its block. */
export const AGENTS_FILE = 'AGENTS.md';

/** `upgrade` removes what a manifest lists, so none may reach the settings or anything outside `.assay`. */
const OwnedPath = Schema.String.pipe(Schema.pattern(/^(?:AGENTS\.md|\.assay(?:\/(?!\.\.?(?:\/|$))[\w.-]+){2,})$/));

/** What Assay wrote and still owns. It holds no time, so that the same install always gives the same bytes. */
const InstallManifest = Schema.Struct({
  /** The release that last changed an owned file. */
  version: Schema.String,
  wrappers: Schema.Boolean,
  files: Schema.Record({ key: OwnedPath, value: Hash }),
});
export type InstallManifest = typeof InstallManifest.Type;

/** Blind to what git and editors do to line ends and to the start of a file. */
export const ownedHash = (text: string): string => digest(text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n'));

const decode = Schema.decodeUnknownEither(Schema.parseJson(InstallManifest));

export const parseManifest = ({ file, text }: Source): Parsed<InstallManifest> =>
  Either.mapLeft(decode(text), () => [
    issue(
      'invalid_input',
      `${file} is not a list of the files that Assay owns.`,
      `Put it back with \`git restore ${file}\`, or delete it and run \`assay init\`.`,
    ),
  ]);

export function manifestText({ version, wrappers, files }: InstallManifest): string {
  const sorted = Object.entries(files).sort(([a], [b]) => (a < b ? -1 : 1));
  return `${JSON.stringify({ version, wrappers, files: Object.fromEntries(sorted) }, null, 2)}\n`;
}

export type OwnedState = 'current' | 'missing' | 'outdated' | 'obsolete' | 'edited';

/** From three hashes: of what is on disk, of what Assay last wrote there, and of what this release would write. */
export function ownedStateOf(found: string | null, recorded: string | null, wanted: string | null): OwnedState {
  if (found === wanted) return 'current';
  if (found === null) return 'missing';
  if (found !== recorded) return 'edited';
  return wanted === null ? 'obsolete' : 'outdated';
}

/** Prereleases count as their release. */
export const isNewer = (version: string, than: string): boolean =>
  version.replace(/[-+].*/, '').localeCompare(than.replace(/[-+].*/, ''), 'en', { numeric: true }) > 0;

const BEGIN = '<!-- assay:begin -->';
const END = '<!-- assay:end -->';
const MARKER = /(?<=^\uFEFF?)<!-- assay:(?:begin|end) -->(?=[ \t]*$)/gm;

/** A file cut around Assay's block, markers included. Without a block, all of it is `before`. */
interface AroundBlock {
  readonly before: string;
  readonly block: string | null;
  readonly after: string;
}

export const blockOf = (body: string): string => [BEGIN, body, END].join('\n\n');

export function findBlock({ file, text }: Source): Parsed<AroundBlock> {
  const [begin, end, another] = text.matchAll(MARKER);
  if (!begin) return Either.right({ before: text, block: null, after: '' });
  if (begin[0] !== BEGIN || end?.[0] !== END || another) {
    const hint = `Leave one ${BEGIN} line and one ${END} line after it, or remove the block with both.`;
    return Either.left([issue('invalid_input', `The markers of Assay's block in ${file} do not pair up.`, hint)]);
  }
  const stop = end.index + END.length;
  return Either.right({
    before: text.slice(0, begin.index),
    block: text.slice(begin.index, stop),
    after: text.slice(stop),
  });
}

/** The file with this block in place of the old one, or else at its end. It takes on the file's line ends. */
export function withBlock({ before, block: old, after }: AroundBlock, block: string): string {
  const eol = /\r?\n/.exec(`${before}${old ?? ''}${after}`)?.[0] ?? '\n';
  const written = block.replaceAll('\n', eol);
  if (old !== null) return before + written + after;
  const gap = before.trim() ? eol.repeat(before.endsWith('\n') ? 1 : 2) : '';
  return before + gap + written + eol;
}

/** Whether the second text has a block, and differs from the first in nothing else. */
export const differsOnlyInBlock = (was: string, is: string): boolean =>
  Either.match(Either.all([findBlock({ file: '', text: was }), findBlock({ file: '', text: is })]), {
    onLeft: () => false,
    onRight: ([old, now]) => now.block !== null && ownersText(old) === ownersText(now),
  });

const ownersText = ({ before, after }: AroundBlock): string =>
  [before.trim(), after.trim()].filter(Boolean).join('\n\n').replaceAll('\r\n', '\n');
