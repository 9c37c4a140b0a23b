import type { Outcome } from '../../../../core/shell/tool-call.ts';
import { describeBasis, RUNTIME_SKILL } from '../hook/injection.ts';
import type { Excerpt, Link, Observation, Observed } from '../hook/observation.ts';
import { typedIn } from '../hook/typed.ts';
import { ofType, type Traced } from './turns.ts';

/** One thing that happened in a turn. */
export interface Span {
  /** That of its first observation. */
  readonly id: string;
  readonly kind: 'session' | 'prompt' | 'context' | 'tool' | 'audit' | 'reminder' | 'feedback' | 'failure';
  readonly name: string;
  /** `null` where nothing can succeed or fail. */
  readonly outcome: Outcome | 'denied' | null;
  readonly subject: Excerpt | null;
  /** Such as the rule that denied a call, what the call did, or the codes of violations. */
  readonly notes: ReadonlyArray<string>;
  readonly started_at: string;
  /** `null` for a call that was never seen to finish. */
  readonly ended_at: string | null;
  readonly observations: ReadonlyArray<string>;
  readonly links: ReadonlyArray<Link>;
}

type Description = Pick<Span, 'kind' | 'name'> & Partial<Span>;
type Call = Observed<'tool_requested' | 'tool_denied' | 'tool_finished'>;

const distinct = (words: ReadonlyArray<string>): string[] => [...new Set(words)];

function describeCall(seen: Call): Description {
  const call = { kind: 'tool', name: seen.call.tool, subject: seen.call.subject } as const;
  if (seen.type === 'tool_requested') return { ...call, outcome: 'unknown', ended_at: null };
  if (seen.type === 'tool_denied') return { ...call, outcome: 'denied', notes: [seen.rule] };
  const exit = seen.exit_code ? [`exit ${seen.exit_code}`] : [];
  const acts = seen.acts.map(({ kind }) => (kind === 'verified' ? 'checked' : kind));
  return { ...call, outcome: seen.outcome, notes: [...distinct(acts), ...exit] };
}

function describeContext({ id, purpose, context, links, ratings = [] }: Observed<'context_injected'>): Description {
  const span = { kind: 'context', name: purpose, links } as const;
  if (purpose !== RUNTIME_SKILL) return { ...span, subject: context };
  const rated = ratings.map(({ outcome, target }) => `rated ${outcome}${target === 'all' ? '' : ` for ${target}`}`);
  return { ...span, notes: [`injection ${id}`, describeBasis(links), ...distinct(rated)] };
}

function describe(seen: Observation): Description {
  switch (seen.type) {
    case 'session_started':
      return { kind: 'session', name: 'started', notes: seen.model ? [seen.source, seen.model] : [seen.source] };
    case 'session_ended':
      return { kind: 'session', name: 'ended', notes: [seen.reason] };
    case 'prompt_submitted':
      return {
        kind: 'prompt',
        name: seen.prompt.text && !typedIn(seen.prompt.text) ? 'client' : 'user',
        subject: seen.prompt,
      };
    case 'context_injected':
      return describeContext(seen);
    case 'turn_audited':
      return {
        kind: 'audit',
        name: seen.claims_success ? 'claims success' : 'no claim',
        outcome: seen.violations.length ? 'failed' : 'succeeded',
        subject: seen.answer,
        notes: seen.violations.map(({ code }) => code),
        links: distinct(seen.violations.flatMap(({ evidence }) => evidence)).map((id) => ({ kind: 'observation', id })),
      };
    case 'violations_raised':
      return { kind: 'reminder', name: `at ${seen.via}`, notes: seen.violations.map(({ code }) => code) };
    case 'feedback_given':
      return { kind: 'feedback', name: seen.sentiment };
    case 'turn_failed':
      return { kind: 'failure', name: seen.reason, outcome: 'failed' };
    default:
      return describeCall(seen);
  }
}

export const spanOf = (seen: Observation, links: ReadonlyArray<Link> = []): Span => {
  const { kind, name, ...more } = describe(seen);
  const span = { id: seen.id, kind, name, outcome: null, subject: null, notes: [] };
  return { ...span, started_at: seen.at, ended_at: seen.at, observations: [seen.id], links, ...more };
};

/** A call without an ID is known by what it asked for. */
const keyOf = ({ call }: Call): string => call.id ?? `${call.tool} ${call.subject?.hash}`;

/** What the next prompt says of a turn is recorded with that prompt, and belongs here. */
export const feedbackOn = ({ next }: Traced): Observed<'feedback_given'>[] =>
  ofType(next?.observations ?? [], 'feedback_given');

/** In order of their start. A call's request and its ending are one span. */
export function spansOf(turn: Traced): Span[] {
  const spans: Span[] = [];
  const calls = new Map<string, number>();
  const to = (other: Traced | null): Link[] => (other ? [{ kind: 'trace', id: other.id }] : []);
  for (const seen of turn.observations) {
    if (seen.type === 'feedback_given') continue;
    const span = spanOf(seen, seen.type === 'violations_raised' && seen.via === 'prompt' ? to(turn.previous) : []);
    if (!('call' in seen)) {
      spans.push(span);
      continue;
    }
    const at = calls.get(keyOf(seen)) ?? spans.length;
    const { id, started_at, observations } = spans[at] ?? { ...span, observations: [] };
    spans[at] = { ...span, id, started_at, observations: [...observations, seen.id] };
    if (seen.type === 'tool_requested') calls.set(keyOf(seen), at);
    else calls.delete(keyOf(seen));
  }
  return [...spans, ...feedbackOn(turn).map((seen) => spanOf(seen, to(turn.next)))];
}
