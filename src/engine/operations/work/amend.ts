import { isDeepStrictEqual } from 'node:util';
import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import { WITHHELD } from '../../../core/documents/validations.ts';
import { parseWorkflow } from '../../../core/documents/workflow.ts';
import { failure } from '../../../core/errors.ts';
import { type Issue, issue } from '../../../core/issue.ts';
import { WORKFLOW_FILE } from '../../../core/places.ts';
import type { WorkId } from '../../../core/primitives.ts';
import type { WorkSpec } from '../../../core/spec/work-spec.ts';
import { some } from '../../../core/text.ts';
import { joinPath, pathsOf } from '../../../core/tree.ts';
import { finishedIssues } from '../../../core/work/decide.ts';
import { approvalOf, verdictsOf } from '../../../core/work/gate.ts';
import { presetOf, workFolder } from '../../../core/work/layout.ts';
import type { Work } from '../../../core/work/state.ts';
import { Artifacts } from '../../../services/artifacts.ts';
import { Git } from '../../../services/git.ts';
import { Project } from '../../../services/project.ts';
import { fromFeatures } from '../../feature.ts';
import type { Document } from '../../files.ts';
import { isSetting } from '../../files.ts';
import { holderOf } from '../../git/refs.ts';
import { byExecutor, presentTree } from '../../git/trees.ts';
import {
  type Documents,
  findHeldOut,
  type Inputs,
  loadHeldOut,
  readInputs,
  snapshotSpec,
  withObligatoryReview,
} from '../../inputs/snapshot.ts';
import { maskFor } from '../../privacy/mask.ts';
import { type Program, refuseIf } from '../../program.ts';
import { publish } from '../../repository/dossier.ts';
import { gateFacts, snapshotText } from '../../repository/facts.ts';
import { underRulesOf } from '../../settings.ts';
import { editsIn } from '../../steps/operator-files.ts';
import { reportOn, type WorkReport } from './inspect.ts';
import { openSession } from './open.ts';

export interface AmendRequest extends Partial<Documents> {
  readonly reason?: string;
}

/** An amendment reads this checkout. It must not make the agent's edits to its own rules binding. */
const tamperingIssues = (work: Work): Program<ReadonlyArray<Issue>> =>
  Effect.gen(function* () {
    const { checkout } = yield* Project;
    const { base, candidate, spec } = work;
    if (!base || !candidate || (yield* holderOf(work.branch)) !== checkout) return [];
    if (work.uncaptured) {
      return [
        issue(
          'contract_drift',
          "A pass was cut short here, so any edit may be the agent's.",
          `Run \`assay work review ${work.id}\` first, to take its work in.`,
        ),
      ];
    }
    const verdict = verdictsOf(work).find(({ guard }) => guard === 'protected_paths');
    if (verdict && (verdict.outcome === 'pass' || approvalOf(work, verdict))) return [];
    const redone = new Set(pathsOf(yield* Git.changes(candidate.tree, yield* presentTree(work, checkout))));
    const edited = pathsOf(yield* byExecutor(work, yield* Git.changes(base.tree, candidate.tree))).filter(
      (path) => isSetting(spec.directory, path) && !redone.has(path),
    );
    const hint = `Put it back with \`git restore --source ${work.baseBranch} -- ${edited.join(' ')}\`, and amend again.`;
    return edited.length
      ? [issue('contract_drift', `The agent changed ${some(edited)}, which an amendment would take in.`, hint)]
      : [];
  });

/** What is not handed in again stays as it was, unless the operator has edited its file in the dossier. */
const amendedInputs = (work: Work, request: AmendRequest): Program<Inputs> =>
  Effect.gen(function* () {
    const { spec } = work;
    const root = (work.base && (yield* holderOf(work.branch))) || (yield* Project).checkout;
    const edits = work.uncaptured ? [] : yield* Effect.orElseSucceed(editsIn(work, root), () => []);
    const edited = (name: string): Document | undefined =>
      edits.flatMap(({ path, text }) => (path === joinPath(workFolder(work), name) ? [{ file: path, text }] : []))[0];
    const contract = request.contract ?? edited(presetOf(spec).contract);
    const inputs = yield* readInputs({
      ...request,
      brief: request.brief ??
        edited(presetOf(spec).brief) ?? { file: 'Brief.md', text: yield* snapshotText(work, 'brief') },
      contract: contract ?? { file: 'Contract.md', text: '' },
    });
    const held = request.contract && request.heldOut ? yield* findHeldOut(work) : yield* loadHeldOut(work);
    const { validations, ...rest } = contract ? inputs.contract : spec.contract;
    // The dossier and the ledger show a placeholder for each held-out command.
    const restored = yield* Effect.forEach(validations, (each) => {
      if (each.command !== WITHHELD) return Effect.succeed(each);
      const stored = held?.validations.find(({ id }) => id === each.id);
      if (stored && each.held_out) {
        return Effect.succeed({ ...each, command: stored.command, cwd: stored.cwd, report: stored.report });
      }
      const message = `${each.id} has only the placeholder ${WITHHELD} for a command.`;
      return Effect.fail(
        failure('invalid_input', message, 'Hand in a contract that has the command, with --contract FILE.'),
      );
    });
    const written = spec.texts.workflow && (yield* Artifacts.get(spec.texts.workflow));
    const wasDetected = !Either.getOrNull(parseWorkflow(written ? { file: WORKFLOW_FILE, text: written } : null))?.setup
      .length;
    const amended: Inputs = {
      ...inputs,
      contract: { ...rest, validations: restored },
      contractText: contract ? inputs.contractText : yield* snapshotText(work, 'contract'),
      policies: request.policies?.length ? inputs.policies : spec.policies,
      workflow:
        wasDetected && !inputs.workflow.setup.length
          ? { ...inputs.workflow, setup: spec.workflow.setup }
          : inputs.workflow,
      heldOutFiles: request.heldOut ? inputs.heldOutFiles : held?.files,
      handed: [...new Set([...spec.handed, ...inputs.handed])],
    };
    const isObliged = contract !== undefined || spec.workflow.review.budget > 0;
    return spec.preset === 'watchdog' ? withObligatoryReview(amended, isObliged) : amended;
  });

const PARTS: Readonly<Record<string, (spec: WorkSpec) => unknown>> = {
  brief: ({ texts }) => texts.brief,
  contract: ({ contract, texts }) => [contract, texts.contract],
  policies: ({ policies }) => policies,
  workflow: ({ workflow, texts }) => [workflow, texts.workflow],
  agents: ({ agents }) => agents,
  'held-out checks': ({ held_out }) => held_out,
};

/** The only way to change what a work is judged by. It reads the workflow and the agent profiles again. */
export const amendWork = (
  id: WorkId,
  request: AmendRequest = {},
): Program<WorkReport & { readonly amended: ReadonlyArray<string> }> =>
  Effect.gen(function* () {
    const session = yield* openSession(id, 'the amendment');
    const { work } = session;
    yield* refuseIf(finishedIssues(work));
    yield* refuseIf(yield* tamperingIssues(work));
    const snapshot = yield* Effect.flatMap(amendedInputs(work, request), snapshotSpec).pipe(underRulesOf(work));
    // What no document says, such as the preset, stays as it was.
    const typed: WorkSpec = { ...work.spec, ...snapshot, directory: work.spec.directory };
    const spec = yield* Effect.reduce(yield* fromFeatures('amend'), typed, (sofar, amend) => amend(sofar));
    const amended = Object.entries(PARTS).flatMap(([name, part]) =>
      isDeepStrictEqual(part(spec), part(work.spec)) ? [] : [name],
    );
    const mask = yield* maskFor(work);
    if (amended.length)
      yield* session.decide({ kind: 'amend', spec, reason: mask(request.reason ?? `the ${some(amended, 6)}`) });
    yield* publish(session.history);
    return { ...(yield* reportOn(session.history)), amended };
  }).pipe(Effect.scoped);

/** Grants what a guard asks about the candidate. The approval ends if the files concerned change again. */
export const approveWork = (
  id: WorkId,
  { guard, reason }: { readonly guard: string; readonly reason: string },
): Program<WorkReport> =>
  Effect.gen(function* () {
    const session = yield* openSession(id, 'the approval');
    const mask = yield* maskFor(session.work);
    yield* session.decide({ kind: 'approve', guard, reason: mask(reason) }, yield* gateFacts(session.work));
    yield* publish(session.history);
    return yield* reportOn(session.history);
  }).pipe(Effect.scoped);

export interface ReopenRequest {
  readonly summary?: string;
  readonly findings?: ReadonlyArray<string>;
}

/** Records what a person found, or answers a blocked agent. The gate stays shut until a pass has dealt with it. */
export const reopenWork = (id: WorkId, { summary = '', findings = [] }: ReopenRequest): Program<WorkReport> =>
  Effect.gen(function* () {
    const session = yield* openSession(id, 'the reopening');
    const mask = yield* maskFor(session.work);
    yield* session.decide({ kind: 'reopen', summary: mask(summary), findings: findings.map(mask) });
    yield* publish(session.history);
    return yield* reportOn(session.history);
  }).pipe(Effect.scoped);
