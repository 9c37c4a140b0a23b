import type { StreamKind } from '../core/ledger/format.ts';
import { jsonSchemas } from '../core/streams/json-schemas.ts';
import { type FeaturePorts, streamKindsOf } from '../engine/feature.ts';
import { campaign } from '../features/campaign/index.ts';
import { delivery } from '../features/delivery/index.ts';
import { governance } from '../features/governance/index.ts';
import { learning } from '../features/learning/index.ts';
import { parallel } from '../features/parallel/index.ts';
import { scouts } from '../features/scouts/index.ts';
import { sessions } from '../features/sessions/index.ts';

/** The features that take part in the engine, in the order of their advice and their checks. */
export const FEATURES: ReadonlyArray<FeaturePorts> = [
  governance,
  scouts,
  campaign,
  parallel,
  delivery,
  sessions,
  learning,
];

export const STREAM_KINDS: ReadonlyArray<StreamKind> = streamKindsOf(FEATURES);

/** The text of each file under `schemas/`. */
export const allSchemas = (): Readonly<Record<string, string>> =>
  jsonSchemas(
    FEATURES.flatMap(({ schemas = [] }) => schemas),
    STREAM_KINDS,
  );
