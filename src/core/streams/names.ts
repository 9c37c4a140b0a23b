import { type StreamKind, streamKind } from '../ledger/format.ts';
import { artifactsIn, WORK_EVENTS, WORK_LEDGER } from '../work/events.ts';
import { narrate } from '../work/narrate.ts';
import { checkInvariants } from './audit.ts';

export const WORK_STREAMS: StreamKind = streamKind({
  name: 'work',
  folder: 'works',
  catalogue: WORK_EVENTS,
  format: WORK_LEDGER,
  opens: ({ type, data }) => (type === 'work_created' ? data.id : null),
  narrate,
  artifacts: artifactsIn,
  violations: checkInvariants,
});

export interface StreamName {
  readonly kind: StreamKind;
  readonly id: string;
}

/** What a person calls a stream: a work by its ID, and any other as `kind:id`. */
export const labelOf = ({ kind, id }: StreamName): string => (kind === WORK_STREAMS ? id : `${kind.name}:${id}`);

export function parseLabel(kinds: ReadonlyArray<StreamKind>, label: string): StreamName {
  const kind = kinds.find(({ name }) => label.startsWith(`${name}:`));
  return kind ? { kind, id: label.slice(kind.name.length + 1) } : { kind: WORK_STREAMS, id: label };
}

export const streamPath = ({ kind, id }: StreamName): string => `${kind.folder}/${id}`;
