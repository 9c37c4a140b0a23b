import type { RecordedWorkEvent } from '../work/events.ts';
import { isPreamble, narrate } from '../work/narrate.ts';
import type { Work } from '../work/state.ts';
import { bullets, inline, page } from './markdown.ts';

export const timeOf = (at: string): string => at.slice(0, 19).replace('T', ' ');

export const renderJournal = (work: Work, events: ReadonlyArray<RecordedWorkEvent>): string =>
  page(
    `# Journal: ${inline(work.id)}`,
    'Rendered from `events.jsonl`; edits are not kept. Times are UTC.',
    bullets(events.flatMap((event) => (isPreamble(event) ? [] : [`${timeOf(event.at)} ${inline(narrate(event))}`]))),
  );
