import { oneLine } from '../../../../core/text.ts';
import type { LapseCode } from '../hook/observation.ts';
import { violationsOf } from './trace.ts';
import { ofType, type Traced } from './turns.ts';

/** Something in a trace that a person may want to look at. */
export interface TraceFinding {
  readonly trace: string;
  readonly session_id: string;
  readonly at: string;
  readonly code: LapseCode | 'tool_denied' | 'turn_failed' | 'turn_stale';
  readonly message: string;
}

export function findingsOf(turn: Traced): TraceFinding[] {
  const { id, latest, status, observations } = turn;
  const finding = (code: TraceFinding['code'], message: string, { at, session_id } = latest): TraceFinding => ({
    trace: id,
    session_id,
    at,
    code,
    message,
  });
  return [
    ...(status === 'failed' && latest.type === 'turn_failed'
      ? [finding('turn_failed', `The agent failed: ${latest.reason}`)]
      : []),
    ...(status === 'stale' ? [finding('turn_stale', 'Neither the turn nor its session was seen to end.')] : []),
    // A turn that is under way may yet run its checks.
    ...(status === 'open' ? [] : violationsOf(turn)).map(({ code, message }) => finding(code, message)),
    ...ofType(observations, 'tool_denied').map((denial) => {
      const { subject, tool } = denial.call;
      return finding('tool_denied', `${denial.rule}: ${oneLine(subject?.text ?? tool)}`, denial);
    }),
  ];
}
