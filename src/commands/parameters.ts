import { resolve } from 'node:path';
import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import { parseCount, parseDuration } from '../core/documents/duration.ts';
import type { AssayError } from '../core/errors.ts';
import { parseScoutRole, ScoutRole } from '../core/spec/config.ts';
import { isWithin } from '../core/tree.ts';
import type { RunRequest } from '../engine/operations/work/run.ts';
import { Files } from '../services/files.ts';
import { Project } from '../services/project.ts';
import { arg, type Flag, flag, type Parameter, type Values } from './frame/command.ts';
import { Terminal } from './frame/terminal.ts';

/** A work's name reads the same however the keyboard composed its accents. */
export const workName = <Given extends Parameter<unknown>>(parameter: Given): Given => ({
  ...parameter,
  read: (words) => parameter.read(words.map((word) => word.normalize('NFC'))),
});

export const WORK_ID = workName(arg.required('The name of the work'));

export const MESSAGE_FLAG = flag.text('TEXT', 'The message of the commit that lands (default: made from the work)');

export const BASE_FLAG = flag.text('BRANCH', 'The branch to land on (default: the one checked out)');

export const CHECK_FLAG = flag.repeated('CMD', "A command that must pass (default: the project's tests)");

export const POLICY_FLAG = flag.repeated('FILE', 'Rules that the work must keep to');

export const HELD_OUT_FLAG = flag.text('DIR', 'Tests that the agent is not shown, laid out like the project');

export const REVIEWER_FLAGS = {
  reviewModel: flag.text('MODEL', 'The model that reviews'),
  reviewReasoningEffort: flag.text('EFFORT', "The reviewer's reasoning effort"),
  examine: flag.switch('Have an examiner write further tests, without seeing the change'),
};

export const RUN_FLAGS = {
  reviewBudget: flag.count('N', 'Repair rounds after a failed review; 0 skips review'),
  ...REVIEWER_FLAGS,
  maxIterations: flag.count('N', 'The most passes in all', { min: 1 }),
  maxTime: flag.parsed('DURATION', 'The most time in all, such as 2h', parseDuration),
  maxTokens: flag.parsed('COUNT', 'The most tokens in all, such as 2M', parseCount),
};

export const runRequest = (flags: Partial<Values<typeof RUN_FLAGS>>): RunRequest => ({
  review_budget: flags.reviewBudget,
  review_model: flags.reviewModel,
  review_reasoning_effort: flags.reviewReasoningEffort,
  examine: flags.examine || undefined,
  max_iterations: flags.maxIterations,
  max_time_ms: flags.maxTime,
  max_tokens: flags.maxTokens,
});

/** A path as the operator typed it: from the current folder or, for a wrapper that stands outside, from the project. */
export const located = (
  typed: string,
): Effect.Effect<{ readonly path: string }, AssayError, Terminal | Files | Project> =>
  Effect.gen(function* () {
    const { checkout, directory } = yield* Project;
    const here = resolve((yield* Terminal).cwd, typed);
    const inProject = resolve(checkout, directory, typed);
    const [atHand, atRoot] = yield* Files.inspect([here, inProject]);
    return { path: !atHand && atRoot ? inProject : here };
  });

export const locatedIfGiven = (
  typed: string | undefined,
): Effect.Effect<{ readonly path: string } | undefined, AssayError, Terminal | Files | Project> =>
  typed === undefined ? Effect.succeed(undefined) : located(typed);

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
    const [atHand] = yield* Files.inspect([here]);
    return atHand || isWithin(cwd, checkout) ? here : resolve(checkout, directory, typed);
  });
