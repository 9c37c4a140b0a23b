// A guard that sends a change back if it adds a TODO, used here from Effect.
// WORKFLOW.md switches it on with `- no_new_todos` under `## Guard Modules`.
// Usage: node custom-guard.mjs PROJECT TASK CHECK
import { concern, defineGuard, doTask, liveLayer, Observer } from 'assay-harness';
import * as Console from 'effect/Console';
import * as Effect from 'effect/Effect';

const [root, task, check] = process.argv.slice(2);

const todosIn = (text) => text?.match(/\bTODO\b/g)?.length ?? 0;

const noNewTodos = defineGuard('no_new_todos', async ({ touched, read }) => {
  const concerns = [];
  for (const path of touched) {
    if (todosIn(await read(path)) > todosIn(await read(path, 'base'))) {
      concerns.push(concern({ standing: 'forbidden', message: `${path} gains a TODO. Do it now.`, paths: [path] }));
    }
  }
  return concerns;
});

const showVerdicts = ({ event }) =>
  event?.type === 'guard_recorded' ? Console.log(`${event.data.guard}: ${event.data.outcome}`) : Effect.void;

const { work, issues } = await doTask({ task, checks: [check] }).pipe(
  Effect.provideService(Observer, showVerdicts),
  Effect.provide(liveLayer({ root, env: process.env, guards: [noNewTodos] })),
  Effect.runPromise,
);

console.log(`${work.id} is ${work.status}.`);
process.exitCode = issues.length ? 1 : 0;
