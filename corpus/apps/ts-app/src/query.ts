import type { Task } from './task';

function matches(task: Task, term: string): boolean {
  if (term.startsWith('tag:')) return task.tags.includes(term.slice(4));
  if (term === 'is:done') return task.done === true;
  return task.title.toLowerCase().includes(term.toLowerCase());
}

/** The tasks that match every term: `tag:NAME`, `is:done`, or a piece of the title. */
export function search(tasks: readonly Task[], query: string): Task[] {
  const terms = query.split(/\s+/).filter(Boolean);
  return tasks.filter((task) => terms.every((term) => matches(task, term)));
}
