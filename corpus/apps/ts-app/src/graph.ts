import type { Task } from './task';

/** Each task after those that it waits for, and otherwise in the given order. */
export function inOrder(tasks: readonly Task[]): Task[] {
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const ordered = new Set<Task>();
  const visit = (id: string): void => {
    const task = byId.get(id);
    if (!task) throw new RangeError(`No such task: ${id}`);
    if (ordered.has(task)) return;
    for (const earlier of task.after) visit(earlier);
    ordered.add(task);
  };
  for (const { id } of tasks) visit(id);
  return [...ordered];
}
