import * as Effect from 'effect/Effect';
import { dropsPythonPath, holdsPython, interpretersFor, scriptsNamedIn } from '../../core/detect/python.ts';
import { failure } from '../../core/errors.ts';
import type { Validation } from '../../core/spec/contract.ts';
import { oneLine } from '../../core/text.ts';
import { joinPath, pathsOf } from '../../core/tree.ts';
import { Files } from '../../services/files.ts';
import { Git } from '../../services/git.ts';
import { Project } from '../../services/project.ts';
import { readText } from '../inputs/read.ts';
import type { Program } from '../program.ts';
import type { Launch, LaunchContext } from './launch.ts';
import { probe } from './launch-probe.ts';
import SHIM from './python-shim.py?raw' with { type: 'text' };

const SCRIPTS_READ = 32;

/** The engine cannot see the operator's own `PYTHONPATH`, so a shell joins the two. */
const JOIN_PATH = `export PYTHONPATH="$1\${PYTHONPATH:+:$PYTHONPATH}"; shift; exec "$@"`;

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
export const withPythonInRoom = (
  { owner, directory, trackedPaths: paths }: LaunchContext,
  top: string,
  validation: Validation,
  launch: Launch,
  confine: (launch: Launch) => Launch,
): Program<Launch> =>
  Effect.gen(function* () {
    if (!holdsPython(paths)) return launch;
    const others = pathsOf(yield* (yield* Git).checkouts).filter((path) => path !== top);
    if (!others.length) return launch;

    const folder = joinPath((yield* Project).workspace, 'python');
    const shim = joinPath(folder, 'sitecustomize.py');
    if (folder.includes(':')) {
      const message = `PYTHONPATH cannot name ${folder}, because of the colon.`;
      return yield* failure('setup_failed', message, 'Set ASSAY_HOME to a path without one.');
    }
    if ((yield* readText(shim)) !== SHIM) yield* (yield* Files).write(shim, SHIM);
    const env = { ...launch.env, ASSAY_ROOM: top, ASSAY_CHECKOUTS: others.join('\n') };

    const tracked = new Set(paths);
    const isTracked = (name: string): boolean => tracked.has(joinPath(directory, validation.cwd, name));
    const scripts = yield* scriptsOf(validation, launch.cwd, isTracked);
    yield* refuseLeaks(owner, validation, scripts, (line) =>
      confine({ argv: ['bash', '-c', line, 'bash', shim], cwd: launch.cwd, env }),
    );
    return { argv: ['bash', '-c', JOIN_PATH, 'bash', folder, ...launch.argv], cwd: launch.cwd, env };
  });
