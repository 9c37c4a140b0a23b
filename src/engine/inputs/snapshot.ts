import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import { parseContract, unreadInContract, withoutHeldOut } from '../../core/documents/contract.ts';
import { parsePolicies } from '../../core/documents/policy.ts';
import type { Parsed, Source } from '../../core/documents/source.ts';
import { titleOf } from '../../core/documents/title.ts';
import { parseWorkflow, statedIn, unreadInWorkflow } from '../../core/documents/workflow.ts';
import { issue } from '../../core/issue.ts';
import { WORKFLOW_FILE } from '../../core/places.ts';
import { withPolicy } from '../../core/spec/casting.ts';
import type { Contract, PolicyItem } from '../../core/spec/contract.ts';
import type { WorkSpec } from '../../core/spec/work-spec.ts';
import type { Workflow } from '../../core/spec/workflow.ts';
import { relativeTo } from '../../core/tree.ts';
import { WORK_EVENTS } from '../../core/work/events.ts';
import { Artifacts } from '../../services/artifacts.ts';
import { Project } from '../../services/project.ts';
import { guardSettingIssues } from '../guards/registry.ts';
import { maskTyped, screenEvents, secretFinder } from '../mask.ts';
import { orRefuse, type Program, refuseIf } from '../program.ts';
import { note } from '../progress.ts';
import { type HeldOut, readHeldOutFiles, withhold } from './held-out.ts';
import { type Document, readDocument, readProjectSource } from './read.ts';
import { readConfig } from './settings.ts';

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
    const workflowSource = yield* readProjectSource(WORKFLOW_FILE);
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
    const artifacts = yield* Artifacts;
    const { policies, handed } = inputs;
    const { agents, execution_policy } = yield* readConfig;
    const workflow = withPolicy(inputs.workflow, statedIn(inputs.workflow, inputs.workflowText), execution_policy);
    yield* refuseIf(yield* guardSettingIssues(workflow));
    const { contract, held_out } = yield* withhold(inputs.contract, inputs.heldOutFiles ?? []);
    const used = [workflow.execution.agent, workflow.review.agent];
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
        brief: yield* artifacts.put(brief),
        contract: yield* artifacts.put(contractText),
        workflow: inputs.workflowText === null ? null : yield* artifacts.put(inputs.workflowText),
      },
      agents: profiles.length ? yield* artifacts.put(JSON.stringify(Object.fromEntries(profiles))) : null,
      held_out,
      handed,
    };
    // As the ledger will hold it, so that it can be compared with what is there.
    const [screened] = yield* screenEvents(WORK_EVENTS, [{ type: 'work_amended', data: { spec, reason: '' } }], find);
    if (brief !== inputs.brief || contractText !== inputs.contractText) yield* note(MASKED);
    return screened?.data.spec ?? spec;
  });
