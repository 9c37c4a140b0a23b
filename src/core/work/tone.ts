import type { WorkEvent } from './events.ts';
import type { WorkStatus } from './status.ts';

/** How something should strike a reader. The terminal and the dashboard each have a look for it. */
export type Tone = 'good' | 'bad' | 'wary' | 'busy' | 'quiet' | 'strong';

export const STATUS_TONES: Readonly<Record<WorkStatus, Tone>> = {
  created: 'busy',
  running: 'busy',
  interrupted: 'wary',
  stopped: 'bad',
  candidate: 'wary',
  awaiting_approval: 'wary',
  ready: 'good',
  reopened: 'wary',
  merged: 'good',
  archived: 'quiet',
  abandoned: 'quiet',
};

export function toneOf({ type, data }: WorkEvent): Tone | null {
  switch (type) {
    case 'validation_recorded':
      if (data.status === 'passed') return 'good';
      return data.purpose.endsWith('base') || data.purpose === 'new_tests' ? 'wary' : 'bad';
    case 'guard_recorded':
      return data.outcome === 'pass' ? 'quiet' : data.outcome === 'fail' ? 'bad' : 'wary';
    case 'review_recorded':
      return data.result === 'PASS' ? 'good' : 'bad';
    case 'pass_started':
    case 'review_started':
      return 'strong';
    case 'agent_failed':
    case 'drift_noticed':
    case 'merge_undone':
    case 'ledger_mended':
      return 'wary';
    default:
      return null;
  }
}
