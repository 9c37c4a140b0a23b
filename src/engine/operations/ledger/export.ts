import * as Effect from 'effect/Effect';
import { failure } from '../../../core/errors.ts';
import { artifactsOf } from '../../../core/ledger/format.ts';
import {
  exportedArtifact,
  exportedLedger,
  MANIFEST_FILE,
  MANIFEST_VERSION,
  type Manifest,
} from '../../../core/streams/contents.ts';
import { labelOf, streamPath } from '../../../core/streams/names.ts';
import { joinPath } from '../../../core/tree.ts';
import { Artifacts } from '../../../services/artifacts.ts';
import { Files } from '../../../services/files.ts';
import { datedFolder } from '../../files.ts';
import { readStream, type StoredLedger, streamLabelled, surveyStreams } from '../../ledger/streams.ts';
import { maskFor } from '../../privacy/mask.ts';
import { type Program, refuseIf } from '../../program.ts';
import { storedText } from '../../repository/facts.ts';

export interface ExportRequest {
  /** Only this ledger. */
  readonly id?: string;
  /** The absolute path of a new or empty folder. By default, one under `<store>/exports`. */
  readonly out?: string;
  readonly dryRun?: boolean;
}

export interface Exported {
  readonly folder: string;
  readonly ledgers: ReadonlyArray<{
    readonly id: string;
    readonly events: number;
    /** Counts of the artifacts that were copied, kept back as secret, and not there to be copied. */
    readonly artifacts: number;
    readonly withheld: number;
    readonly absent: number;
  }>;
}

const refuseOccupied = (folder: string): Program<void> =>
  Effect.gen(function* () {
    const [found] = yield* Files.inspect([folder]);
    if (found?.kind !== 'file' && !(yield* Files.children(folder)).length) return;
    return yield* failure('invalid_input', `${folder} is taken.`, 'Give --out a new or empty folder.');
  });

const chosenLedgers = (id: string | undefined): Program<ReadonlyArray<StoredLedger>> =>
  Effect.gen(function* () {
    if (id !== undefined) return [yield* readStream(yield* streamLabelled(id))];
    const { found, unreadable } = yield* surveyStreams(Effect.succeed);
    yield* refuseIf(unreadable.flatMap(({ issues }) => issues));
    return found;
  });

/** Copies ledgers, and those of their artifacts that are no secret, to a folder that can be verified on its own. */
export const exportLedgers = ({ id, out, dryRun = false }: ExportRequest = {}): Program<Exported> =>
  Effect.gen(function* () {
    const folder = out ?? (yield* datedFolder('exports'));
    yield* refuseOccupied(folder);
    const write = (path: string, text: string): Program<void> =>
      dryRun ? Effect.void : Files.write(joinPath(folder, path), text, { private: true });

    const listed: Manifest['ledgers'][number][] = [];
    const ledgers: Exported['ledgers'][number][] = [];
    for (const stored of yield* chosenLedgers(id)) {
      const mask = yield* maskFor(stored.work);
      const uses = artifactsOf(stored.kind, stored.events);
      const artifacts: string[] = [];
      let absent = 0;
      for (const { hash } of uses.filter(({ secret }) => !secret)) {
        const text = yield* stored.work ? storedText(stored.work, hash) : Artifacts.get(hash);
        if (text === null) absent++;
        // A masked text would not match its hash, so one that shows a secret stays behind whole.
        if (text === null || mask(text) !== text) continue;
        yield* write(exportedArtifact(hash), text);
        artifacts.push(hash);
      }
      const { seq: events, hash: head } = stored.head;
      yield* write(exportedLedger(streamPath(stored)), stored.text);
      listed.push({ stream: streamPath(stored), events, head, artifacts });
      const withheld = uses.length - artifacts.length - absent;
      ledgers.push({ id: labelOf(stored), events, artifacts: artifacts.length, withheld, absent });
    }
    // Last, so that an export that was cut short does not pass for one.
    const manifest: Manifest = { version: MANIFEST_VERSION, ledgers: listed };
    yield* write(MANIFEST_FILE, `${JSON.stringify(manifest, null, 2)}\n`);
    return { folder, ledgers };
  });
