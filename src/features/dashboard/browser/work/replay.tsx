import type { VNode } from 'preact';
import type { RecordedWorkEvent } from '../../../../core/work/events.ts';
import { narrate } from '../../../../core/work/narrate.ts';
import type { WorkStatus } from '../../../../core/work/status.ts';
import { STATUS_TONES } from '../../../../core/work/tone.ts';
import { Badge, Time } from '../parts/words.tsx';

export interface Cursor {
  readonly events: ReadonlyArray<RecordedWorkEvent>;
  /** The event after which the work is shown. */
  readonly seq: number;
  readonly goTo: (seq: number) => void;
}

export function Replay({ events, seq, status, goTo }: Cursor & { readonly status: WorkStatus }): VNode {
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
