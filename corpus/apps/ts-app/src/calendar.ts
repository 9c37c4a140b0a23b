const DAY_MS = 86_400_000;

export const dayOf = (moment: Date): string => moment.toISOString().slice(0, 10);

export const addDays = (day: string, count: number): string => dayOf(new Date(Date.parse(day) + count * DAY_MS));

export const isWeekend = (day: string): boolean => [0, 6].includes(new Date(day).getUTCDay());

export function addWorkingDays(day: string, count: number): string {
  const end = addDays(day, count);
  return isWeekend(end) ? addDays(end, 2) : end;
}
