export interface Task {
  readonly id: string;
  readonly title: string;
  /** A lower number is more urgent. */
  readonly priority: number;
  /** Such as `90m`. */
  readonly estimate: string;
  readonly tags: readonly string[];
  /** The IDs of the tasks that must come first. */
  readonly after: readonly string[];
  readonly due?: string;
  readonly done?: boolean;
}

/** The most urgent first: by priority, and then by due day. */
export function byUrgency(tasks: Task[]): Task[] {
  return tasks.sort((a, b) => `${a.priority} ${a.due ?? ''}`.localeCompare(`${b.priority} ${b.due ?? ''}`));
}
