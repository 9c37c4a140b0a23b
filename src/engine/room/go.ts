import * as Effect from 'effect/Effect';
import { REPORTER_SWITCHES } from '../../core/census/reporters.ts';
import { joinPath } from '../../core/tree.ts';
import { Files } from '../../services/files.ts';
import { Project } from '../../services/project.ts';
import { Runner } from '../../services/runner.ts';
import { readText } from '../inputs/read.ts';
import type { Program } from '../program.ts';
import type { Launch } from './launch.ts';

/** Takes itself off PATH. A set GOFLAGS hides the value that `go env -w` saved, so that is read back. */
const WRAPPER = `#!/usr/bin/env bash
PATH=":$PATH:"; PATH=\${PATH//":\${0%/*}:"/:}; PATH=\${PATH#:}; PATH=\${PATH%:}
flags=\${GOFLAGS//'${REPORTER_SWITCHES.GOFLAGS}'/}
[[ $flags = *-* ]] || flags=$(GOFLAGS= go env GOFLAGS)
GOFLAGS="${REPORTER_SWITCHES.GOFLAGS} $flags" exec go "$@"
`;

const JOIN_PATH = 'export PATH="$1:$PATH"; shift; exec "$@"';

/** Gives `go` its switches even where a Makefile or a script sets GOFLAGS. `paths` are the project's files. */
export const withGoSwitches = (paths: ReadonlyArray<string>, launch: Launch): Program<Launch> =>
  Effect.gen(function* () {
    const folder = joinPath((yield* Project).workspace, 'go');
    if (folder.includes(':') || !paths.some((path) => path.endsWith('.go'))) return launch;
    if (!(yield* (yield* Runner).which('go', launch.cwd))) return launch;
    const wrapper = joinPath(folder, 'go');
    if ((yield* readText(wrapper)) !== WRAPPER) yield* (yield* Files).write(wrapper, WRAPPER, { executable: true });
    return { ...launch, argv: ['bash', '-c', JOIN_PATH, 'bash', folder, ...launch.argv] };
  });
