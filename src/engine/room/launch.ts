import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import { AGENT_MARKS, REPORTER_SETTINGS } from '../../core/census/reporters.ts';
import type { Issue } from '../../core/issue.ts';
import { commandWords } from '../../core/shell/command-words.ts';
import type { Validation } from '../../core/spec/contract.ts';
import { joinPath, pathsOf } from '../../core/tree.ts';
import { stoppingAtFailure } from '../../core/validation/every-line.ts';
import type { Work } from '../../core/work/state.ts';
import { Git } from '../../services/git.ts';
import { Project } from '../../services/project.ts';
import type { RunRequest } from '../../services/runner.ts';
import { type Program, refuseIf } from '../program.ts';
import type { Room } from './clean-room.ts';
import { withGoSwitches } from './go.ts';
import { type Sandbox, sandboxAround } from './launch-sandbox.ts';
import { withPythonInRoom } from './python.ts';
import { OWN_BUILD_FOLDER, shellLine } from './setup.ts';

export type Launch = Required<Pick<RunRequest, 'argv' | 'cwd' | 'env'>>;

/** `CI` keeps runners from watching, asking, or writing the snapshots that they should compare. */
const CHECK_ENVIRONMENT = {
  CI: 'true',
  NODE_TEST_CONTEXT: null,
  ...REPORTER_SETTINGS,
  ...Object.fromEntries(AGENT_MARKS.map((name) => [name, null])),
};

const NO_SANDBOX: Sandbox = { confine: (launch) => launch, issues: [] };

const argvOf = ({ command, shell }: Validation): ReadonlyArray<string> =>
  shell ? shellLine(stoppingAtFailure(command)) : Either.getOrElse(commandWords(command), () => [command]);

const sandboxOf = (work: Work, top: string): Program<Sandbox> =>
  work.spec.workflow.execution.validation_sandbox ? sandboxAround(work, top) : Effect.succeed(NO_SANDBOX);

/** How to start a validation in a room. Fails where it would run unconfined, or on other code than the room's. */
export const launchOf = (work: Work, { top }: Room, validation: Validation): Program<Launch> =>
  Effect.gen(function* () {
    const { directory, workflow } = work.spec;
    const { confine, issues } = yield* sandboxOf(work, top);
    yield* refuseIf(issues);
    const env = { ...CHECK_ENVIRONMENT, ...(workflow.execution.clean_room && OWN_BUILD_FOLDER) };
    const plain = { argv: argvOf(validation), cwd: joinPath(top, directory, validation.cwd), env };
    const git = yield* Git;
    const commit = work.base?.commit ?? (yield* git.head((yield* Project).checkout)).commit;
    const paths = commit ? pathsOf(yield* git.files(commit)) : [];
    return confine(
      yield* withPythonInRoom(work, { top, paths }, validation, yield* withGoSwitches(paths, plain), confine),
    );
  });

/** What can be told, before there is a room, to keep a work's validations from starting. */
export const launchIssues = (work: Work): Program<ReadonlyArray<Issue>> =>
  Effect.flatMap(Project, ({ checkout }) => sandboxOf(work, checkout)).pipe(Effect.map(({ issues }) => issues));
