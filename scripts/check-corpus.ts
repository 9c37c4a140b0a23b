// Checks that every task of the playground is red at base, and green with its solution.
import * as Effect from 'effect/Effect';
import { readCorpus } from '../src/features/eval/operations/corpus.ts';
import { faultsOf } from '../test/features/eval/verify-task.ts';

const { tasks } = Effect.runSync(readCorpus);
const sound = tasks.filter((task) => {
  const faults = faultsOf(task);
  console.log(`${task.id}: ${faults.join('\n') || 'sound'}`);
  return !faults.length;
});
console.log(`${sound.length} of ${tasks.length} tasks are sound.`);
process.exitCode = sound.length === tasks.length ? 0 : 1;
