import { type Issue, issue } from '../issue.ts';
import type { AgentProfile } from './config.ts';
import { type AgentRole, parseScoutRole, type ScoutRole } from './roles.ts';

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
  if (role === 'executor' && profile?.permission_mode === 'read_only') {
    return [unfit(name, 'is read-only, so it cannot be the executor', 'Set permission_mode = "workspace_write"')];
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
