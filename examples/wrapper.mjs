// Drives one work to merge, in a worktree of its own, with the agent that the project's WORKFLOW.md names.
// Usage: node wrapper.mjs PROJECT ID BRIEF CONTRACT
import { resolve } from 'node:path';
import { createAssay } from 'assay-harness';
import { exitStatusOf, narrate } from 'assay-harness/core';

const [root, id, brief, contract] = process.argv.slice(2);

// Ctrl-C keeps the agent's partial work, and the same command goes on from there.
const interrupt = new AbortController();
process.once('SIGINT', () => interrupt.abort());
const assay = createAssay({ root, env: process.env }).withSignal(interrupt.signal);

function stop(issues) {
  for (const { message, hint } of issues) console.error(`${message} ${hint}`);
  process.exit(exitStatusOf(issues));
}

try {
  const { works } = await assay.listWorks();
  if (!works.some((work) => work.id === id)) {
    await assay.createWork({ id, brief: { path: resolve(brief) }, contract: { path: resolve(contract) } });
  }

  const run = assay.runWork(id, { worktree: true });
  for await (const progress of run.progress) {
    console.log(progress.kind === 'event' ? narrate(progress.event) : progress.text);
  }
  const { work, issues } = await run;
  if (issues.length) stop(issues);
  console.log(`Ready in ${work.checkout}`);

  const merged = await assay.mergeWork(id);
  console.log(`Merged as ${merged.work.merged_as}`);
} catch (error) {
  if (!error.issues) throw error;
  stop(error.issues);
}
