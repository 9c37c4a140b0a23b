import * as Effect from 'effect/Effect';
import { MEMORY_CHECKS } from '../../../features/learning/operations/doctor.ts';
import { HOOK_CHECKS } from '../../../features/sessions/operations/doctor/hooks.ts';
import { PRIVACY_CHECKS } from '../../../features/sessions/operations/doctor/privacy.ts';
import { TRACE_CHECKS } from '../../../features/sessions/operations/doctor/traces.ts';
import { AGENT_CHECKS } from '../../doctor/agents.ts';
import { asFatal, type Check, type DoctorRequest, type Remark } from '../../doctor/check.ts';
import { COMMAND_CHECKS } from '../../doctor/commands.ts';
import { HOST_CHECKS } from '../../doctor/host.ts';
import { REPOSITORY_CHECKS } from '../../doctor/repository.ts';
import { SECURITY_CHECKS } from '../../doctor/security.ts';
import { SETTINGS_CHECKS } from '../../doctor/settings.ts';
import type { Services } from '../../program.ts';
import { masked } from '../../secrets.ts';

export type DoctorFinding = { readonly check: string } & Remark;

/** Every check, in the order of the report. A new feature adds its rows here. */
const CHECKS: ReadonlyArray<Check> = [
  ...HOST_CHECKS,
  ...REPOSITORY_CHECKS,
  ...SETTINGS_CHECKS,
  ...AGENT_CHECKS,
  ...COMMAND_CHECKS,
  ...SECURITY_CHECKS,
  ...HOOK_CHECKS,
  ...TRACE_CHECKS,
  ...PRIVACY_CHECKS,
  ...MEMORY_CHECKS,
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
export function diagnose(request: DoctorRequest, needs: ReadonlyArray<Check['needs']>): Diagnosis {
  const due = CHECKS.filter(
    (check) => check.topics.includes(request.topic ?? 'general') && needs.includes(check.needs),
  );
  return Effect.forEach(due, (check) => perform(check, request)).pipe(Effect.map((found) => found.flat()));
}

/** Looks at the machine and the project, and changes neither. Calls no model, unless `modelCheck` asks. */
export const diagnoseProject = (request: DoctorRequest = {}): Diagnosis =>
  diagnose(request, ['host', 'folder', 'repository']);
