// An agent that is a plain function: it replaces one text with another, and Assay checks, reviews and merges that.
// WORKFLOW.md chooses it with `- agent: codemod` under `## Execution`, and names another under `## Review`.
// Usage: node custom-agent.mjs PROJECT OLD NEW CHECK
import { execFileSync } from 'node:child_process';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createAssay, defineAgent } from 'assay-harness';

const [root, from, to, check] = process.argv.slice(2);

const codemod = defineAgent(async ({ role, cwd, signal, onActivity }) => {
  if (role === 'reviewer') throw new Error('A codemod cannot review.');
  const found = execFileSync('git', ['grep', '-IlzF', '-e', from, '--', ':!docs/exec-plans'], {
    cwd,
    encoding: 'utf8',
  });
  const paths = found.split('\0').filter(Boolean);
  for (const path of paths) {
    signal.throwIfAborted();
    onActivity(`Editing ${path}`);
    const text = await readFile(join(cwd, path), 'utf8');
    await writeFile(join(cwd, path), text.split(from).join(to));
  }
  return { answer: { status: 'complete', summary: `Edited ${paths.join(', ')}.` } };
});

const assay = createAssay({ root, env: process.env, agents: { codemod } });
const { work, issues } = await assay.doTask({
  task: `Replace ${from} with ${to}`,
  checks: [check],
  max_iterations: 1,
});

for (const { message } of issues) console.error(message);
if (issues.length) process.exit(1);
await assay.mergeWork(work.id);
console.log(`${work.summary} Merged.`);
