import type { Workflow } from '../spec/workflow.ts';
import type { RunOptions } from '../work/records.ts';
import type { Events, Violation } from './violation.ts';

/** Each pass that started although the passes or the tokens of its round were spent. */
export function overspending(events: Events): ReadonlyArray<Violation> {
  const violations: Violation[] = [];
  let defaults: Workflow['execution'] | null = null;
  let options: RunOptions | null = null;
  let round = { passes: 0, tokens: 0 };
  for (const { seq, type, data } of events) {
    if (type === 'work_created' || type === 'work_amended') defaults = data.spec.workflow.execution;
    if (type === 'work_amended' || type === 'work_reopened' || type === 'base_merged') round = { passes: 0, tokens: 0 };
    if (type === 'run_started') options = data.options;
    if (type === 'pass_finished') round.passes += 1;
    if ('usage' in data) round.tokens += data.usage.input_tokens + data.usage.output_tokens;
    if (type !== 'pass_started') continue;

    const limits = {
      passes: options?.max_iterations ?? defaults?.max_iterations ?? Infinity,
      tokens: options?.max_tokens ?? defaults?.max_tokens ?? Infinity,
    };
    for (const unit of ['passes', 'tokens'] as const) {
      if (round[unit] < limits[unit]) continue;
      const message = `pass ${data.pass} starts with ${round[unit]} of ${limits[unit]} ${unit} spent`;
      violations.push({ invariant: 'budget', seq, message });
    }
  }
  return violations;
}
