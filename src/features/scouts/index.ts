import { streamKind } from '../../core/ledger/kind.ts';
import type { Feature } from '../../engine/feature.ts';
import { ADVICE_STREAMS } from './model/events.ts';
import { scoutAdvice } from './operations/adviser.ts';
import { diagnosisAdvice } from './operations/diagnosis.ts';

export const scouts: Feature = { streams: [streamKind(ADVICE_STREAMS)], advisers: [scoutAdvice, diagnosisAdvice] };

export { ADVICE_STREAMS, type ScoutMark } from './model/events.ts';
export { scoutsIn } from './model/standing.ts';
