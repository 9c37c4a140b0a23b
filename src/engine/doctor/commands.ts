import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import { commandWords } from '../../core/shell/command-words.ts';
import type { Workflow } from '../../core/spec/workflow.ts';
import { oneLine } from '../../core/text.ts';
import { Runner } from '../../services/runner.ts';
import { projectRoot } from '../install/survey.ts';
import type { Program } from '../program.ts';
import { type Check, info, type Remark, warn } from './check.ts';
import { given, readWorkflow } from './settings.ts';

const NO_VALIDATION = warn(
  'The workflow has no validation, so each contract must bring its own.',
  'Add one under "## Validation IDs" in WORKFLOW.md. `assay init` suggests it.',
);

/** Looks for the program of a simple command, and runs none of it. One that is named by path may come from Setup. */
const lookUp = (label: string, command: string): Program<Remark> =>
  Effect.gen(function* () {
    const shown = `${label}: ${oneLine(command)}`;
    const [program] = Either.getOrElse(commandWords(command), () => []);
    if (!program || program.includes('/')) return info(shown);
    const argv = ['bash', '-c', 'command -v -- "$1"', 'bash', program];
    const { exitCode } = yield* (yield* Runner).run({ argv, cwd: yield* projectRoot, owner: 'doctor' });
    return exitCode === 1
      ? warn(`${shown} needs ${program}, which is not on the PATH.`, 'Install it, or mend WORKFLOW.md.', 'not_found')
      : info(shown);
  });

const listCommands = ({ setup, validations }: Workflow): Program<ReadonlyArray<Remark>> =>
  Effect.all([
    ...setup.map(({ command }) => lookUp('Setup', command)),
    ...validations.map(({ id, command, shell }) => lookUp(shell ? id : `${id} (no shell)`, command)),
    ...(validations.length ? [] : [Effect.succeed(NO_VALIDATION)]),
  ]);

const describeLaunch = ({ execution }: Workflow): Program<ReadonlyArray<Remark>> =>
  Effect.succeed([
    info(`Validations run in ${execution.clean_room ? 'a clean room' : 'the checkout'}, with CI=true.`),
    info('Each is a line for `bash -o pipefail -c`, unless it says `shell: false`. Agents start with no shell.'),
  ]);

export const COMMAND_CHECKS: ReadonlyArray<Check> = [
  { name: 'launch', topics: ['commands'], needs: 'folder', run: () => given(readWorkflow, describeLaunch) },
  { name: 'command', topics: ['commands'], needs: 'folder', run: () => given(readWorkflow, listCommands) },
];
