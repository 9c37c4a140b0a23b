import type { Task } from '../src/task';

export const task = (id: string, fields: Partial<Task> = {}): Task => ({
  id,
  title: id,
  priority: 1,
  estimate: '1h',
  tags: [],
  after: [],
  ...fields,
});

export const ids = (tasks: readonly Task[]): string => tasks.map(({ id }) => id).join(' ');
