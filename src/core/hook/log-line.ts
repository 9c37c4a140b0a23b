import { plain } from '../plain.ts';
import { oneLine } from '../text.ts';
import type { Observation } from './observation.ts';

function detailOf(observation: Observation): ReadonlyArray<string | undefined> {
  switch (observation.type) {
    case 'session_started':
      return [observation.source];
    case 'prompt_submitted':
      return [observation.prompt.text];
    case 'context_injected':
      return [observation.purpose];
    case 'tool_requested':
      return [observation.call.tool, observation.call.subject?.text];
    case 'tool_denied':
      return [observation.rule, observation.call.subject?.text];
    case 'tool_finished':
      return [observation.call.tool, observation.outcome, observation.call.subject?.text];
    case 'turn_audited':
    case 'violations_raised':
      return observation.violations.map(({ code }) => code);
    case 'feedback_given':
      return [observation.sentiment];
    default:
      return [observation.reason];
  }
}

/** For the live log. It says no more than the observation holds. */
export const logLine = (observation: Observation): string =>
  oneLine(
    plain(['assay:', observation.at, observation.session_id, observation.type, ...detailOf(observation)].join(' ')),
  );
