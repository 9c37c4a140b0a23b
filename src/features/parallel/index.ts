import { streamKind } from '../../core/ledger/format.ts';
import type { Feature } from '../../engine/feature.ts';
import { PARALLEL_STREAMS } from './model/split.ts';
import { prunableWorkers } from './operations/survey.ts';

export const parallel: Feature = { streams: [streamKind(PARALLEL_STREAMS)], prunable: prunableWorkers };
