// What bubblewrap cannot keep as it is: an agent's setting that is a link, or that is missing. The folder must stay the
// real one, since a login is renewed there under a lock that the user's own sessions share. Those would obey what took a
// setting's place, so a watcher puts it back at once. A record lets the next run do so if the watcher is killed too.
import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import type * as Scope from 'effect/Scope';
import type { AssayError } from '../../core/errors.ts';
import type { KeptSetting, Policy } from '../../core/sandbox/policy.ts';
import type { AgentRequest } from '../../services/agent.ts';
import { PRIVATE, writeAtomically } from '../filesystem/atomic-write.ts';
import { childrenOf, onDisk, unlessAbsent } from '../filesystem/disk.ts';
import { systemTable } from '../process/process-table.ts';
import { activityLine } from './process.ts';
import { putBack, watchSettings } from './settings-watcher.ts';

const Setting = Schema.Struct({ path: Schema.String, target: Schema.NullOr(Schema.String) });

/** The settings as they were before one turn, and the process that will put them back. */
const TurnRecord = Schema.Struct({ pid: Schema.Int, identity: Schema.String, settings: Schema.Array(Setting) });
type TurnRecord = typeof TurnRecord.Type;

const decodeRecord = Schema.decodeUnknownOption(Schema.parseJson(TurnRecord));

const recordsFolder = (assayHome: string): string => join(assayHome, 'agent-settings');

const recordsIn = (
  assayHome: string,
): Effect.Effect<ReadonlyArray<TurnRecord & { readonly file: string }>, AssayError> =>
  onDisk('read', recordsFolder(assayHome), (folder) =>
    childrenOf(folder)
      .filter((name) => name.endsWith('.json'))
      .flatMap((name) => {
        const file = join(folder, name);
        const record = decodeRecord(unlessAbsent(() => fs.readFileSync(file, 'utf8')));
        return Option.toArray(record).map((found) => ({ ...found, file }));
      }),
  );

const identityOf = (pid: number): Effect.Effect<string | undefined> =>
  Effect.promise(async () => (await systemTable().find(pid))?.identity);

/** Gives the lines to tell. The record stays until all of it is done. */
const repair = (file: string, settings: ReadonlyArray<KeptSetting>): Effect.Effect<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const done = yield* Effect.forEach(settings, (each) =>
      Effect.either(onDisk('restore', each.path, () => putBack(fs, each))),
    );
    if (done.every(Either.isRight)) yield* Effect.ignore(onDisk('remove', file, fs.unlinkSync));
    return done.flatMap(Either.getOrElse(({ message }) => [message])).map(activityLine);
  });

/** Repairs after the turns of any project whose Assay was killed. Gives the lines to tell. */
export const repairAfterKilled = (assayHome: string): Effect.Effect<ReadonlyArray<string>, AssayError> =>
  Effect.gen(function* () {
    const lines: string[] = [];
    for (const { pid, identity, file, settings } of yield* recordsIn(assayHome)) {
      if ((yield* identityOf(pid)) !== identity) lines.push(...(yield* repair(file, settings)));
    }
    return lines;
  });

/** Opens a confinement, and keeps such settings of its policy as they are until the scope closes. */
export const keepingSettings = <A extends { readonly policy: Policy }>(
  assayHome: string,
  opening: Effect.Effect<A, AssayError, Scope.Scope>,
  tell: AgentRequest['onActivity'],
): Effect.Effect<A, AssayError, Scope.Scope> =>
  Effect.gen(function* () {
    // The agent of a turn that is under way may have changed a link already.
    const earlier = (yield* recordsIn(assayHome)).flatMap((record) => record.settings);
    const opened = yield* opening;
    const settings = opened.policy.kept.map((each) => earlier.find(({ path }) => path === each.path) ?? each);
    if (!settings.length) return opened;
    const record: TurnRecord = { pid: process.pid, identity: (yield* identityOf(process.pid)) ?? '', settings };
    const file = join(recordsFolder(assayHome), `${randomUUID()}.json`);
    yield* Effect.acquireRelease(
      onDisk('write', file, () => writeAtomically(file, JSON.stringify(record), { ...PRIVATE, durable: true })),
      () => Effect.flatMap(repair(file, settings), (lines) => Effect.forEach(lines, (line) => tell(line))),
    );
    yield* watchSettings(file, settings, (lines) => Effect.forEach(lines, (line) => tell(activityLine(line))));
    return opened;
  });
