import { resolve } from 'node:path';
import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import type { AssayError } from '../core/errors.ts';
import { parseScoutRole, ScoutRole } from '../core/spec/roles.ts';
import { isWithin } from '../core/tree.ts';
import { Files } from '../services/files.ts';
import { Project } from '../services/project.ts';
import { arg, type Flag, flag } from './frame/command.ts';
import { Terminal } from './frame/terminal.ts';

export const WORK_FLAG = flag.text('ID', 'The work (default: the one checked out, or the only open one)');

export const AGENT_ARG = arg.optional("codex, claude or a profile (default: the execution policy's)");

export const ROLE_FLAG: Flag<ScoutRole> = {
  ...flag.required('ROLE', `What to look at: ${ScoutRole.literals.join(', ')}`),
  read: ([text = '']) => Either.fromNullable(parseScoutRole(text), () => `one of ${ScoutRole.literals.join(', ')}`),
};

export const NOTES_FLAG = flag.text('TEXT', 'A remark to keep with the run');

export const MODEL_FLAGS = {
  agent: flag.text('NAME', "The agent to ask (default: the execution policy's)"),
  model: flag.text('MODEL', 'The model to ask'),
  reasoningEffort: flag.text('EFFORT', 'Its reasoning effort'),
};

/** A path that need not exist yet. For a wrapper that stands outside the project, a new one is the project's. */
export const destination = (typed: string): Effect.Effect<string, AssayError, Terminal | Files | Project> =>
  Effect.gen(function* () {
    const { checkout, directory } = yield* Project;
    const { cwd } = yield* Terminal;
    const here = resolve(cwd, typed);
    const [atHand] = yield* (yield* Files).inspect([here]);
    return atHand || isWithin(cwd, checkout) ? here : resolve(checkout, directory, typed);
  });
