import * as Effect from 'effect/Effect';
import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import { WITHHELD } from '../../core/documents/validations.ts';
import { failure } from '../../core/errors.ts';
import { type Contract, Validation } from '../../core/spec/contract.ts';
import { isWithin, joinPath } from '../../core/tree.ts';
import type { Work } from '../../core/work/state.ts';
import { Artifacts } from '../../services/artifacts.ts';
import { Files } from '../../services/files.ts';
import { Git } from '../../services/git.ts';
import type { Program } from '../program.ts';

const HELD_OUT_BYTES = 32 * 1024 * 1024;

/** What the agent is not shown. Paths are relative to the project root. */
const HeldOut = Schema.Struct({
  validations: Schema.Array(Validation),
  files: Schema.Array(
    Schema.Struct({ path: Schema.String, content: Schema.Uint8ArrayFromBase64, executable: Schema.Boolean }),
  ),
});
export type HeldOut = typeof HeldOut.Type;

const Stored = Schema.parseJson(HeldOut);

export const readHeldOutFiles = (folder: string): Program<HeldOut['files']> =>
  Effect.gen(function* () {
    const disk = yield* Files;
    if ((yield* (yield* Git).checkouts).some(({ path }) => isWithin(folder, path))) {
      return yield* failure(
        'invalid_input',
        `${folder} is in a checkout, where the agent can read it.`,
        'Move it outside the repository.',
      );
    }
    const [info] = yield* disk.inspect([folder]);
    const paths = info?.kind === 'file' ? [] : yield* disk.list(folder);
    if (!paths.length) {
      return yield* failure(
        'not_found',
        `There are no held-out files in ${folder}.`,
        'Name a folder that is laid out like the project.',
      );
    }
    const found = yield* disk.inspect(paths.map((path) => joinPath(folder, path)));
    if (found.reduce((sum, file) => sum + (file?.sizeBytes ?? 0), 0) > HELD_OUT_BYTES) {
      return yield* failure(
        'limit_exceeded',
        `${folder} holds more than 32 MiB.`,
        'Hold out tests and their data only.',
      );
    }
    return yield* Effect.forEach(paths, (path, at) =>
      Effect.map(disk.read(joinPath(folder, path), HELD_OUT_BYTES), (content) => ({
        path,
        content: content ?? new Uint8Array(),
        executable: found[at]?.executable ?? false,
      })),
    );
  });

/** Moves the held-out commands and files to the artifact store, and gives the contract as the ledger may show it. */
export const withhold = (
  contract: Contract,
  files: HeldOut['files'],
): Program<{ readonly contract: Contract; readonly held_out: string | null }> =>
  Effect.gen(function* () {
    const validations = contract.validations.filter(({ held_out }) => held_out);
    if (!validations.length && !files.length) return { contract, held_out: null };
    const shown = contract.validations.map((each) =>
      each.held_out ? { ...each, command: WITHHELD, cwd: null, report: null } : each,
    );
    return {
      contract: { ...contract, validations: shown },
      held_out: yield* (yield* Artifacts).put(Schema.encodeSync(Stored)({ validations, files })),
    };
  });

/** `null` if they are not on this machine. */
export const findHeldOut = ({ spec }: Work): Program<HeldOut | null> =>
  Effect.gen(function* () {
    if (!spec.held_out) return { validations: [], files: [] };
    return Option.getOrNull(Schema.decodeUnknownOption(Stored)(yield* (yield* Artifacts).get(spec.held_out)));
  });

export const loadHeldOut = (work: Work): Program<HeldOut> =>
  Effect.filterOrFail(
    findHeldOut(work),
    (found) => found !== null,
    () =>
      failure(
        'artifact_missing',
        `The held-out checks of ${work.id} are not stored here.`,
        `Hand them in again with \`assay work amend ${work.id} --contract FILE --held-out DIR\`.`,
      ),
  );
