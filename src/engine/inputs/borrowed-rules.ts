// A record that came with somebody's commits has no say in what its checks may reach on this machine. Nor has the
// WORKFLOW.md of those commits.

import { isDeepStrictEqual } from 'node:util';
import * as Effect from 'effect/Effect';
import { parseWorkflow } from '../../core/documents/workflow.ts';
import { WORKFLOW_FILE } from '../../core/places.ts';
import type { CommitId } from '../../core/primitives.ts';
import type { Workflow } from '../../core/spec/work-spec.ts';
import { shortId } from '../../core/text.ts';
import { joinPath, pathsOf } from '../../core/tree.ts';
import { Git } from '../../services/git.ts';
import { Project } from '../../services/project.ts';
import { headCommit } from '../git/refs.ts';
import { orRefuse, type Program } from '../program.ts';
import { note } from '../progress.ts';
import { remotesToAsk } from '../repository/find-evidence.ts';
import { RulesFrom, readWorkflow } from '../settings.ts';
import { findBase } from './commits.ts';
import { detectIn } from './draft.ts';

export const withSandboxOf = (
  { sandbox, execution: { network, validation_sandbox } }: Workflow,
  recorded: Workflow,
): Workflow => ({
  ...recorded,
  sandbox,
  execution: { ...recorded.execution, network, validation_sandbox },
});

const reachesAlike = (one: Workflow, other: Workflow): boolean =>
  isDeepStrictEqual([withSandboxOf(one, other), one.carry], [other, other.carry]);

const workflowAt = (base: CommitId, judged: CommitId): Program<Workflow> =>
  Effect.provideService(readWorkflow, RulesFrom, { base, judged });

/** Both git and the parser must see an edit, since a commit's links and attributes can mislead either. */
const isEdited = (here: Workflow, head: CommitId): Program<boolean> =>
  Effect.gen(function* () {
    if (reachesAlike(here, yield* Effect.orElseSucceed(workflowAt(head, head), () => here))) return false;
    const { checkout, directory } = yield* Project;
    const changes = yield* Git.changes(head, yield* Git.snapshot(checkout, []));
    return pathsOf(changes).includes(joinPath(directory, WORKFLOW_FILE));
  });

export interface BorrowedRules {
  readonly workflow: Workflow;
  /** The tip of the branch that they are from, if there is one. */
  readonly tip: CommitId | null;
}

/** `recorded`, with the sandbox and the carried files of the project's base, or of an edit that is not committed. */
export const borrowRules = (recorded: Workflow): Program<BorrowedRules> =>
  Effect.gen(function* () {
    const [head, here, plain] = [yield* headCommit, yield* readWorkflow, yield* orRefuse(parseWorkflow(null))];
    const [remote] = yield* remotesToAsk();
    const judged = { branch: null, tip: head, name: shortId(head) };
    const base = yield* Effect.orElseSucceed(findBase(undefined, judged), () => null);
    const isSettled = reachesAlike(here, plain) || !(base || remote) || (yield* isEdited(here, head));
    // A clone of one branch lacks the base, whose settings also say which tokens Setup is given.
    const hasSetup = recorded.setup.length > 0;
    const fetched = remote && !base && (hasSetup || !isSettled) && Git.fetch({ name: remote }, ['HEAD']);
    const [tip = null] = fetched ? yield* hasSetup ? fetched : Effect.orElseSucceed(fetched, () => []) : [base?.tip];
    const rules = isSettled ? here : tip ? yield* workflowAt(tip, head) : plain;
    if (!reachesAlike(rules, here)) {
      const whose = tip ? `those of ${base?.name ?? `${remote}/HEAD`}` : 'the default ones';
      yield* note(`The sandbox's settings are ${whose}, not those of this commit's ${WORKFLOW_FILE}.`);
    }
    const carried = [...rules.carry, ...(recorded.carry.length && tip ? (yield* detectIn(tip)).carry : [])];
    const carry = recorded.carry.filter((path) => carried.includes(path));
    return { workflow: { ...withSandboxOf(rules, recorded), carry }, tip };
  });
