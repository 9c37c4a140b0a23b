import type { Task } from './task';

/** Sends each task, and gives the answers in the order of the tasks. */
export function sendAll<Answer>(tasks: readonly Task[], send: (task: Task) => Promise<Answer>): Promise<Answer[]> {
  return Promise.all(tasks.map((task) => send(task)));
}
