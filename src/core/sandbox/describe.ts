import type { Workflow } from '../spec/work-spec.ts';

/** The lines of `## Sandbox` that grant something, in short. */
export function grantsIn({ sandbox, execution }: Workflow): ReadonlyArray<string> {
  const lists = (['ports', 'env', 'read', 'write'] as const).flatMap((key) =>
    sandbox?.[key].length ? `${key}: ${sandbox[key].join(', ')}` : [],
  );
  return [...lists, ...(execution.network ? ['network: on'] : [])];
}

/** For the evidence. `null` for a snapshot from before there were grants, of whose runs only the later are confined. */
export function describeSandbox(workflow: Workflow): string | null {
  if (!workflow.sandbox) return null;
  const [checks, agents] = [workflow.execution.validation_sandbox, workflow.sandbox.agents];
  if (!checks && !agents) return 'off';
  const confined = checks ? (agents ? 'on' : 'on for checks and Setup') : 'on for agents';
  const grants = grantsIn(workflow);
  return grants.length ? `${confined}, with ${grants.join('; ')}` : confined;
}
