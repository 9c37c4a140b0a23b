import { CAMPAIGN_STREAMS } from '../features/campaign/model/stream.ts';
import { PROJECT_STREAM } from '../features/governance/model/project/stream.ts';
import { MEMORY_STREAM } from '../features/learning/model/memory/stream.ts';
import { RECIPE_STREAM } from '../features/learning/model/recipe/stream.ts';
import { LEARNING_STREAM } from '../features/learning/model/reflector/ledger.ts';
import { SKILL_STREAM } from '../features/learning/model/skill/stream.ts';
import { PARALLEL_STREAMS } from '../features/parallel/model/events.ts';
import { ADVICE_STREAMS } from '../features/scouts/model/events.ts';
import { type StreamKind, streamKind } from './ledger/kind.ts';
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
