import type { ExecutionPolicy } from './config.ts';
import type { AgentRole } from './roles.ts';
import type { Workflow } from './workflow.ts';

/** Who plays a role. A `null` leaves the choice to the agent. */
export interface Casting {
  readonly agent: string;
  readonly model: string | null;
  readonly reasoning_effort: string | null;
}

/** What one source says. A key that it leaves undefined falls to the next source; `null` does not. */
export type Wish = Partial<Casting>;

/** What `WORKFLOW.md` states, as opposed to what it leaves to defaults. */
export interface Stated {
  readonly execution: Wish;
  readonly review: Wish;
}

const firstAgent = (wishes: ReadonlyArray<Wish>): string | undefined => wishes.find(({ agent }) => agent)?.agent;

/**
 * Flags, then the role's section of the workflow, then its policy, then `## Execution`, then the default policy.
 * A model or an effort reaches only the agent that it was written for, since it means nothing to another vendor.
 */
export function cast(role: AgentRole, stated: Stated, policy: ExecutionPolicy, flags: Wish = {}): Casting {
  const { execution, review } = stated;
  const fallback = policy.default ?? {};
  const executor = firstAgent([execution, policy.executor ?? {}, fallback]) ?? 'codex';
  const own = [role === 'executor' ? execution : role === 'reviewer' ? review : {}, policy[role] ?? {}];
  const inherited = [execution, fallback];
  const configured = firstAgent([...own, ...inherited]) ?? executor;
  const agent = flags.agent ?? configured;
  const wishes = [
    flags,
    ...own.filter((wish) => (wish.agent ?? configured) === agent),
    ...inherited.filter((wish) => (wish.agent ?? executor) === agent),
  ];
  const chosen = (key: 'model' | 'reasoning_effort'): string | null =>
    wishes.find((wish) => wish[key] !== undefined)?.[key] ?? null;
  return { agent, model: chosen('model'), reasoning_effort: chosen('reasoning_effort') };
}

export const withPolicy = (workflow: Workflow, stated: Stated, policy: ExecutionPolicy): Workflow => ({
  ...workflow,
  execution: { ...workflow.execution, ...cast('executor', stated, policy) },
  review: { ...workflow.review, ...cast('reviewer', stated, policy) },
});
