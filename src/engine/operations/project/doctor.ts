import * as Effect from 'effect/Effect';
import { AGENT_CHECKS } from '../../doctor/agents.ts';
import { asFatal, type Check, type DoctorRequest, type Remark } from '../../doctor/check.ts';
import { COMMAND_CHECKS } from '../../doctor/commands.ts';
import { HOST_CHECKS } from '../../doctor/host.ts';
import { REPOSITORY_CHECKS } from '../../doctor/repository.ts';
import { SECURITY_CHECKS } from '../../doctor/security.ts';
import { SETTINGS_CHECKS } from '../../doctor/settings.ts';
import { fromFeatures } from '../../feature.ts';
import type { Services } from '../../program.ts';
import { masked } from '../../secrets.ts';

export type DoctorFinding = { readonly check: string } & Remark;

/** In the order of the report. The features' checks follow. */
const CHECKS: ReadonlyArray<Check> = [
  ...HOST_CHECKS,
  ...REPOSITORY_CHECKS,
  ...SETTINGS_CHECKS,
  ...AGENT_CHECKS,
  ...COMMAND_CHECKS,
  ...SECURITY_CHECKS,
];

export type Diagnosis = Effect.Effect<ReadonlyArray<DoctorFinding>, never, Services>;

const perform = ({ name, run }: Check, request: DoctorRequest): Diagnosis =>
  run(request).pipe(
    Effect.catchAll(({ issues }) => Effect.succeed(issues.map(asFatal))),
    Effect.flatMap((remarks) =>
      Effect.forEach(remarks, (remark) =>
        Effect.map(masked(remark.message), (message) => ({ check: name, ...remark, message })),
      ),
    ),
  );

/** Runs the topic's checks that have one of these needs. One that fails does not stop the others. */
export const diagnose = (request: DoctorRequest, needs: ReadonlyArray<Check['needs']>): Diagnosis =>
  Effect.gen(function* () {
    const due = [...CHECKS, ...(yield* fromFeatures('doctor')).flat()].filter(
      (check) => check.topics.includes(request.topic ?? 'general') && needs.includes(check.needs),
    );
    return (yield* Effect.forEach(due, (check) => perform(check, request))).flat();
  });

/** Looks at the machine and the project, and changes neither. Calls no model, unless `modelCheck` asks. */
export const diagnoseProject = (request: DoctorRequest = {}): Diagnosis =>
  diagnose(request, ['host', 'folder', 'repository']);
