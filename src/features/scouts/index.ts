import { streamKind } from '../../core/ledger/format.ts';
import type { FeaturePorts } from '../../engine/feature.ts';
import { ADVICE_STREAMS } from './model/advice.ts';
import { diagnosisAdvice, scoutAdvice } from './operations/advisers.ts';

export const scouts: FeaturePorts = { streams: [streamKind(ADVICE_STREAMS)], advisers: [scoutAdvice, diagnosisAdvice] };

export type { ScoutMark } from './model/advice.ts';
export { readScouts } from './operations/advisers.ts';
