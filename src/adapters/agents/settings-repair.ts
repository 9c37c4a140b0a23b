// What no sandbox can keep as it is: an agent's setting that is a link, or that is missing. The user's own sessions would
// obey what took its place, so it is put back after the turn or, if Assay is killed, from a record by the next run.
import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import type * as Scope from 'effect/Scope';
import type { AssayError } from '../../core/errors.ts';
import type { Policy } from '../../core/sandbox/policy.ts';
import { baseName, isWithin } from '../../core/tree.ts';
import type { AgentRequest } from '../../services/agent.ts';
import { PRIVATE, writeAtomically } from '../filesystem/atomic-write.ts';
import { childrenOf, onDisk, unlessAbsent } from '../filesystem/disk.ts';
import { systemTable } from '../process/process-table.ts';
import { activityLine } from './process.ts';

/** A `target` of `null` is a setting that must not be there. */
const Setting = Schema.Struct({ path: Schema.String, target: Schema.NullOr(Schema.String) });
type Setting = typeof Setting.Type;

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

/** What took its place is set aside, and named in the result. */
function putBack({ path, target }: Setting): ReadonlyArray<string> {
  const found = fs.lstatSync(path, { throwIfNoEntry: false });
  if (found?.isSymbolicLink() && fs.readlinkSync(path) === target) return [];
  let aside = `${path}.set-aside`;
  for (let count = 2; fs.lstatSync(aside, { throwIfNoEntry: false }); count++) aside = `${path}.set-aside-${count}`;
  if (found) fs.renameSync(path, aside);
  // The user may have removed the whole folder since.
  if (target !== null) unlessAbsent(() => fs.symlinkSync(target, path));
  return found ? [`a new ${baseName(path)} was moved to ${aside}`] : [];
}

/** Gives the lines to tell. The record stays until all of it is done. */
const repair = (file: string, settings: ReadonlyArray<Setting>): Effect.Effect<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const done = yield* Effect.forEach(settings, (each) =>
      Effect.either(onDisk('restore', each.path, () => putBack(each))),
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

function settingsOf({ contents, home, cache }: Policy): ReadonlyArray<Setting> {
  const missing = Object.entries(contents.files).flatMap(([path, text]) =>
    text === null ? { path, target: null } : [],
  );
  return [...contents.links, ...missing].filter(({ path }) => !isWithin(path, home) && !isWithin(path, cache));
}

/** Opens a confinement, and has such settings of its policy put back when the scope closes. */
export const keepingSettings = <A extends { readonly policy: Policy }>(
  assayHome: string,
  opening: Effect.Effect<A, AssayError, Scope.Scope>,
  tell: AgentRequest['onActivity'],
): Effect.Effect<A, AssayError, Scope.Scope> =>
  Effect.gen(function* () {
    // The agent of a turn that is under way may have changed a link already.
    const earlier = (yield* recordsIn(assayHome)).flatMap((record) => record.settings);
    const opened = yield* opening;
    const settings = settingsOf(opened.policy).map((each) => earlier.find(({ path }) => path === each.path) ?? each);
    if (!settings.length) return opened;
    const record: TurnRecord = { pid: process.pid, identity: (yield* identityOf(process.pid)) ?? '', settings };
    const file = join(recordsFolder(assayHome), `${randomUUID()}.json`);
    yield* Effect.acquireRelease(
      onDisk('write', file, () => writeAtomically(file, JSON.stringify(record), { ...PRIVATE, durable: true })),
      () => Effect.flatMap(repair(file, settings), (lines) => Effect.forEach(lines, (line) => tell(line))),
    );
    return opened;
  });
