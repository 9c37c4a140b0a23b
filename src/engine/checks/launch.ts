import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import { AGENT_MARKS, REPORTER_SETTINGS, REPORTER_SWITCHES } from '../../core/census/reporters.ts';
import { dropsPythonPath, holdsPython, interpretersFor, scriptsNamedIn } from '../../core/detect/python.ts';
import { failure } from '../../core/errors.ts';
import { type Issue, issue } from '../../core/issue.ts';
import { commandWords } from '../../core/shell/command-words.ts';
import type { Validation, WorkSpec } from '../../core/spec/work-spec.ts';
import { oneLine } from '../../core/text.ts';
import { joinPath, pathsOf } from '../../core/tree.ts';
import { stoppingAtFailure } from '../../core/validation/every-line.ts';
import { Files } from '../../services/files.ts';
import { Git } from '../../services/git.ts';
import { Project } from '../../services/project.ts';
import { type ProcessRequest, Runner, type RunResult } from '../../services/runner.ts';
import { readText } from '../files.ts';
import { type Program, refuseIf } from '../program.ts';
import { readConfig, storedProfiles } from '../settings.ts';
import { type CommandContext, OWN_BUILD_FOLDER, type Room, shellLine } from './clean-room.ts';

const PROBE_TIMEOUT_MS = 60_000;

/** Asks a program a short question before a validation depends on it. */
const probe = (owner: string, launch: Launch): Program<RunResult> =>
  Runner.run({ ...launch, owner, timeoutMs: PROBE_TIMEOUT_MS });

const OFFLINE = ['-P', ':workspace'];
const ONLINE = ['-c', 'permissions.assay={extends=":workspace",network={enabled=true}}', '-P', 'assay'];

/** Codex starts in the folder that it makes writable. The shell also gives a missing program its usual status. */
const ENTER = 'cd -- "$1" || exit 127; shift; exec "$@"';

export interface SandboxSettings {
  /** The Codex program, as the configuration names it. */
  readonly command: string;
  /** Where it is. `null` if it is not installed. */
  readonly path: string | null;
  readonly network: boolean;
}

/** `null` if the sandbox is off. Codex is found from the operator's checkout, and never from a room that an agent wrote. */
export const sandboxSettings = (
  spec: Pick<WorkSpec, 'agents' | 'directory' | 'workflow'>,
): Program<SandboxSettings | null> =>
  Effect.gen(function* () {
    const { validation_sandbox, network } = spec.workflow.execution;
    if (!validation_sandbox) return null;
    const stored = yield* storedProfiles(spec);
    const command = (stored?.codex ?? (yield* readConfig).agents.codex)?.command ?? 'codex';
    const root = joinPath((yield* Project).checkout, spec.directory);
    return { command, path: yield* Runner.which(command, root), network };
  });

export interface Sandbox {
  /** The same launch, able to write only in the sandbox's folder and the temporary one. */
  readonly confine: (launch: Launch) => Launch;
  /** Why it cannot be used. */
  readonly issues: ReadonlyArray<Issue>;
}

const unusable = (reason: string, fix: string): Issue =>
  issue('agent_unavailable', `validation_sandbox is on, but ${reason}`, fix);

/** Tries Codex's sandbox around a folder. Its failure to start would otherwise read as a failed check. */
const sandboxAround = (owner: string, settings: SandboxSettings | null, top: string): Program<Sandbox> =>
  Effect.gen(function* () {
    if (!settings) return { confine: (launch: Launch) => launch, issues: [] };
    const { command, path, network } = settings;
    const profile = network ? ONLINE : OFFLINE;
    const confine = ({ argv, cwd, env }: Launch): Launch => ({
      argv: [path ?? command, 'sandbox', ...profile, '-C', top, '--', 'bash', '-c', ENTER, 'bash', cwd, ...argv],
      cwd: top,
      env,
    });
    if (!path) {
      const fix = 'Run `npm install -g @openai/codex`, or set command under [agents.codex] in .assay/config.toml.';
      return { confine, issues: [unusable(`Codex is not installed: ${command} was not found.`, fix)] };
    }
    const { exitCode, output } = yield* probe(owner, confine({ argv: ['echo', 'confined'], cwd: top, env: {} }));
    if (exitCode === 0 && /^confined$/m.test(output)) return { confine, issues: [] };
    const reason = `Codex's sandbox cannot run a command. ${oneLine(output.slice(-400), 400)}`.trimEnd();
    const fix = 'Make `codex sandbox -P :workspace -- true` succeed. On Linux it needs unprivileged user namespaces.';
    return { confine, issues: [unusable(reason, fix)] };
  });

/** What can be told, before there is a room, to keep validations from starting. */
export const sandboxIssues = (
  owner: string,
  spec: Parameters<typeof sandboxSettings>[0],
): Program<ReadonlyArray<Issue>> =>
  Effect.gen(function* () {
    return (yield* sandboxAround(owner, yield* sandboxSettings(spec), (yield* Project).checkout)).issues;
  });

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
    const folder = joinPath((yield* Project).workspace, 'go');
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

/** A validation's command, and the tracked scripts that it reaches. */
const scriptsOf = (
  { command }: Validation,
  cwd: string,
  isTracked: (name: string) => boolean,
): Program<ReadonlyArray<Script>> =>
  Effect.gen(function* () {
    const scripts: Script[] = [{ name: 'its command', text: command }];
    for (const { text } of scripts) {
      for (const name of scriptsNamedIn(text).filter(isTracked)) {
        if (scripts.length >= SCRIPTS_READ || scripts.some((read) => read.name === name)) continue;
        const script = yield* Effect.orElseSucceed(readText(joinPath(cwd, name)), () => null);
        scripts.push({ name, text: script ?? '' });
      }
    }
    return scripts;
  });

/** Where the shim cannot load, the only safe environment is one that imports nothing from a checkout. */
const refuseLeaks = (
  owner: string,
  { id }: Validation,
  scripts: ReadonlyArray<Script>,
  ask: (line: string) => Launch,
): Program<void> =>
  Effect.gen(function* () {
    const culprit = scripts.find(({ text }) => dropsPythonPath(text));
    if (!culprit) return;
    const interpreters = interpretersFor(scripts.map(({ text }) => text).join('\n'));
    const { output } = yield* probe(owner, ask(interpreters.map((python) => `${python} -E "$1"`).join('\n')));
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
  { owner, directory, trackedPaths: paths }: LaunchContext,
  top: string,
  validation: Validation,
  launch: Launch,
  confine: (launch: Launch) => Launch,
): Program<Launch> =>
  Effect.gen(function* () {
    if (!holdsPython(paths)) return launch;
    const others = pathsOf(yield* Git.checkouts).filter((path) => path !== top);
    if (!others.length) return launch;

    const folder = joinPath((yield* Project).workspace, 'python');
    const shim = joinPath(folder, 'sitecustomize.py');
    if (folder.includes(':')) {
      const message = `PYTHONPATH cannot name ${folder}, because of the colon.`;
      return yield* failure('setup_failed', message, 'Set ASSAY_HOME to a path without one.');
    }
    if ((yield* readText(shim)) !== PYTHON_SHIM) yield* Files.write(shim, PYTHON_SHIM);
    const env = { ...launch.env, ASSAY_ROOM: top, ASSAY_CHECKOUTS: others.join('\n') };

    const tracked = new Set(paths);
    const isTracked = (name: string): boolean => tracked.has(joinPath(directory, validation.cwd, name));
    const scripts = yield* scriptsOf(validation, launch.cwd, isTracked);
    yield* refuseLeaks(owner, validation, scripts, (line) =>
      confine({ argv: ['bash', '-c', line, 'bash', shim], cwd: launch.cwd, env }),
    );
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
