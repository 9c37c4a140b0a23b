import * as Context from 'effect/Context';
import * as Effect from 'effect/Effect';
import { type Issue, issue } from '../../core/issue.ts';
import type { Workflow } from '../../core/spec/workflow.ts';
import type { Guard } from './guard.ts';
import { architectureGuard, protectedPaths } from './paths.ts';
import { secretsGuard } from './secrets.ts';
import { testIntegrity } from './test-integrity.ts';

const BUILT_IN: ReadonlyArray<Guard> = [testIntegrity, protectedPaths, secretsGuard, architectureGuard];

/** Guards that an embedder adds. A built-in one cannot be replaced, only switched off in the workflow. */
export class ExtraGuards extends Context.Reference<ExtraGuards>()('assay/ExtraGuards', {
  defaultValue: (): ReadonlyArray<Guard> => [],
}) {}

export const allGuards: Effect.Effect<ReadonlyArray<Guard>> = Effect.map(ExtraGuards, (extra) => [
  ...BUILT_IN,
  ...extra,
]);

/** A guard that the workflow cannot name, or that another would answer for, would never be asked. */
export const guardNameIssues = (extra: ReadonlyArray<Guard>): ReadonlyArray<Issue> =>
  extra.flatMap(({ name }, at) => {
    if (!/^[a-z][a-z\d_]*$/.test(name)) {
      const hint = 'Use lower-case letters, digits and underscores, as in no_focused_tests.';
      return issue('invalid_input', `A guard cannot be named ${JSON.stringify(name)}.`, hint);
    }
    const isTaken = [...BUILT_IN, ...extra.slice(0, at)].some((other) => other.name === name);
    return isTaken ? issue('invalid_input', `There is already a guard named ${name}.`, 'Choose another name.') : [];
  });

export const unknownGuard = (name: string, known: ReadonlyArray<Guard>): Issue =>
  issue(
    'invalid_input',
    `The workflow switches on a guard named ${name}, and there is none.`,
    `Under "## Guard Modules", use one of: ${known.map((guard) => guard.name).join(', ')}.`,
  );

/** A guard that is asked for and absent must not be skipped. */
export const guardSettingIssues = ({ guards }: Workflow): Effect.Effect<ReadonlyArray<Issue>> =>
  Effect.map(allGuards, (known) =>
    guards.flatMap(({ name }) => (known.some((guard) => guard.name === name) ? [] : [unknownGuard(name, known)])),
  );
