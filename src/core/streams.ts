import type { StreamKind } from './ledger/kind.ts';
import { WORK_STREAMS } from './work/stream.ts';

export { WORK_STREAMS };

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
