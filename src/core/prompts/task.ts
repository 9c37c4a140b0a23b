import { code, fenced, fitsSpan } from '../dossier/markdown.ts';
import type { Obligation, PolicyItem, Validation } from '../spec/contract.ts';
import { validationsOf } from '../spec/work-spec.ts';
import { clip } from '../text.ts';
import { folderOf, presetOf } from '../work/preset.ts';
import type { Work } from '../work/state.ts';
import { boundedList, render } from './render.ts';
import task from './templates/task.md?raw';

const BRIEF_CHARS = 16_000;

const POLICY_KINDS: Readonly<Record<PolicyItem['kind'], string>> = {
  must: 'must',
  must_not: 'must not',
  checklist: 'check',
};

const named = ({ id, text }: Obligation): string => `${id}: ${text}`;

function describe({ id, command, cwd, covers }: Validation): string {
  const notes = [cwd && `in ${code(cwd)}`, covers.length && `covers ${covers.join(', ')}`].filter(Boolean);
  const shown = fitsSpan(command) ? code(command) : `\n${fenced(command, 'sh')}\n`;
  return `${id}: ${shown}${notes.length ? ` (${notes.join('; ')})` : ''}`;
}

/** Fills a template. Every template can use the fields of the task, and include it as `{{> task}}`. */
export function fillPrompt(template: string, work: Work, brief: string, fields: object): string {
  const { contract, policies } = work.spec;
  const view = {
    id: work.id,
    dossier: folderOf(work),
    names: presetOf(work.spec),
    brief: fenced(clip(brief, BRIEF_CHARS), 'markdown'),
    requirements: boundedList(contract.requirements.map(named)),
    checklist: boundedList(contract.checklist.map(named)),
    policies: boundedList(policies.map(({ id, kind, text }) => `${id} (${POLICY_KINDS[kind]}): ${text}`)),
    validations: boundedList(validationsOf(work.spec).map(describe)),
    previous: work.lastPass?.summary ? fenced(work.lastPass.summary) : '',
    ...fields,
  };
  return render(template, view, { task });
}
