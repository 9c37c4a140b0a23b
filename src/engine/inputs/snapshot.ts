import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import * as Schema from 'effect/Schema';
import { parseContract, unreadInContract, withoutHeldOut } from '../../core/documents/contract.ts';
import { parsePolicies } from '../../core/documents/policy.ts';
import type { Parsed, Source } from '../../core/documents/source.ts';
import { titleOf } from '../../core/documents/title.ts';
import { WITHHELD } from '../../core/documents/validations.ts';
import { parseWorkflow, statedIn, unreadInWorkflow } from '../../core/documents/workflow.ts';
import { failure } from '../../core/errors.ts';
import { issue } from '../../core/issue.ts';
import { WORKFLOW_FILE } from '../../core/places.ts';
import { withPolicy } from '../../core/spec/config.ts';
import { type Contract, type PolicyItem, Validation, type Workflow, type WorkSpec } from '../../core/spec/work-spec.ts';
import { isWithin, joinPath, relativeTo } from '../../core/tree.ts';
import { WORK_EVENTS } from '../../core/work/events.ts';
import type { Work } from '../../core/work/state.ts';
import { Artifacts } from '../../services/artifacts.ts';
import { Files } from '../../services/files.ts';
import { Git } from '../../services/git.ts';
import { Project } from '../../services/project.ts';
import { type Document, presentIn, readArtifact, readDocument } from '../files.ts';
import { guardSettingIssues } from '../guards/registry.ts';
import { maskTyped, screenEvents, secretFinder } from '../privacy/mask.ts';
import { orRefuse, type Program, refuseIf } from '../program.ts';
import { note } from '../progress.ts';
import { readConfig, readSetting } from '../settings.ts';

const HELD_OUT_BYTES = 32 * 1024 * 1024;

/** What the agent is not shown. Paths are relative to the project root. */
const HeldOut = Schema.Struct({
  validations: Schema.Array(Validation),
  files: Schema.Array(
    Schema.Struct({ path: Schema.String, content: Schema.Uint8ArrayFromBase64, executable: Schema.Boolean }),
  ),
});
export type HeldOut = typeof HeldOut.Type;

const readHeldOutFiles = (folder: string): Program<HeldOut['files']> =>
  Effect.gen(function* () {
    if ((yield* Git.checkouts).some(({ path }) => isWithin(folder, path))) {
      return yield* failure(
        'invalid_input',
        `${folder} is in a checkout, where the agent can read it.`,
        'Move it outside the repository.',
      );
    }
    const [info] = yield* Files.inspect([folder]);
    const paths = info?.kind === 'file' ? [] : yield* Files.list(folder);
    if (!paths.length) {
      return yield* failure(
        'not_found',
        `There are no held-out files in ${folder}.`,
        'Name a folder that is laid out like the project.',
      );
    }
    const found = yield* presentIn(folder, paths);
    if (found.reduce((sum, file) => sum + file.sizeBytes, 0) > HELD_OUT_BYTES) {
      return yield* failure(
        'limit_exceeded',
        `${folder} holds more than 32 MiB.`,
        'Hold out tests and their data only.',
      );
    }
    return yield* Effect.forEach(found, ({ path, executable }) =>
      Effect.map(Files.read(joinPath(folder, path), HELD_OUT_BYTES), (content) => ({
        path,
        content: content ?? new Uint8Array(),
        executable,
      })),
    );
  });

/** Moves the held-out commands and files to the artifact store, and gives the contract as the ledger may show it. */
const withhold = (
  contract: Contract,
  files: HeldOut['files'],
): Program<{ readonly contract: Contract; readonly held_out: string | null }> =>
  Effect.gen(function* () {
    const validations = contract.validations.filter(({ held_out }) => held_out);
    if (!validations.length && !files.length) return { contract, held_out: null };
    const shown = contract.validations.map((each) =>
      each.held_out ? { ...each, command: WITHHELD, cwd: null, report: null } : each,
    );
    return {
      contract: { ...contract, validations: shown },
      held_out: yield* Artifacts.put(Schema.encodeSync(Schema.parseJson(HeldOut))({ validations, files })),
    };
  });

/** `null` if they are not on this machine. */
export const findHeldOut = ({ spec }: Work): Program<HeldOut | null> =>
  spec.held_out ? readArtifact(HeldOut, spec.held_out) : Effect.succeed({ validations: [], files: [] });

export const loadHeldOut = (work: Work): Program<HeldOut> =>
  Effect.filterOrFail(
    findHeldOut(work),
    (found) => found !== null,
    () =>
      failure(
        'artifact_missing',
        `The held-out checks of ${work.id} are not stored here.`,
        `Hand them in again with \`assay work amend ${work.id} --contract FILE --held-out DIR\`.`,
      ),
  );

export interface Documents {
  readonly brief: Document;
  readonly contract: Document;
  readonly policies?: ReadonlyArray<Document>;
  /** A folder outside the repository, whose files are laid over the project for the held-out run. */
  readonly heldOut?: string;
}

/** A work's inputs, read and understood, before they are stored. */
export interface Inputs {
  readonly brief: string;
  readonly contract: Contract;
  readonly contractText: string;
  readonly policies: ReadonlyArray<PolicyItem>;
  readonly workflow: Workflow;
  readonly workflowText: string | null;
  readonly heldOutFiles?: HeldOut['files'];
  readonly handed: ReadonlyArray<string>;
}

const parseBrief = ({ file, text }: Source): Parsed<string> =>
  text.trim() ? Either.right(text) : Either.left([issue('invalid_input', `${file} is empty.`, 'Say what is wanted.')]);

/** Reports the mistakes of all the documents at once. */
export const readInputs = (documents: Documents, { quiet = false } = {}): Program<Inputs> =>
  Effect.gen(function* () {
    const { checkout } = yield* Project;
    const { brief, contract, policies = [] } = documents;
    const contractSource = yield* readDocument(contract);
    const workflowSource = yield* readSetting(WORKFLOW_FILE);
    const parsed = {
      brief: parseBrief(yield* readDocument(brief)),
      contract: parseContract(contractSource),
      policies: parsePolicies(yield* Effect.forEach(policies, readDocument)),
      workflow: parseWorkflow(workflowSource),
    };
    yield* refuseIf(Object.values<Parsed<unknown>>(parsed).flatMap((each) => (Either.isLeft(each) ? each.left : [])));
    const unread = [...(workflowSource ? unreadInWorkflow(workflowSource) : []), ...unreadInContract(contractSource)];
    if (!quiet) yield* Effect.forEach(unread, note);
    const contractText = withoutHeldOut(contractSource);
    if (contractText !== contractSource.text && 'path' in contract && relativeTo(checkout, contract.path)) {
      yield* note(
        `${contract.path} shows the held-out commands to an agent that works here. Move it outside the repository.`,
      );
    }
    return {
      ...(yield* orRefuse(Either.all(parsed))),
      contractText,
      heldOutFiles: documents.heldOut === undefined ? [] : yield* readHeldOutFiles(documents.heldOut),
      workflowText: workflowSource?.text ?? null,
      handed: [brief, contract, ...policies].flatMap(
        (each) => ('path' in each && relativeTo(checkout, each.path)) || [],
      ),
    };
  });

const MASKED = 'The task holds a secret, which the agent and the dossier get as [redacted]. Name its variable instead.';

/** Stores the inputs, so that nothing that happens to the files afterwards can change the work. */
export const snapshotSpec = (inputs: Inputs): Program<WorkSpec> =>
  Effect.gen(function* () {
    const { policies, handed } = inputs;
    const { agents, execution_policy } = yield* readConfig;
    const workflow = withPolicy(inputs.workflow, statedIn(inputs.workflow, inputs.workflowText), execution_policy);
    yield* refuseIf(yield* guardSettingIssues(workflow));
    const { contract, held_out } = yield* withhold(inputs.contract, inputs.heldOutFiles ?? []);
    const used = [workflow.execution.agent, workflow.review.agent, workflow.examiner?.agent];
    const profiles = Object.entries(agents).filter(([name]) => used.includes(name));
    const find = secretFinder(null);
    const [brief, contractText] = [yield* maskTyped(inputs.brief, find), yield* maskTyped(inputs.contractText, find)];
    const spec: WorkSpec = {
      title: titleOf(brief),
      directory: (yield* Project).directory,
      contract,
      policies,
      workflow,
      texts: {
        brief: yield* Artifacts.put(brief),
        contract: yield* Artifacts.put(contractText),
        workflow: inputs.workflowText === null ? null : yield* Artifacts.put(inputs.workflowText),
      },
      agents: profiles.length ? yield* Artifacts.put(JSON.stringify(Object.fromEntries(profiles))) : null,
      held_out,
      handed,
    };
    // As the ledger will hold it, so that it can be compared with what is there.
    const [screened] = yield* screenEvents(WORK_EVENTS, [{ type: 'work_amended', data: { spec, reason: '' } }], find);
    if (brief !== inputs.brief || contractText !== inputs.contractText) yield* note(MASKED);
    return screened?.data.spec ?? spec;
  });

/** Only a review can close an obligation, so a watchdog run with one that the operator wrote down never skips it. */
export function withObligatoryReview(inputs: Inputs, hasOwnContract: boolean): Inputs {
  const { workflow, policies } = inputs;
  if (workflow.review.budget > 0 || !(hasOwnContract || policies.length)) return inputs;
  return { ...inputs, workflow: { ...workflow, review: { ...workflow.review, budget: 1 } } };
}
