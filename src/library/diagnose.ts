import * as Effect from 'effect/Effect';
import type { AssayError } from '../core/errors.ts';
import { asFatal, asWarning, type DoctorRequest, warn } from '../engine/diagnosis.ts';
import { type DoctorFinding, diagnose } from '../engine/operations/doctor/doctor.ts';
import { type Registered, registeredProjects } from '../engine/operations/project/init.ts';
import { type AssayOptions, liveLayer, unlocatedLayer } from './live.ts';

// The doctor is called when things are broken, so unlike an operation it cannot count on the project to open.

type Findings = Effect.Effect<ReadonlyArray<DoctorFinding>, AssayError>;

export interface ProjectDiagnosis {
  /** The project's folder, or the registry's file if that names none. */
  readonly root: string;
  readonly checks: ReadonlyArray<DoctorFinding>;
}

export const diagnoseHost = (
  options: AssayOptions,
  request: DoctorRequest,
): Effect.Effect<ReadonlyArray<DoctorFinding>, AssayError> =>
  Effect.provide(diagnose(request, ['host']), unlocatedLayer(options)).pipe(Effect.withSpan('diagnoseHost'));

const inProject = (options: AssayOptions, request: DoctorRequest): Findings =>
  Effect.provide(diagnose(request, ['folder', 'repository']), liveLayer(options));

/** Why the project did not open, and what its folder tells all the same. */
const unopened = (options: AssayOptions, request: DoctorRequest, { code, issues }: AssayError): Findings =>
  Effect.gen(function* () {
    const level = request.topic === 'commands' ? asWarning : asFatal;
    const reasons = issues.map((each) => ({ check: 'repository', ...level(each) }));
    if (code === 'not_found') return reasons;
    const found = yield* Effect.provide(diagnose(request, ['folder']), unlocatedLayer(options));
    // Hooks record outside a repository too.
    return request.topic === 'privacy' ? found : [...reasons, ...found];
  });

export const diagnoseHere = (
  options: AssayOptions,
  request: DoctorRequest,
): Effect.Effect<ReadonlyArray<DoctorFinding>, AssayError> =>
  Effect.gen(function* () {
    const host = yield* diagnoseHost(options, request);
    if (request.topic === 'platform') return host;
    const project = yield* Effect.catchAll(inProject(options, request), (error) => unopened(options, request, error));
    // A missing or old git is also the reason why the project does not open.
    return [...host, ...project.filter(({ message }) => !host.some((each) => each.message === message))];
  }).pipe(Effect.withSpan('diagnoseHere'));

function diagnoseEntry(
  options: AssayOptions,
  { entry, root }: Registered,
): Effect.Effect<ProjectDiagnosis, AssayError> {
  const lost = (message: string): Findings =>
    Effect.succeed([{ check: 'registry', ...warn(message, `To forget it, delete ${entry}.`, 'not_found') }]);
  const checks = root
    ? Effect.catchAll(inProject({ ...options, root }, {}), (error) =>
        error.code === 'not_found' ? lost(`${root} is gone.`) : unopened({ ...options, root }, {}, error),
      )
    : lost('This entry names no project.');
  return Effect.map(checks, (found) => ({ root: root ?? entry, checks: found }));
}

export const diagnoseRegistered = (options: AssayOptions): Effect.Effect<ReadonlyArray<ProjectDiagnosis>, AssayError> =>
  Effect.flatMap(Effect.provide(registeredProjects, unlocatedLayer(options)), (entries) =>
    Effect.forEach(entries, (entry) => diagnoseEntry(options, entry)),
  ).pipe(Effect.withSpan('diagnoseRegistered'));
