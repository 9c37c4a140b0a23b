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

export type Standing = 'current' | 'missing' | 'outdated' | 'obsolete' | 'edited';

/** From three hashes: of what is on disk, of what Assay last wrote there, and of what this release would write. */
export function standingOf(found: string | null, recorded: string | null, wanted: string | null): Standing {
  if (found === wanted) return 'current';
  if (found === null) return 'missing';
  if (found !== recorded) return 'edited';
  return wanted === null ? 'obsolete' : 'outdated';
}

/** Prereleases count as their release. */
export const isNewer = (version: string, than: string): boolean =>
  version.replace(/[-+].*/, '').localeCompare(than.replace(/[-+].*/, ''), 'en', { numeric: true }) > 0;
