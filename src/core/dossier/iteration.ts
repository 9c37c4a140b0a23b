import { assess } from '../work/gate.ts';
import type { Iteration } from '../work/iterations.ts';
import { narrate } from '../work/narrate.ts';
import { viewOf } from '../work/view.ts';
import { bullets, inline, page } from './markdown.ts';
import { findingsSection } from './review.ts';

const json = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

export const iterationFolder = (pass: number): string => `iteration-${String(pass).padStart(3, '0')}`;

/** The files of one iteration that the ledger alone gives, by name. */
export function iterationFiles({ pass, events, work }: Iteration): Readonly<Record<string, string>> {
  const { validations, held_out, guards, test_changes, not_proven, review, candidate } = viewOf(work);
  const tree = candidate?.tree ?? null;
  const wrong = assess(work).map(({ code, message }) => inline(`${code}: ${message}`));
  return {
    'validation.json': json({ tree, validations, held_out }),
    'inspection.json': json({ tree, guards, test_changes, not_proven }),
    'review.json': json({ tree, review }),
    'repair.md': page(
      `# After iteration ${pass}`,
      wrong.length ? bullets(wrong) : 'Nothing is left to repair.',
      findingsSection(work),
    ),
    'audit.json': json({
      events: events.map((event) => ({ seq: event.seq, at: event.at, type: event.type, text: narrate(event) })),
    }),
  };
}
