import { formatDuration, parseDuration } from './duration';
import type { Task } from './task';

export function toCsv(tasks: readonly Task[]): string {
  const rows = tasks.map(({ id, title, estimate, tags }) => [
    id,
    title,
    formatDuration(parseDuration(estimate)),
    tags.join(' '),
  ]);
  return [['id', 'title', 'estimate', 'tags'], ...rows].map((row) => `${row.join(',')}\n`).join('');
}
