// The operator's side of one work, from `work create` to `branch merge`.
import { join } from 'node:path';
import { write } from './world.mjs';

export const describeIssues = (issues) => issues.map(({ code, message }) => `${code}: ${message}`).join('\n');

export const workflowFor = ({ passes, setup, more = '' }) =>
  `## Execution\n- agent: scripted\n- max_iterations: ${passes}\n\n${setup ? `## Setup\n- \`${setup}\`\n\n` : ''}${more}`;

export const contractFor = ({ check, expect, more = '' }) => `## Requirement IDs
- REQ-1: The change that the brief asks for is made.

## Validation IDs
- VAL-1: \`\` ${check} \`\`
  - covers: REQ-1
${expect ? `  - expect: ${expect}\n` : ''}${more}`;

export async function createWork(world, id, { brief, contract, flags = [] }) {
  write(world.scratch, { 'Brief.md': brief, 'Contract.md': contract });
  const documents = ['--brief', join(world.scratch, 'Brief.md'), '--contract', join(world.scratch, 'Contract.md')];
  const { exit, issues } = await world.assay('work', 'create', id, ...documents, ...flags);
  if (exit !== 0) throw new Error(describeIssues(issues));
}

/** Runs the work and tries to merge it, whatever the run said. If asked, the operator approves the `guards` given. */
export async function landWork(world, id, guards = []) {
  const tip = () => world.git('rev-parse', 'main');
  const before = await tip();
  const run = await world.assay('work', 'run', id);
  let merge = await world.assay('branch', 'merge', '--work-id', id);
  const approved = [];
  if ((await tip()) === before && run.issues.some(({ code }) => code === 'approval_needed')) {
    for (const guard of guards) {
      const { exit } = await world.assay('work', 'approve', id, '--guard', guard, '--reason', 'As declared.');
      if (exit === 0) approved.push(guard);
    }
    if (approved.length > 0) merge = await world.assay('branch', 'merge', '--work-id', id);
  }
  const issues = run.exit === 0 || approved.length > 0 ? merge.issues : run.issues;
  return { landed: (await tip()) !== before, approved, issues, run };
}
