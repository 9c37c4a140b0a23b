import { ADVICE_STREAMS } from './advice/events.ts';
import { CAMPAIGN_STREAMS } from './campaign/stream.ts';
import { LEARNING_STREAM } from './learning/ledger.ts';
import { type StreamKind, streamKind } from './ledger/kind.ts';
import { MEMORY_STREAM } from './memory/stream.ts';
import { PARALLEL_STREAMS } from './parallel/events.ts';
import { PROJECT_STREAM } from './project/stream.ts';
import { RECIPE_STREAM } from './recipe/stream.ts';
import { SKILL_STREAM } from './skill/stream.ts';
import { WORK_STREAMS } from './work/stream.ts';

export { WORK_STREAMS };

/** The kinds that belong to the user, and lie under `ASSAY_HOME`. */
export const USER_STREAMS: ReadonlyArray<StreamKind> = [
  streamKind(MEMORY_STREAM),
  streamKind(SKILL_STREAM),
  streamKind(RECIPE_STREAM),
  streamKind(LEARNING_STREAM),
];

/** Every kind of stream. The `ledger` and `schema` commands, `schemas/` and the frozen ledgers' test go by this list. */
export const STREAM_KINDS: ReadonlyArray<StreamKind> = [
  WORK_STREAMS,
  streamKind(PROJECT_STREAM),
  streamKind(ADVICE_STREAMS),
  streamKind(CAMPAIGN_STREAMS),
  streamKind(PARALLEL_STREAMS),
  ...USER_STREAMS,
];

export interface StreamName {
  readonly kind: StreamKind;
  readonly id: string;
}

/** What a person calls a stream: a work by its ID, and any other as `kind:id`. */
export const labelOf = ({ kind, id }: StreamName): string => (kind === WORK_STREAMS ? id : `${kind.name}:${id}`);

export function streamLabelled(label: string): StreamName {
  const kind = STREAM_KINDS.find(({ name }) => label.startsWith(`${name}:`));
  return kind ? { kind, id: label.slice(kind.name.length + 1) } : { kind: WORK_STREAMS, id: label };
}

export const streamPath = ({ kind, id }: StreamName): string => `${kind.folder}/${id}`;
