import { addDays, dayOf } from './calendar';
import type { Task } from './task';

/** A list of tasks that is being worked on. */
export class Board {
  private current: readonly Task[];

  constructor(tasks: readonly Task[] = []) {
    this.current = [...tasks];
  }

  get tasks(): readonly Task[] {
    return this.current;
  }

  add(task: Task): void {
    if (this.current.some(({ id }) => id === task.id)) throw new RangeError(`There is already a task ${task.id}`);
    this.current = [...this.current, task];
  }

  finish(id: string): void {
    this.change(id, { done: true });
  }

  /** Makes a task due some days from today. */
  snooze(id: string, days: number): void {
    this.change(id, { due: addDays(dayOf(new Date()), days) });
  }

  overdue(): Task[] {
    return this.current.filter(({ due, done }) => !done && due !== undefined && due < dayOf(new Date()));
  }

  private change(id: string, changes: Partial<Task>): void {
    if (!this.current.some((task) => task.id === id)) throw new RangeError(`No such task: ${id}`);
    this.current = this.current.map((task) => (task.id === id ? { ...task, ...changes } : task));
  }
}
