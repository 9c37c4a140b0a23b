import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import { parseWorkflow, statedIn } from '../../core/documents/workflow.ts';
import { WORKFLOW_FILE } from '../../core/places.ts';
import { withPolicy } from '../../core/spec/casting.ts';
import type { Config } from '../../core/spec/config.ts';
import type { Workflow } from '../../core/spec/workflow.ts';
import { readProjectSource } from '../inputs/read.ts';
import { readConfig } from '../inputs/settings.ts';
import { checkConfig, checkWorkflow, type SchemaCheck } from '../operations/ledger/validate-schemas.ts';
import { orRefuse, type Program } from '../program.ts';
import { asFatal, type Check, info, orWell, type Remark, warn } from './check.ts';

export const readWorkflow: Program<Workflow> = Effect.flatMap(readProjectSource(WORKFLOW_FILE), (source) =>
  orRefuse(parseWorkflow(source)),
);

const UNCHECKED = warn('Not checked, since the settings cannot be read.', 'Mend them, and run this again.');

/** For a check that depends on the settings. What is wrong with them is told once, by their own rows. */
export const given = <A>(
  settings: Program<A>,
  look: (settings: A) => Program<ReadonlyArray<Remark>>,
): Program<ReadonlyArray<Remark>> =>
  Effect.flatMap(Effect.either(settings), (read) =>
    Either.isRight(read) ? look(read.right) : Effect.succeed([UNCHECKED]),
  );

export interface Settings {
  readonly workflow: Workflow;
  readonly config: Config;
}

/** As a work that was created now would have them. */
export const readSettings: Program<Settings> = Effect.gen(function* () {
  const source = yield* readProjectSource(WORKFLOW_FILE);
  const [written, config] = [yield* orRefuse(parseWorkflow(source)), yield* readConfig];
  return { config, workflow: withPolicy(written, statedIn(written, source?.text ?? null), config.execution_policy) };
});

const readable = (checks: Program<ReadonlyArray<SchemaCheck>>): Program<ReadonlyArray<Remark>> =>
  Effect.map(checks, (files) =>
    orWell(
      files.flatMap(({ name, issues }) => (issues.length ? issues.map(asFatal) : [info(`${name} is valid.`)])),
      'There is none, so the defaults apply.',
    ),
  );

export const SETTINGS_CHECKS: ReadonlyArray<Check> = [
  {
    name: 'workflow',
    topics: ['general', 'commands', 'security'],
    needs: 'folder',
    run: () => readable(checkWorkflow),
  },
  { name: 'config', topics: ['general', 'security'], needs: 'folder', run: () => readable(checkConfig) },
];
