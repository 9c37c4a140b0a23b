import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import * as Schema from 'effect/Schema';
import { parseWorkId, workIdFrom } from '../../../core/documents/work-id.ts';
import { fenced } from '../../../core/dossier/markdown.ts';
import { errorOf, failure } from '../../../core/errors.ts';
import { type Issue, issue } from '../../../core/issue.ts';
import { Strings } from '../../../core/primitives.ts';
import { answerSchemaOf, faultList, render } from '../../../core/prompts/render.ts';
import { clip } from '../../../core/text.ts';
import { relativeTo } from '../../../core/tree.ts';
import { type Document, readDocument } from '../../../engine/files.ts';
import { advanceBranch, baseTipOf, DETACHED, NO_COMMITS, tipOf } from '../../../engine/git/refs.ts';
import { maskTyped } from '../../../engine/privacy/mask.ts';
import { orRefuse, type Program, refuseIf } from '../../../engine/program.ts';
import { note } from '../../../engine/progress.ts';
import { readWorkflow } from '../../../engine/settings.ts';
import { consult } from '../../../engine/steps/consult.ts';
import { Git } from '../../../services/git.ts';
import { Project } from '../../../services/project.ts';
import { nameTakenIssues } from '../model/decide.ts';
import { parsePlan, proposeMode } from '../model/plan/parse.ts';
import { type Mode, type Plan, ReviewPolicy } from '../model/plan/schema.ts';
import { type Campaign, campaignBranch } from '../model/state.ts';
import template from '../model/templates/campaign.md?raw';
import { takeBaseline } from './baseline.ts';
import { type CampaignChoice, findCampaign, holdCampaign, takeCampaign } from './store.ts';
import { changeCampaign } from './write.ts';

/** Leaves room, within a work's ID, for the feature's. */
const NAME_CHARS = 32;

export interface CampaignRequest {
  /** Without `from`, a read-only agent plans the features from it. */
  readonly goal?: string;
  /** The operator's own plan, in Markdown or as a `features.json`. It needs no approval. */
  readonly from?: Document;
  /** The default is made from the goal. */
  readonly name?: string;
  /** The default follows from the size of the plan. */
  readonly mode?: Mode;
  readonly base?: string;
  readonly bootstrap?: string;
  readonly setup?: string;
  /** Takes the agent's plan unread. */
  readonly approved?: boolean;
}

const GOAL_CHARS = 40_000;

const Answer = Schema.Struct({
  features: Schema.Array(
    Schema.Struct({
      id: Schema.String,
      name: Schema.String,
      description: Schema.String,
      scope_in: Strings,
      scope_out: Strings,
      claims: Strings,
      verification: Schema.Struct({ commands: Strings, manual_checks: Strings }),
      dependencies: Strings,
      priority: Schema.Number,
      review_policy: ReviewPolicy,
    }),
  ),
});

/** What the planning agent is asked for: a `features.json` with every property required and no other allowed. */
export const PLAN_SCHEMA: object = answerSchemaOf(Answer);

/** `problems` are those of the agent's last answer, if it gave one. */
export const planningPrompt = (goal: string, problems: ReadonlyArray<Issue>): string =>
  render(template, { goal: fenced(clip(goal, GOAL_CHARS), 'markdown'), problems: faultList(problems) });

/** The agent is told once what was wrong with its plan. */
const proposePlan = (goal: string, problems: ReadonlyArray<Issue> = []): Program<Plan> =>
  Effect.gen(function* () {
    yield* note(problems.length ? 'The plan cannot be used. Asking again.' : 'Asking the agent for a plan.');
    const { answer } = yield* consult({
      role: 'planner',
      prompt: planningPrompt(goal, problems),
      answerSchema: PLAN_SCHEMA,
    });
    const parsed = parsePlan({ file: "The agent's plan", text: answer });
    if (Either.isLeft(parsed)) return yield* problems.length ? errorOf(parsed.left) : proposePlan(goal, parsed.left);
    // Only the operator may say that a feature needs no work.
    return { ...parsed.right, features: parsed.right.features.map((feature) => ({ ...feature, status: 'pending' })) };
  });

const baseBranchFor = (named: string | undefined): Program<string> =>
  Effect.gen(function* () {
    const head = yield* (yield* Git).head((yield* Project).checkout);
    const { handoff } = yield* readWorkflow;
    const branch = named ?? handoff.base_branch ?? head.branch;
    if (!named && /^campaign(-archive)?\//.test(branch ?? '')) {
      const hint = 'Switch to the branch to land on, or name it with --base.';
      return yield* failure('invalid_input', `${branch} is another campaign's branch.`, hint);
    }
    return head.commit && branch ? branch : yield* errorOf([head.commit ? DETACHED : NO_COMMITS]);
  });

const nameIssues = (name: string): Program<ReadonlyArray<Issue>> =>
  Effect.gen(function* () {
    const another = 'Choose another with --name.';
    if (name.length > NAME_CHARS)
      return [issue('limit_exceeded', `A campaign's name has at most ${NAME_CHARS} characters.`, another)];
    const open = nameTakenIssues(yield* findCampaign(name));
    if (open.length) return open;
    const [taken] = yield* Effect.filter([campaignBranch(name), 'campaign'], (branch) =>
      Effect.map(tipOf(branch), Boolean),
    );
    const hint = `Rename it with \`git branch -m ${taken} OTHER\`.`;
    return taken ? [issue('invalid_input', `The branch ${taken} is in the way.`, hint)] : [];
  });

/** Makes the campaign's branch, or brings back one that was deleted. */
export const restoreBranch = ({ branch, verifiedCommit }: Campaign): Program<void> =>
  Effect.flatMap(tipOf(branch), (tip) => (tip ? Effect.void : advanceBranch(branch, null, verifiedCommit)));

/** Nothing from a plan is run before it is approved. */
const prepare = (campaign: Campaign): Program<Campaign> =>
  Effect.zipRight(restoreBranch(campaign), campaign.approved ? takeBaseline(campaign) : Effect.succeed(campaign));

/** Plans a campaign. Once the plan is approved, takes the baseline and verifies what the plan calls done. */
export const initCampaign = (request: CampaignRequest): Program<Campaign> =>
  Effect.gen(function* () {
    const { from, mode, bootstrap, setup } = request;
    const goal = yield* maskTyped(request.goal ?? '');
    if (!from && !goal.trim()) {
      return yield* failure('usage', 'A campaign needs a goal or a plan.', 'Pass "GOAL", or --from FILE.');
    }
    const imported = from && (yield* orRefuse(parsePlan(yield* readDocument(from))));
    const stem = workIdFrom(goal.trim() || (yield* maskTyped(imported?.goal ?? '')) || 'campaign')
      .slice(0, NAME_CHARS)
      .replace(/-$/, '');
    const name = yield* orRefuse(parseWorkId(request.name ?? stem));
    const base_branch = yield* baseBranchFor(request.base);
    const base_commit = yield* baseTipOf({ baseBranch: base_branch });
    yield* refuseIf(yield* nameIssues(name));
    yield* holdCampaign(name, 'the planning');

    const planned = imported ?? (yield* proposePlan(goal));
    const plan = {
      ...planned,
      goal: goal.trim() || planned.goal,
      bootstrap_command: bootstrap ?? planned.bootstrap_command,
      setup_command: setup ?? planned.setup_command,
    };
    const planFile = from && 'path' in from && relativeTo((yield* Project).checkout, from.path);
    const data = {
      name,
      plan,
      mode: mode ?? proposeMode(plan.features),
      base_branch,
      base_commit,
      ...(planFile && { plan_file: planFile }),
    };
    // The planner may have taken long enough for a branch of that name to appear.
    yield* refuseIf(yield* nameIssues(name));
    const approved = Boolean(imported || request.approved);
    return yield* prepare(yield* changeCampaign(name, { kind: 'create', data, approved }));
  }).pipe(Effect.scoped);

export const approveCampaign = (choice: CampaignChoice = {}): Program<Campaign> =>
  Effect.gen(function* () {
    const { name } = yield* takeCampaign(choice.name, 'the approval');
    return yield* prepare(yield* changeCampaign(name, { kind: 'approve' }));
  }).pipe(Effect.scoped);
