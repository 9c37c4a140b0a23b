import * as Schema from 'effect/Schema';
import { type Issue, issue } from '../issue.ts';
import { Strings } from '../primitives.ts';
import { Role, type Workflow } from './work-spec.ts';

/** The parts in which an agent gives advice, which no gate reads. */
export const AdvisoryRole = Schema.Literal('scout', 'adapter', 'escalation', 'planner');
export type AdvisoryRole = typeof AdvisoryRole.Type;

/** Every part that an agent can play. */
export const AgentRole = Schema.Literal(...Role.literals, ...AdvisoryRole.literals);
export type AgentRole = typeof AgentRole.Type;

/** The executor writes in the work's checkout, and the examiner in a copy. */
export const mayWrite = (role: string): boolean => role === 'executor' || role === 'examiner';

/** What a scout is sent to look at. */
export const ScoutRole = Schema.Literal('repo-map', 'tests', 'docs', 'security', 'architecture');
export type ScoutRole = typeof ScoutRole.Type;

/** Reads `tests` and `scout-tests` alike. */
export const parseScoutRole = (text: string): ScoutRole | null =>
  ScoutRole.literals.find((role) => text === role || text === `scout-${role}`) ?? null;

const MOST_SECONDS = 24 * 24 * 60 * 60;

/** How to start an agent that is not built in, or where a built-in one is installed. */
export const AgentProfile = Schema.Struct({
  command: Schema.String,
  args: Strings,
  permission_mode: Schema.Literal('workspace_write', 'read_only'),
  /** With either, `command` and `args` are the whole command line. Assay never starts a `manual_prompt`. */
  transport: Schema.optional(Schema.Literal('cli', 'manual_prompt')),
  /** Which files it is shown when it is asked for advice. */
  working_directory_policy: Schema.optional(Schema.Literal('repo_root', 'task_worktree', 'explicit_path')),
  explicit_path: Schema.optional(Schema.NonEmptyString),
  /** The default is every role. `scout` stands for all five. */
  allowed_roles: Schema.optional(Schema.Array(Schema.Literal(...AgentRole.literals, ...ScoutRole.literals))),
  /** The form of a scout's findings. */
  output_contract: Schema.optional(Schema.Literal('markdown', 'text', 'json')),
  timeout_seconds: Schema.optional(Schema.Int.pipe(Schema.between(1, MOST_SECONDS))),
  requires_human_confirmation: Schema.optional(Schema.Boolean),
});
export type AgentProfile = typeof AgentProfile.Type;

export const AgentProfiles = Schema.Record({ key: Schema.String, value: AgentProfile });
export type AgentProfiles = typeof AgentProfiles.Type;

export const profileIn = (agents: AgentProfiles, name: string): AgentProfile | null =>
  (Object.hasOwn(agents, name) && agents[name]) || null;

/** Never an option, since it goes on a command line. */
const Name = Schema.String.pipe(Schema.pattern(/^[^\s-]\S*$/));

export const PolicyTable = Schema.Struct({
  agent: Schema.optional(Name),
  model: Schema.optional(Name),
  reasoning_effort: Schema.optional(Name),
});
export type PolicyTable = typeof PolicyTable.Type;

export const ExecutionPolicy = Schema.partial(
  Schema.Record({ key: Schema.Literal('default', ...AgentRole.literals), value: PolicyTable }),
);
export type ExecutionPolicy = typeof ExecutionPolicy.Type;

/** `.assay/config.toml` and `.assay/config.local.toml` over the defaults. */
export const Config = Schema.Struct({
  agents: AgentProfiles,
  execution_policy: ExecutionPolicy,
  /** `root` is where worktrees are made, absolute or relative to the project root. */
  worktree: Schema.Struct({ root: Schema.NullOr(Schema.String) }),
});
export type Config = typeof Config.Type;

export const NotifyEvent = Schema.Literal('ready', 'stopped', 'blocked', 'approval_needed', 'interrupted');
export type NotifyEvent = typeof NotifyEvent.Type;

/** The `[notify]` table. It is kept out of `Config`, which may be read from a checkout that an agent has written to. */
export interface Notify {
  /** A program and its arguments, or one line for the shell. */
  readonly command: ReadonlyArray<string> | string | null;
  /** A secret. */
  readonly webhook: string | null;
  readonly on: ReadonlyArray<NotifyEvent>;
}

/** The `[forge]` table of one file. */
export interface ForgeSettings {
  readonly file: string;
  readonly kind?: 'github' | 'gitea' | 'forgejo';
  readonly url?: string;
  readonly repository?: string;
}

export const BUILT_IN_AGENTS: ReadonlyArray<string> = ['codex', 'claude'];

/** An agent, and what the configuration says of it. */
interface Profiled {
  readonly name: string;
  readonly profile: AgentProfile | null;
}

/** Whether Assay composes the command line. A profile with a `transport` and a command line of its own takes the name over. */
export const isBuiltIn = ({ name, profile }: Profiled): boolean =>
  BUILT_IN_AGENTS.includes(name) && !(profile?.transport && (profile.args.length || profile.command !== name));

const unfit = (name: string, reason: string, remedy: string): Issue =>
  issue(
    'agent_unavailable',
    `The agent ${name} ${reason}.`,
    `${remedy} under [agents.${name}] in .assay/config.toml, or choose another agent.`,
  );

function allows(allowed: ReadonlyArray<string>, role: AgentRole | ScoutRole): boolean {
  if (role === 'scout') return allowed.some((each) => each === 'scout' || parseScoutRole(each));
  return allowed.includes(role) || (parseScoutRole(role) !== null && allowed.includes('scout'));
}

/** Why an agent may not play a role, whoever starts it. */
export function roleIssues({ name, profile }: Profiled, role: AgentRole | ScoutRole): ReadonlyArray<Issue> {
  if (mayWrite(role) && profile?.permission_mode === 'read_only') {
    return [unfit(name, `is read-only, so it cannot be the ${role}`, 'Set permission_mode = "workspace_write"')];
  }
  if (!profile?.allowed_roles || allows(profile.allowed_roles, role)) return [];
  return [unfit(name, `is not allowed the role ${role}`, `Add "${role}" to allowed_roles`)];
}

/** Why Assay may not start an agent in a role. Only `agent run` can ask a person, so only a scout can be confirmed. */
export function launchIssues(agent: Profiled, role: AgentRole): ReadonlyArray<Issue> {
  const { name, profile } = agent;
  const reasons: ReadonlyArray<Issue | false | undefined> = [
    profile?.transport === 'manual_prompt' &&
      unfit(name, 'takes its prompt by hand, so Assay does not start it', 'Set transport = "cli"'),
    role === 'scout' &&
      profile?.permission_mode === 'workspace_write' &&
      !isBuiltIn(agent) &&
      unfit(name, 'may write, so it cannot be a scout', 'Set permission_mode = "read_only"'),
    role !== 'scout' &&
      profile?.requires_human_confirmation &&
      unfit(
        name,
        `needs a person's word for each turn, so it cannot play the role ${role}`,
        'Remove requires_human_confirmation',
      ),
  ];
  return [...roleIssues(agent, role), ...reasons.flatMap((reason) => reason || [])];
}

/** The tighter of a turn's own limit and the profile's. */
export function timeoutOf(profile: AgentProfile | null, timeoutMs: number | null): number | null {
  const seconds = profile?.timeout_seconds;
  return seconds ? Math.min(seconds * 1000, timeoutMs ?? Number.POSITIVE_INFINITY) : timeoutMs;
}

export type Placeholders = Readonly<Record<'prompt_path' | 'output_path' | 'log_path' | 'cwd', string>>;

export function commandLineOf({ command, args }: AgentProfile, placeholders: Placeholders): ReadonlyArray<string> {
  const values = new Map(Object.entries(placeholders));
  const filled = (argument: string): string =>
    argument.replace(/\{(\w+)\}/g, (placeholder, name: string) => values.get(name) ?? placeholder);
  return [command, ...args.map(filled)];
}

/** Who plays a role. A `null` leaves the choice to the agent. */
export interface AgentSelection {
  readonly agent: string;
  readonly model: string | null;
  readonly reasoning_effort: string | null;
}

/** What one source says. A key that it leaves undefined falls to the next source; `null` does not. */
export type AgentPreference = Partial<AgentSelection>;

/** What `WORKFLOW.md` states, as opposed to what it leaves to defaults. */
export interface StatedPreferences {
  readonly execution: AgentPreference;
  readonly review: AgentPreference;
}

const firstAgent = (preferences: ReadonlyArray<AgentPreference>): string | undefined =>
  preferences.find(({ agent }) => agent)?.agent;

/**
 * Flags, then the role's section of the workflow, then its policy, then `## Execution`, then the default policy.
 * A model or an effort reaches only the agent that it was written for, since it means nothing to another vendor.
 */
export function selectAgent(
  role: AgentRole,
  stated: StatedPreferences,
  policy: ExecutionPolicy,
  flags: AgentPreference = {},
): AgentSelection {
  const { execution, review } = stated;
  const fallback = policy.default ?? {};
  const executor = firstAgent([execution, policy.executor ?? {}, fallback]) ?? 'codex';
  const own = [role === 'executor' ? execution : role === 'reviewer' ? review : {}, policy[role] ?? {}];
  const inherited = [execution, fallback];
  const configured = firstAgent([...own, ...inherited]) ?? executor;
  const agent = flags.agent ?? configured;
  const preferences = [
    flags,
    ...own.filter((preference) => (preference.agent ?? configured) === agent),
    ...inherited.filter((preference) => (preference.agent ?? executor) === agent),
  ];
  const chosen = (key: 'model' | 'reasoning_effort'): string | null =>
    preferences.find((preference) => preference[key] !== undefined)?.[key] ?? null;
  return { agent, model: chosen('model'), reasoning_effort: chosen('reasoning_effort') };
}

/** What `[execution_policy.examiner]` leaves unsaid is as for the reviewer, unless it names another agent. */
function selectExaminer(stated: StatedPreferences, policy: ExecutionPolicy): AgentSelection {
  const reviewer = selectAgent('reviewer', stated, policy);
  const own = policy.examiner ?? {};
  if ((own.agent ?? reviewer.agent) !== reviewer.agent) return selectAgent('examiner', stated, policy);
  return {
    agent: reviewer.agent,
    model: own.model ?? reviewer.model,
    reasoning_effort: own.reasoning_effort ?? reviewer.reasoning_effort,
  };
}

export const examinerOf = ({ examiner, review }: Workflow): AgentSelection => examiner ?? review;

export const withPolicy = (workflow: Workflow, stated: StatedPreferences, policy: ExecutionPolicy): Workflow => ({
  ...workflow,
  execution: { ...workflow.execution, ...selectAgent('executor', stated, policy) },
  review: { ...workflow.review, ...selectAgent('reviewer', stated, policy) },
  ...(policy.examiner && { examiner: selectExaminer(stated, policy) }),
});
