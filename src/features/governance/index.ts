import { streamKind } from '../../core/ledger/format.ts';
import type { FeaturePorts } from '../../engine/feature.ts';
import { PROJECT_STREAM } from './model/record.ts';
import { projectAdviser } from './operations/entries.ts';

export const governance: FeaturePorts = { streams: [streamKind(PROJECT_STREAM)], advisers: [projectAdviser] };

export { projectMetrics } from './operations/governance.ts';
