import type { VNode } from 'preact';
import { useEffect, useMemo, useRef } from 'preact/hooks';
import { formatDuration } from '../../../core/documents/duration.ts';
import { oneLine, plural } from '../../../core/text.ts';
import { artifactsIn, type RecordedWorkEvent } from '../../../core/work/events.ts';
import { isPreamble, narrate, STATUS_TONES, toneOf } from '../../../core/work/narrate.ts';
import { totalTokens } from '../../../core/work/records.ts';
import type { WorkStatus } from '../../../core/work/status.ts';
import { Badge, TextButton, Time } from './parts.tsx';

export interface ReplayCursor {
  readonly events: ReadonlyArray<RecordedWorkEvent>;
  /** The event after which the work is shown. */
  readonly seq: number;
  readonly goTo: (seq: number) => void;
}

export function Replay({ events, seq, status, goTo }: ReplayCursor & { readonly status: WorkStatus }): VNode {
  const event = events[seq - 1];
  const told = event ? narrate(event) : '';
  const isPast = seq < events.length;
  return (
    <section class={`card replay ${isPast ? 'past' : ''}`} aria-label="Replay">
      <p>
        <strong>Replay</strong>
        <input
          type="range"
          aria-label="Event"
          aria-valuetext={`${seq} of ${events.length}: ${told}`}
          min={1}
          max={events.length}
          value={seq}
          onInput={({ currentTarget }) => goTo(currentTarget.valueAsNumber)}
        />
        <span class="position">{`${seq} of ${events.length}`}</span>
        <button type="button" aria-disabled={!isPast} onClick={() => goTo(events.length)}>
          Now
        </button>
      </p>
      <p>
        <Badge tone={STATUS_TONES[status]} word={status} />
        <span class="quiet">{event && <Time at={event.at} />}</span>
        <span class="told">{told}</span>
      </p>
    </section>
  );
}

/** Only those around the cursor are drawn, so that a ledger of any length replays smoothly. */
const EVENTS_EITHER_SIDE = 150;

const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' });

/** A pass and all that followed from it, or what came before the first. */
interface Stretch {
  readonly pass: number;
  readonly events: RecordedWorkEvent[];
}

function stretchesOf(events: ReadonlyArray<RecordedWorkEvent>): ReadonlyArray<Stretch> {
  const stretches: Stretch[] = [{ pass: 0, events: [] }];
  for (const event of events) {
    const pass = event.type === 'pass_started' ? event.data.pass : null;
    if (pass !== null && pass !== stretches.at(-1)?.pass) stretches.push({ pass, events: [] });
    if (!isPreamble(event) || event === events.at(-1)) stretches.at(-1)?.events.push(event);
  }
  return stretches;
}

/** The agent's own time, and the tokens of the pass and its review. */
function costOf({ events }: Stretch): string {
  const tokens = events.reduce((sum, { data }) => sum + ('usage' in data ? totalTokens(data.usage) : 0), 0);
  const [start, end] = ['pass_started', 'pass_finished'].map((type) => events.findLast((each) => each.type === type));
  const time = start && end && formatDuration(Date.parse(end.at) - Date.parse(start.at));
  return [time, tokens && plural(tokens, 'token')].filter(Boolean).join(', ');
}

function textOf(event: RecordedWorkEvent): { readonly label: string; readonly hash: string } | null {
  const { data } = event;
  const text =
    'log' in data ? { label: 'Log', hash: data.log } : 'prompt' in data && { label: 'Prompt', hash: data.prompt };
  return text && artifactsIn(event).some(({ secret }) => !secret) ? text : null;
}

export function Timeline({ id, events, seq, goTo }: ReplayCursor & { readonly id: string }): VNode {
  const stretches = useMemo(() => stretchesOf(events), [events]);
  const isNear = (event: RecordedWorkEvent): boolean => Math.abs(event.seq - seq) <= EVENTS_EITHER_SIDE;
  const current = stretches.flatMap((each) => each.events).findLast((event) => event.seq <= seq);
  const box = useRef<HTMLDivElement>(null);

  // `scrollIntoView` would move the page too.
  useEffect(() => {
    const row = box.current?.querySelector<HTMLElement>('[aria-current="step"]');
    if (!box.current || !row) return;
    const { scrollTop, clientHeight } = box.current;
    box.current.scrollTop = Math.min(
      row.offsetTop,
      Math.max(scrollTop, row.offsetTop + row.offsetHeight - clientHeight),
    );
  }, [current?.seq]);

  const row = (event: RecordedWorkEvent): VNode => {
    const [told, text] = [narrate(event), textOf(event)];
    const look = `${toneOf(event) ?? ''} ${event.seq > seq ? 'later' : ''}`;
    return (
      <li key={event.seq} aria-current={event === current && 'step'}>
        <time dateTime={event.at}>{CLOCK.format(new Date(event.at))}</time>
        <button type="button" class={`event ${look}`} onClick={() => goTo(event.seq)}>
          {told}
        </button>
        {text && <TextButton id={id} title={oneLine(told, 100)} {...text} />}
      </li>
    );
  };

  return (
    <section aria-label="Timeline">
      <h2>Timeline</h2>
      <div ref={box} class="card timeline">
        {seq > EVENTS_EITHER_SIDE + 1 && <p class="quiet">The slider reaches earlier events.</p>}
        {stretches
          .filter((stretch) => stretch.events.some(isNear))
          .map((stretch) => (
            <div key={stretch.events[0]?.seq}>
              <h3>
                {stretch.pass ? `Pass ${stretch.pass}` : 'Start'} <span class="quiet">{costOf(stretch)}</span>
              </h3>
              <ol>{stretch.events.filter(isNear).map(row)}</ol>
            </div>
          ))}
      </div>
    </section>
  );
}
