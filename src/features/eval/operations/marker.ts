import * as fs from 'node:fs';
import { join } from 'node:path';
import * as Effect from 'effect/Effect';
import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import { onDisk, removeAll, unlessAbsent } from '../../../adapters/filesystem/disk.ts';
import type { Answer } from '../../../adapters/git/cli.ts';
import { digest, fingerprint } from '../../../core/digest.ts';
import { failure } from '../../../core/errors.ts';
import { MARKER } from './place.ts';

/** Which folder Assay made, and the seal of each thing that it put there. */
const Marker = Schema.Struct({
  version: Schema.Literal(1),
  root: Schema.String,
  made: Schema.Record({ key: Schema.String, value: Schema.String }),
});
type Marker = typeof Marker.Type;

/** What merely looking at an app, or testing it, rewrites. */
const INCIDENTAL = /\/(\.git\/index|__pycache__\/[^/]+\.pyc)$/;

/** Links are not followed. An empty folder holds nothing to lose. */
function contentsOf(root: string, name: string): ReadonlyArray<string> {
  const path = join(root, name);
  const stats = fs.lstatSync(path);
  if (stats.isDirectory()) return namesIn(path).flatMap((child) => contentsOf(root, join(name, child)));
  if (!stats.isFile()) return [`not a file: ${name}`];
  return INCIDENTAL.test(name) ? [] : [`${digest(fs.readFileSync(path))} ${name}`];
}

const namesIn = (folder: string): ReadonlyArray<string> => unlessAbsent(() => fs.readdirSync(folder).sort()) ?? [];

const sealOf = (root: string, name: string): string => fingerprint(contentsOf(root, name));

const writeMarker = (marker: Marker): Answer<void> =>
  onDisk('write', marker.root, () => {
    fs.mkdirSync(marker.root, { recursive: true });
    fs.writeFileSync(join(marker.root, MARKER), `${JSON.stringify(marker, null, 2)}\n`);
  });

const readMarker = (root: string): Answer<Marker> =>
  Effect.gen(function* () {
    const path = join(root, MARKER);
    if (!fs.existsSync(root)) {
      return yield* failure(
        'not_found',
        `There is no playground at ${root}.`,
        '`assay eval playground init` makes one.',
      );
    }
    const text = yield* onDisk('read', path, () =>
      unlessAbsent(() => fs.lstatSync(path))?.isFile() ? fs.readFileSync(path, 'utf8') : '',
    );
    const marker = Option.getOrNull(Schema.decodeOption(Schema.parseJson(Marker))(text));
    if (marker?.root === root) return marker;
    const reason = marker ? `its marker was written for ${marker.root}` : `it has no valid ${MARKER}`;
    const hint = 'Nothing was changed. Name another folder with --root.';
    return yield* failure('invalid_input', `Assay did not make ${root}: ${reason}.`, hint);
  });

/** Marks a missing or empty folder as a playground. Any other is left to `survey` to judge. */
export const claim = (root: string, dryRun: boolean): Answer<boolean> =>
  onDisk('read', root, () => !namesIn(root).length).pipe(
    Effect.tap((isNew) => (isNew && !dryRun ? writeMarker({ version: 1, root, made: {} }) : Effect.void)),
  );

export interface Survey {
  /** The names in the playground that are still as Assay made them. */
  readonly own: ReadonlyArray<string>;
  /** Those that someone else has added or changed. An app counts whole, with its history. */
  readonly foreign: ReadonlyArray<string>;
}

/** Refuses a folder that Assay did not make. */
export const survey = (root: string): Answer<Survey> =>
  Effect.flatMap(readMarker(root), ({ made }) =>
    onDisk('read', root, () => {
      const names = namesIn(root).filter((name) => name !== MARKER);
      const own = names.filter((name) => Object.hasOwn(made, name) && made[name] === sealOf(root, name));
      return { own, foreign: names.filter((name) => !own.includes(name)) };
    }),
  );

/** Makes one thing in a playground anew, and seals it. The name must not be `foreign`. */
export const remake = (root: string, name: string, make: (path: string) => Answer<void>): Answer<void> =>
  Effect.gen(function* () {
    const path = join(root, name);
    const marker = yield* readMarker(root);
    yield* removeAll(path);
    yield* Effect.onError(make(path), () => Effect.ignore(removeAll(path)));
    const seal = yield* onDisk('read', path, () => sealOf(root, name));
    yield* writeMarker({ ...marker, made: { ...marker.made, [name]: seal } });
  }).pipe(Effect.uninterruptible);
