import { validationsOf, type WorkSpec } from '../spec/work-spec.ts';
import { bullets, code, inline, page, section } from './markdown.ts';

/** The plan that a work starts with. From then on it is the agent's and the operator's. */
export const renderPlan = (spec: WorkSpec): string =>
  page(
    `# Plan: ${inline(spec.title)}`,
    'Advisory: change it as you learn. The contract, not this plan, decides when the work is done.',
    section(
      'To achieve',
      bullets(
        [...spec.contract.requirements, ...spec.contract.checklist].map(({ id, text }) => `[ ] ${id}: ${inline(text)}`),
      ),
    ),
    section('To pass', bullets(validationsOf(spec).map(({ id, command }) => `[ ] ${id}: ${code(command)}`))),
    '## Notes',
  );
