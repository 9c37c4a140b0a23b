import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import { AGENT_MARKS, REPORTER_SETTINGS, REPORTER_SWITCHES } from '../../core/census/reporters.ts';
import { dropsPythonPath, holdsPython, interpretersFor, scriptsNamedIn } from '../../core/detect/python.ts';
import { failure } from '../../core/errors.ts';
import { commandWords } from '../../core/shell/command-words.ts';
import type { Validation } from '../../core/spec/work-spec.ts';
import { oneLine } from '../../core/text.ts';
import { isWithin, joinPath, pathsOf } from '../../core/tree.ts';
import { stoppingAtFailure } from '../../core/validation/every-line.ts';
import { Files } from '../../services/files.ts';
import { Git } from '../../services/git.ts';
import { Project } from '../../services/project.ts';
import { type ProcessRequest, Runner, type RunResult } from '../../services/runner.ts';
import { readText } from '../files.ts';
import { fileAt } from '../privacy/carry.ts';
import type { Program, Scoped } from '../program.ts';
import { OWN_BUILD_FOLDER, type Room, shellLine } from './clean-room.ts';
import { type CommandContext, type Shell, shellForCheck } from './confine.ts';

const PROBE_TIMEOUT_MS = 60_000;

const goFolder = (workspace: string): string => joinPath(workspace, 'go');
const pythonFolder = (workspace: string): string => joinPath(workspace, 'python');

/** Takes itself off PATH. A set GOFLAGS hides the value that `go env -w` saved, so that is read back. */
const GO_WRAPPER = `#!/usr/bin/env bash
PATH=":$PATH:"; PATH=\${PATH//":\${0%/*}:"/:}; PATH=\${PATH#:}; PATH=\${PATH%:}
flags=\${GOFLAGS//'${REPORTER_SWITCHES.GOFLAGS}'/}
[[ $flags = *-* ]] || flags=$(GOFLAGS= go env GOFLAGS)
GOFLAGS="${REPORTER_SWITCHES.GOFLAGS} $flags" exec go "$@"
`;

const PREPEND_PATH = 'export PATH="$1:$PATH"; shift; exec "$@"';

/** Gives `go` its switches even where a Makefile or a script sets GOFLAGS. `paths` are the project's files. */
const withGoSwitches = (paths: ReadonlyArray<string>, launch: Launch): Program<Launch> =>
  Effect.gen(function* () {
    const folder = goFolder((yield* Project).workspace);
    if (folder.includes(':') || !paths.some((path) => path.endsWith('.go'))) return launch;
    if (!(yield* Runner.which('go', launch.cwd))) return launch;
    const wrapper = joinPath(folder, 'go');
    if ((yield* readText(wrapper)) !== GO_WRAPPER) yield* Files.write(wrapper, GO_WRAPPER, { executable: true });
    return { ...launch, argv: ['bash', '-c', PREPEND_PATH, 'bash', folder, ...launch.argv] };
  });

import PYTHON_SHIM from './python-shim.py?raw' with { type: 'text' };

const SCRIPTS_READ = 32;

/** The engine cannot see the operator's own `PYTHONPATH`, so a shell joins the two. */
const PREPEND_PYTHONPATH = `export PYTHONPATH="$1\${PYTHONPATH:+:$PYTHONPATH}"; shift; exec "$@"`;

interface Script {
  readonly name: string;
  readonly text: string;
}

/** A check may have left a pipe there, or a link to what lies outside its room. */
const textAt = (top: string, path: string): Program<string | null> =>
  Effect.flatMap(fileAt(path), (file) =>
    file && isWithin(file.target, top) ? readText(file.target) : Effect.succeed(null),
  );

/** A validation's command, and the tracked scripts that it reaches. */
export const scriptsOf = (
  { directory, trackedPaths }: LaunchContext,
  top: string,
  { command, cwd: within }: Validation,
): Program<ReadonlyArray<Script>> =>
  Effect.gen(function* () {
    const cwd = joinPath(top, directory, within);
    const isTracked = (name: string): boolean => trackedPaths.includes(joinPath(directory, within, name));
    const scripts: Script[] = [{ name: 'its command', text: command }];
    for (const { text } of scripts) {
      for (const name of scriptsNamedIn(text).filter(isTracked)) {
        if (scripts.length >= SCRIPTS_READ || scripts.some((read) => read.name === name)) continue;
        const script = yield* Effect.orElseSucceed(textAt(top, joinPath(cwd, name)), () => null);
        scripts.push({ name, text: script ?? '' });
      }
    }
    return scripts;
  });

/** Where the shim cannot load, the only safe environment is one that imports nothing from a checkout. */
const refuseLeaks = (
  { id }: Validation,
  scripts: ReadonlyArray<Script>,
  ask: (line: string) => Program<RunResult>,
): Program<void> =>
  Effect.gen(function* () {
    const culprit = scripts.find(({ text }) => dropsPythonPath(text));
    if (!culprit) return;
    const interpreters = interpretersFor(scripts.map(({ text }) => text).join('\n'));
    const { output } = yield* ask(interpreters.map((python) => `${python} -E "$1"`).join('\n'));
    const source = /^editable:(.+)$/m.exec(output)?.[1];
    if (!source) return;
    const words = oneLine(dropsPythonPath(culprit.text) ?? '');
    return yield* failure(
      'setup_failed',
      `${id} would test ${source} instead of the work: Python has it as an editable install, and \`${words}\` in ${culprit.name} keeps Assay from redirecting it.`,
      'Keep the path that Assay sets (`PYTHONPATH=src:$PYTHONPATH`, and no -I or -E), or make the environment under "## Setup" in WORKFLOW.md and run that one.',
    );
  });

/** Makes Python import the room's code, even where an editable install points at a checkout. */
const withPythonInRoom = (
  context: LaunchContext,
  room: Room,
  validation: Validation,
  launch: Launch,
): Program<Launch> =>
  Effect.gen(function* () {
    const { top } = room;
    if (!holdsPython(context.trackedPaths)) return launch;
    const others = pathsOf(yield* Git.checkouts).filter((path) => path !== top);
    if (!others.length) return launch;

    const folder = pythonFolder((yield* Project).workspace);
    const shim = joinPath(folder, 'sitecustomize.py');
    if (folder.includes(':')) {
      const message = `PYTHONPATH cannot name ${folder}, because of the colon.`;
      return yield* failure('setup_failed', message, 'Set ASSAY_HOME to a path without one.');
    }
    if ((yield* readText(shim)) !== PYTHON_SHIM) yield* Files.write(shim, PYTHON_SHIM);
    const env = { ...launch.env, ASSAY_ROOM: top, ASSAY_CHECKOUTS: others.join('\n') };

    yield* refuseLeaks(validation, yield* scriptsOf(context, top, validation), (line) => {
      const argv = ['bash', '-c', line, 'bash', shim];
      const request = { argv, cwd: launch.cwd, env, owner: context.owner, timeoutMs: PROBE_TIMEOUT_MS };
      return Effect.scoped(Effect.flatMap(shellIn(context, room), ({ run }) => run(request)));
    });
    return { argv: ['bash', '-c', PREPEND_PYTHONPATH, 'bash', folder, ...launch.argv], cwd: launch.cwd, env };
  });

export type Launch = Required<Pick<ProcessRequest, 'argv' | 'cwd' | 'env'>>;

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
  /** The files that show which languages the project uses, from a commit that no agent wrote. */
  readonly trackedPaths: ReadonlyArray<string>;
}

/** What runs a launch. */
export const shellIn = (context: LaunchContext, room: Room): Scoped<Shell> =>
  Effect.flatMap(Project, ({ workspace }) =>
    shellForCheck(context, room, [goFolder(workspace), pythonFolder(workspace)]),
  );

/** How to start a validation in a room. Fails where it would run on other code than the room's. */
export const launchOf = (context: LaunchContext, room: Room, validation: Validation): Program<Launch> =>
  Effect.gen(function* () {
    const env = { ...CHECK_ENVIRONMENT, ...(room.isClean && OWN_BUILD_FOLDER) };
    const plain = { argv: argvOf(validation), cwd: joinPath(room.top, context.directory, validation.cwd), env };
    return yield* withPythonInRoom(context, room, validation, yield* withGoSwitches(context.trackedPaths, plain));
  });
