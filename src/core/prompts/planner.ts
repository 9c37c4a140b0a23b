import type { Work } from '../work/state.ts';
import { type Advice, bounded } from './advice.ts';
import { fillPrompt } from './task.ts';
import template from './templates/planner.md?raw';

export const plannerPrompt = (work: Work, brief: string, advice: ReadonlyArray<Advice>): string =>
  fillPrompt(template, work, brief, { advice: bounded(advice) });
