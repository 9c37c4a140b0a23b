import * as Effect from 'effect/Effect';
import { digest, fingerprint } from '../../../core/digest.ts';
import { workIdFrom } from '../../../core/documents/work-id.ts';
import { errorOf, failure } from '../../../core/errors.ts';
import type { WorkId } from '../../../core/primitives.ts';
import type { WorkSpec } from '../../../core/spec/work-spec.ts';
import type { Work } from '../../../core/work/state.ts';
import { Artifacts } from '../../../services/artifacts.ts';
import { Git } from '../../../services/git.ts';
import { Project } from '../../../services/project.ts';
import { baseTipOf, DETACHED, NO_COMMITS, tipOf } from '../../git/refs.ts';
import { draftInputs, type TaskDraft } from '../../inputs/draft.ts';
import { type Documents, type Inputs, readInputs, snapshotSpec } from '../../inputs/snapshot.ts';
import { dossierCopy, findFolded, findHistory, type History, isHeld } from '../../ledger/history.ts';
import { Session } from '../../ledger/session.ts';
import type { Program, Scoped } from '../../program.ts';
import { Observer } from '../../progress.ts';
import { publish } from '../../repository/dossier.ts';
import { reportOn, type WorkReport } from './inspect.ts';
import { holdWork } from './open.ts';

export interface CreateRequest extends Documents {
  readonly id: WorkId;
  /** The branch to land on. The default is the workflow's, or else the one that is checked out. */
  readonly base?: string;
  /** `task` gives the dossier the file names of those commands. `watchdog` keeps no dossier, and is never merged. */
  readonly preset?: WorkSpec['preset'];
  /** Report on the work as it would be, and write nothing. */
  readonly dryRun?: boolean;
}

const branchesOf = (
  id: WorkId,
  { workflow }: WorkSpec,
  base?: string,
): Program<{ base_branch: string; branch: string }> =>
  Effect.gen(function* () {
    const head = yield* Git.head((yield* Project).checkout);
    if (!head.commit) return yield* errorOf([NO_COMMITS]);
    const base_branch = base ?? workflow.handoff.base_branch ?? head.branch;
    if (!base_branch) return yield* errorOf([DETACHED]);
    const branch = workflow.handoff.branch_prefix + id;
    for (const name of [base_branch, branch]) {
      if (yield* Git.isValidBranch(name)) continue;
      return yield* failure(
        'invalid_input',
        `Git does not allow a branch named ${name}.`,
        'Fix it under "## Handoff" in WORKFLOW.md.',
      );
    }
    if (branch === base_branch) {
      return yield* failure(
        'invalid_input',
        `${branch} cannot be both the work's branch and its base.`,
        'Name the branch to land on with --base.',
      );
    }
    yield* baseTipOf({ baseBranch: base_branch });
    return { base_branch, branch };
  });

/** Whether a ledger holds nothing but the creation of this very work. */
const isUntouched = ({ events, work }: History<Work | null>, spec: WorkSpec, baseBranch: string | null): boolean =>
  events.length === 1 && work?.baseBranch === baseBranch && fingerprint(work.spec) === fingerprint(spec);

/** `stem`, or that with a number. A work that the same request made, and that was refused before it ran, is taken up again. */
export const unusedId = (stem: string, spec: WorkSpec, base?: string): Program<string> =>
  Effect.gen(function* () {
    const { base_branch, branch_prefix } = spec.workflow.handoff;
    const baseBranch = base ?? base_branch ?? (yield* Git.head((yield* Project).checkout)).branch;
    for (let number = 1; ; number++) {
      const id = number === 1 ? stem : `${stem}-${number}`;
      const history = yield* Effect.orElseSucceed(findHistory(id), () => null);
      const retried =
        history && isUntouched(history, spec, baseBranch) && !(yield* dossierCopy(id)) && !(yield* isHeld(id));
      if ((retried || history?.work === null) && !(yield* tipOf(branch_prefix + id))) return id;
    }
  });

const create = (id: WorkId, spec: WorkSpec, base: string | undefined, durable: boolean): Scoped<Session> =>
  Effect.gen(function* () {
    const branches = yield* branchesOf(id, spec, base);
    if (durable) yield* holdWork(id, 'the creation');
    const history = yield* findHistory(id);
    const session = new Session(id, history, durable);
    const same = isUntouched(history, spec, branches.base_branch);
    // The same request finishes a creation that was killed before its dossier was whole.
    if (!same || (yield* dossierCopy(id))) yield* session.decide({ kind: 'create', id, spec, ...branches });
    return session;
  });

/** Starts a work's ledger. */
export const recordCreation = (id: WorkId, spec: WorkSpec, base?: string): Scoped<Session> =>
  create(id, spec, base, true);

/** The history that `recordCreation` would start, or its refusal. Stores nothing, and tells no observer. */
export const rehearseCreation = (id: WorkId, spec: WorkSpec, base?: string): Program<History> =>
  Effect.scoped(create(id, spec, base, false)).pipe(
    Effect.provideService(Observer, () => Effect.void),
    Effect.map(({ history }) => history),
  );

/** `snapshotSpec`, which in a dry run hashes the texts without storing them. */
const specFrom = (inputs: Inputs, dryRun = false): Program<WorkSpec> =>
  Effect.updateService(snapshotSpec(inputs), Artifacts, (artifacts) =>
    dryRun ? { ...artifacts, put: (text: string | Uint8Array) => Effect.succeed(digest(text)) } : artifacts,
  );

/** Starts a work's ledger and writes its dossier. */
const establishWork = (
  id: WorkId,
  spec: WorkSpec,
  { base, dryRun }: Pick<CreateRequest, 'base' | 'dryRun'>,
): Program<WorkReport> =>
  Effect.gen(function* () {
    if (dryRun) return yield* reportOn(yield* rehearseCreation(id, spec, base));
    const session = yield* recordCreation(id, spec, base);
    yield* publish(session.history);
    return yield* reportOn(session.history);
  }).pipe(Effect.scoped);

/** Snapshots a brief and a contract as a new work, and writes its dossier. */
export const createWork = ({ id, base, preset, dryRun, ...documents }: CreateRequest): Program<WorkReport> =>
  Effect.gen(function* () {
    yield* findFolded(id);
    const spec = yield* specFrom(yield* readInputs(documents), dryRun);
    return yield* establishWork(id, preset ? { ...spec, preset } : spec, { base, dryRun });
  });

export interface ScaffoldRequest extends TaskDraft, Pick<CreateRequest, 'dryRun'> {
  /** The default is made from the task's title. */
  readonly id?: WorkId;
}

/** Creates a work from a title or a task file, with a contract drawn up for the operator to improve. */
export const scaffoldWork = ({ id: given, dryRun, ...draft }: ScaffoldRequest): Program<WorkReport> =>
  Effect.gen(function* () {
    if (given !== undefined) yield* findHistory(given);
    const spec = yield* specFrom(yield* draftInputs(draft), dryRun);
    const id = given ?? (yield* unusedId(workIdFrom(spec.title), spec, draft.base));
    return yield* establishWork(id, spec, { base: draft.base, dryRun });
  });
