import { isDeepStrictEqual } from 'node:util';
import * as Effect from 'effect/Effect';
import { renderContract } from '../../../core/dossier/contract.ts';
import { isFinished, type Work } from '../../../core/work/state.ts';
import { findFolded, liveIds } from '../../../engine/ledger/history.ts';
import { openSession } from '../../../engine/ledger/open.ts';
import type { Program } from '../../../engine/program.ts';
import { publish } from '../../../engine/repository/dossier.ts';
import { Artifacts } from '../../../services/artifacts.ts';
import { withChecksOf } from '../model/amendment.ts';
import type { FeatureSpec } from '../model/plan.ts';
import { type Campaign, featuresOf, workPrefix } from '../model/state.ts';

/** The campaign's works that can still change. The store is asked, since a work is made before its feature starts. */
export const openWorks = (campaign: Campaign): Program<ReadonlyArray<Work>> =>
  Effect.gen(function* () {
    const landed = new Set(featuresOf(campaign, 'done').map(({ finished }) => finished?.work_id));
    const ids = (yield* liveIds).filter((id) => id.startsWith(`${workPrefix(campaign)}-`) && !landed.has(id));
    const found = yield* Effect.forEach(ids, (id) => findFolded(id));
    return found.flatMap(({ work }) => (work?.spec.campaign?.name === campaign.name && !isFinished(work) ? work : []));
  });

export const hasChecksOf = (feature: FeatureSpec, { spec }: Work): boolean =>
  isDeepStrictEqual(withChecksOf(feature, spec), spec.contract.validations);

/** Gives an open work its feature's commands, and leaves the rest of its spec alone. Safe to repeat. */
export const alignChecks = (feature: FeatureSpec, workId: string): Program<Work> =>
  Effect.gen(function* () {
    const session = yield* openSession(workId, 'the amendment');
    const { spec, base } = session.work;
    if (!hasChecksOf(feature, session.work)) {
      const contract = { ...spec.contract, validations: withChecksOf(feature, spec) };
      const texts = { ...spec.texts, contract: yield* (yield* Artifacts).put(renderContract(contract)) };
      yield* session.decide({
        kind: 'amend',
        spec: { ...spec, contract, texts },
        reason: `the commands of ${feature.id}`,
      });
    }
    if (base) yield* publish(session.history);
    return session.work;
  }).pipe(Effect.scoped);
