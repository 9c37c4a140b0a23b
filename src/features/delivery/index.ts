import { streamKind } from '../../core/ledger/format.ts';
import type { FeaturePorts } from '../../engine/feature.ts';
import { DELIVERY_STREAMS } from './model/delivery.ts';

export const delivery: FeaturePorts = { streams: [streamKind(DELIVERY_STREAMS)] };
