import * as Effect from 'effect/Effect';
import { isCovered, type PreCommit } from '../../core/detect/pre-commit.ts';
import { workIdFrom } from '../../core/documents/work-id.ts';
import { parseWorkflow } from '../../core/documents/workflow.ts';
import { renderContract } from '../../core/dossier/contract.ts';
import { errorOf, failure } from '../../core/errors.ts';
import { WORKFLOW_FILE } from '../../core/places.ts';
import { type Contract, defaultValidation } from '../../core/spec/contract.ts';
import type { WorkSpec } from '../../core/spec/work-spec.ts';
import type { Workflow } from '../../core/spec/workflow.ts';
import { oneLine, some } from '../../core/text.ts';
import { Git } from '../../services/git.ts';
import { Project } from '../../services/project.ts';
import { detectIn, preCommitIn } from '../inputs/detect.ts';
import { readProjectSource } from '../inputs/read.ts';
import { type Inputs, snapshotSpec } from '../inputs/snapshot.ts';
import { dossierCopy, findHistory } from '../ledger/history.ts';
import { isHeld } from '../ledger/open.ts';
import { orRefuse, type Program, refuseIf } from '../program.ts';
import { note } from '../progress.ts';
import { uncommittedIn } from '../repository/loose.ts';
import { identityIssues, NO_COMMITS, operationIssues } from '../repository/readiness.ts';
import { baseTipOf, tipOf } from '../repository/refs.ts';
import { isUntouched, recordCreation } from './create.ts';
import { type RunOutcome, type RunRequest, runSession } from './run.ts';

export interface DoRequest extends Omit<RunRequest, 'worktree'> {
  readonly task: string;
  /** Commands that must pass. The default is the project's own test command. */
  readonly checks?: ReadonlyArray<string>;
  readonly id?: string;
  readonly base?: string;
  /** Work in this checkout, not in a worktree. */
  readonly here?: boolean;
}

const REQUIREMENT_CHARS = 600;

function contractFor(task: string, commands: ReadonlyArray<string>, workflow: Workflow): Contract {
  const taken = new Set(workflow.validations.map(({ id }) => id.toUpperCase()));
  const ids = Array.from({ length: commands.length + taken.size }, (_, at) => `VAL-${at + 1}`).filter(
    (id) => !taken.has(id),
  );
  return {
    requirements: [{ id: 'REQ-1', text: oneLine(task, REQUIREMENT_CHARS) }],
    validations: commands.map((command, at) => defaultValidation(ids[at] ?? '', command)),
    governance: [],
    may_change: [],
    checklist: [],
  };
}

/** Draws up the documents that the operator did not write, and says what it chose. */
const draftInputs = ({ task, checks = [], base }: DoRequest, head: string): Program<Inputs> =>
  Effect.gen(function* () {
    const source = yield* readProjectSource(WORKFLOW_FILE);
    const written = yield* orRefuse(parseWorkflow(source));
    const baseBranch = base ?? written.handoff.base_branch;
    const { test, setup } = yield* detectIn(baseBranch ? yield* baseTipOf({ baseBranch }) : head);

    const installs = !written.setup.length && setup;
    if (installs) yield* note(`Installing with \`${installs.command}\` (${installs.because}).`);
    const tests = !checks.length && !written.validations.some(({ command }) => command === test?.command) && test;
    if (tests) yield* note(`Checking with \`${tests.command}\` (${tests.because}).`);
    for (const { command } of written.validations)
      yield* note(`Checking with \`${oneLine(command)}\` (${WORKFLOW_FILE}).`);
    if (!checks.length && !test && !written.validations.length) {
      return yield* failure(
        'invalid_input',
        'Assay cannot tell how this project is tested.',
        'Name the command with --check "COMMAND".',
      );
    }

    const workflow = installs ? { ...written, setup: [{ command: installs.command, inputs: [] }] } : written;
    const contract = contractFor(task, tests ? [tests.command] : checks, workflow);
    const brief = `# Brief\n\n${task.trim()}\n`;
    return {
      brief,
      contract,
      contractText: renderContract(contract),
      policies: [],
      workflow,
      workflowText: source?.text ?? null,
      handed: [],
    };
  });

export interface CheckOffer extends PreCommit {
  /** The request's checks with this one among them. `null` if there is no command to offer. */
  readonly checks: ReadonlyArray<string> | null;
}

/** The repository's pre-commit check, unless the request would run it anyway. */
export const preCommitOffer = ({ checks = [], base }: Pick<DoRequest, 'checks' | 'base'>): Program<CheckOffer | null> =>
  Effect.gen(function* () {
    const { commit: head } = yield* (yield* Git).head((yield* Project).checkout);
    if (!head) return null;
    const { validations, handoff } = yield* orRefuse(parseWorkflow(yield* readProjectSource(WORKFLOW_FILE)));
    const baseBranch = base ?? handoff.base_branch;
    const commit = baseBranch ? yield* baseTipOf({ baseBranch }) : head;
    const found = yield* preCommitIn(commit);
    if (!found || isCovered(found, validations)) return null;
    const standing = validations.map(({ command }) => command);
    const { test } = yield* detectIn(commit);
    const own = checks.length || !test || standing.includes(test.command) ? checks : [test.command];
    if (!found.command) return { ...found, checks: null };
    return own.includes(found.command) ? null : { ...found, checks: [...own, found.command] };
  });

/** A work that the same request made, and that was refused before it ran, is taken up again. */
const unusedId = (task: string, spec: WorkSpec, base: string | null, number = 1): Program<string> =>
  Effect.gen(function* () {
    const id = number === 1 ? workIdFrom(task) : `${workIdFrom(task)}-${number}`;
    const history = yield* Effect.orElseSucceed(findHistory(id), () => null);
    const retried = history && isUntouched(history, spec, base) && !(yield* dossierCopy(id)) && !(yield* isHeld(id));
    const free = (retried || history?.work === null) && !(yield* tipOf(spec.workflow.handoff.branch_prefix + id));
    return free ? id : yield* unusedId(task, spec, base, number + 1);
  });

/** A whole work from one sentence: creates it and runs it. Merging is still the operator's call. */
export const doTask = (request: DoRequest): Program<RunOutcome> =>
  Effect.gen(function* () {
    const { task, checks = [], id: given, base, here = false, ...options } = request;
    if (![task, ...checks].every((text) => text.trim())) {
      return yield* failure(
        'usage',
        'The task and each check need some text.',
        'Try `assay do "Fix the parser" --check "npm test"`.',
      );
    }
    if (given !== undefined) yield* findHistory(given);
    const { checkout } = yield* Project;
    const head = yield* (yield* Git).head(checkout);
    const { commit, branch } = head;
    if (!commit) return yield* errorOf([NO_COMMITS]);
    yield* refuseIf([...(yield* identityIssues), ...(here ? operationIssues(checkout, head) : [])]);
    const spec = yield* snapshotSpec(yield* draftInputs(request, commit));
    const id = given ?? (yield* unusedId(task, spec, base ?? spec.workflow.handoff.base_branch ?? branch));
    const session = yield* recordCreation(id, spec, base);
    yield* note(`Created ${id}, to land on ${session.work.baseBranch}.`);
    const { dirty } = here ? { dirty: [] } : yield* uncommittedIn(session.work, checkout, commit);
    if (dirty.length)
      yield* note(`The work starts from ${session.work.baseBranch}, without your uncommitted ${some(dirty, 3)}.`);
    return yield* runSession(session, { ...options, goal: 'complete' }, !here);
  }).pipe(Effect.scoped);
