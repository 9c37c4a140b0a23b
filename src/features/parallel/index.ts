import { streamKind } from '../../core/ledger/format.ts';
import type { FeaturePorts } from '../../engine/feature.ts';
import { PARALLEL_STREAMS } from './model/split.ts';
import { prunableWorkers } from './operations/survey.ts';

export const parallel: FeaturePorts = { streams: [streamKind(PARALLEL_STREAMS)], prunable: prunableWorkers };
