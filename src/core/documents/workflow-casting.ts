import * as Either from 'effect/Either';
import { WORKFLOW_FILE } from '../places.ts';
import type { Stated, Wish } from '../spec/casting.ts';
import type { Workflow } from '../spec/workflow.ts';
import { readLines } from './markdown/lines.ts';
import { entriesUnder, sectionsOf } from './markdown/sections.ts';
import { Problems } from './problems.ts';
import { readSettings, written } from './settings.ts';
import { DEFAULT_WORKFLOW, isOurs, parseWorkflow, SECTIONS } from './workflow.ts';

const KEYS = ['agent', 'model', 'reasoning_effort'] as const;
const KINDS = Object.fromEntries(KEYS.map((key) => [key, written('a name')]));

/** The choices of agent in a workflow that someone made: in its text, or by changing it after it was read. */
export function statedIn(workflow: Workflow, text: string | null): Stated {
  const source = { file: WORKFLOW_FILE, text: text ?? '' };
  const asRead = Either.getOrElse(parseWorkflow(source), () => DEFAULT_WORKFLOW);
  const lines = Either.getOrElse(readLines(source), () => []);
  const sections = sectionsOf(lines, SECTIONS).filter(isOurs);
  const wishOf = (section: keyof Stated): Wish => {
    const set = readSettings(entriesUnder(sections, section), KINDS, new Problems(WORKFLOW_FILE));
    const stated = KEYS.filter((key) => set[key] || workflow[section][key] !== asRead[section][key]);
    return Object.fromEntries(stated.map((key) => [key, workflow[section][key]]));
  };
  return { execution: wishOf('execution'), review: wishOf('review') };
}
