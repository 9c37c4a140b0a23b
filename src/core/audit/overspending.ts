import type { Workflow } from '../spec/workflow.ts';
import type { RunOptions } from '../work/records.ts';
import type { Audit, Violation } from './violation.ts';

/** Each pass that started although the passes or the tokens of its round were spent. */
export function overspending(): Audit {
  let defaults: Workflow['execution'] | null = null;
  let options: RunOptions | null = null;
  let round = { passes: 0, tokens: 0 };
  return ({ seq, type, data }) => {
    if (type === 'work_created' || type === 'work_amended') defaults = data.spec.workflow.execution;
    if (type === 'work_amended' || type === 'work_reopened' || type === 'base_merged') round = { passes: 0, tokens: 0 };
    if (type === 'run_started') options = data.options;
    if (type === 'pass_finished') round.passes += 1;
    if ('usage' in data) round.tokens += data.usage.input_tokens + data.usage.output_tokens;
    if (type !== 'pass_started') return [];

    const limits = {
      passes: options?.max_iterations ?? defaults?.max_iterations ?? Infinity,
      tokens: options?.max_tokens ?? defaults?.max_tokens ?? Infinity,
    };
    const spent = (['passes', 'tokens'] as const).filter((unit) => round[unit] >= limits[unit]);
    return spent.map((unit): Violation => {
      const message = `pass ${data.pass} starts with ${round[unit]} of ${limits[unit]} ${unit} spent`;
      return { invariant: 'budget', seq, message };
    });
  };
}
