import { type Issue, issue } from '../issue.ts';
import { oneLine } from '../text.ts';
import type { AgentFailure } from './agent-outcome.ts';
import type { Work } from './state.ts';

const SECOND_MS = 1000;
const MINUTE_MS = 60 * SECOND_MS;

interface Remedy {
  /** How long to wait before each further attempt. Once they run out, the run stops. */
  readonly waitsMs: ReadonlyArray<number>;
  readonly fix: string;
}

const BACK_OFF_MS = [2, 10, 30, 60, 120, 300, 600].map((seconds) => seconds * SECOND_MS);

/** Failures that are not the work's fault. Any other kind is a pass, or a review, that went badly. */
const REMEDIES: Partial<Record<AgentFailure['kind'], Remedy>> = {
  usage_limit: { waitsMs: Array(48).fill(15 * MINUTE_MS), fix: 'Wait for the usage limit to lift' },
  overloaded: { waitsMs: BACK_OFF_MS, fix: 'Wait for the provider to recover' },
  network: { waitsMs: BACK_OFF_MS, fix: 'Check the network' },
  context_overflow: { waitsMs: [0, 0], fix: 'Split the work, or choose a model with a larger context' },
  login: { waitsMs: [], fix: 'Log the agent in (`codex login` or `claude auth login`)' },
  quota: { waitsMs: [], fix: 'Add credit to the account' },
  bad_request: { waitsMs: [], fix: 'Check the model and the reasoning effort in WORKFLOW.md, and amend the work' },
  sandbox: { waitsMs: [], fix: "Mend the agent's sandbox (for Codex, `codex sandbox -- true` must succeed)" },
  missing: { waitsMs: [], fix: 'Install the agent' },
};

export const isSetback = ({ kind }: AgentFailure): boolean => kind in REMEDIES;

/** When to try again after this failure, or `null` to stop. */
export function retryAtMs(work: Work, failure: AgentFailure, nowMs: number): number | null {
  const earlier = work.setback?.attempts[failure.kind] ?? 0;
  const waitMs = REMEDIES[failure.kind]?.waitsMs[earlier];
  if (waitMs === undefined) return null;
  if (failure.resets_at_ms === null) return nowMs + waitMs;
  // A reset is given to the minute and by another's clock, so one that seems past is retried gently.
  return Math.max(failure.resets_at_ms + SECOND_MS, nowMs + (BACK_OFF_MS[earlier] ?? waitMs));
}

export function setbackIssue(work: Work, { role, failure }: NonNullable<Work['setback']>): Issue {
  return issue(
    'agent_unavailable',
    `The ${role} could not work (${failure.kind.replace('_', ' ')}): ${oneLine(failure.message, 500)}`,
    `${REMEDIES[failure.kind]?.fix ?? 'Mend the agent'}, then run \`assay work resume ${work.id}\`.`,
  );
}
