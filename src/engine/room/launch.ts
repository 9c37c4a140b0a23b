import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import { AGENT_MARKS, REPORTER_SETTINGS } from '../../core/census/reporters.ts';
import { commandWords } from '../../core/shell/command-words.ts';
import type { Validation } from '../../core/spec/contract.ts';
import { joinPath } from '../../core/tree.ts';
import { stoppingAtFailure } from '../../core/validation/every-line.ts';
import type { RunRequest } from '../../services/runner.ts';
import { type Program, refuseIf } from '../program.ts';
import type { Room } from './clean-room.ts';
import { withGoSwitches } from './go.ts';
import { type SandboxSettings, sandboxAround } from './launch-sandbox.ts';
import { withPythonInRoom } from './python.ts';
import { type CommandContext, OWN_BUILD_FOLDER, shellLine } from './setup.ts';

export type Launch = Required<Pick<RunRequest, 'argv' | 'cwd' | 'env'>>;

/** `CI` keeps runners from watching, asking, or writing the snapshots that they should compare. */
const CHECK_ENVIRONMENT = {
  CI: 'true',
  NODE_TEST_CONTEXT: null,
  ...REPORTER_SETTINGS,
  ...Object.fromEntries(AGENT_MARKS.map((name) => [name, null])),
};

const argvOf = ({ command, shell }: Validation): ReadonlyArray<string> =>
  shell ? shellLine(stoppingAtFailure(command)) : Either.getOrElse(commandWords(command), () => [command]);

export interface LaunchContext extends CommandContext {
  readonly sandbox?: SandboxSettings | null;
  /** The files that show which languages the project uses, from a commit that no agent wrote. */
  readonly trackedPaths: ReadonlyArray<string>;
}

/** How to start a validation in a room. Fails where it would run unconfined, or on other code than the room's. */
export const launchOf = (context: LaunchContext, { top, isClean }: Room, validation: Validation): Program<Launch> =>
  Effect.gen(function* () {
    const { confine, issues } = yield* sandboxAround(context.owner, context.sandbox ?? null, top);
    yield* refuseIf(issues);
    const env = { ...CHECK_ENVIRONMENT, ...(isClean && OWN_BUILD_FOLDER) };
    const plain = { argv: argvOf(validation), cwd: joinPath(top, context.directory, validation.cwd), env };
    const launch = yield* withGoSwitches(context.trackedPaths, plain);
    return confine(yield* withPythonInRoom(context, top, validation, launch, confine));
  });
