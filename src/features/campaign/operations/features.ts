import { isDeepStrictEqual } from 'node:util';
import * as Effect from 'effect/Effect';
import { failure } from '../../../core/errors.ts';
import { findFolded } from '../../../engine/ledger/history.ts';
import { orRefuse, type Program } from '../../../engine/program.ts';
import { amendedCommands } from '../model/amendment.ts';
import type { FeatureSpec } from '../model/plan.ts';
import { draftFeature } from '../model/read-plan.ts';
import { featureIn } from '../model/rules.ts';
import { type Campaign, featuresOf } from '../model/state.ts';
import { contractOf, currentFeature, type FeatureContract } from '../model/views/contract.ts';
import { alignChecks, openWorks } from './open-works.ts';
import { inspectCampaign } from './status.ts';
import { type CampaignChoice, changeCampaign, holdCampaign, readCampaign, recordIn } from './store.ts';
import type { FeatureOutcome } from './transition.ts';

export interface FeatureChoice extends CampaignChoice {
  /** The default is the one in progress. */
  readonly featureId?: string;
}

export interface AddFeatureRequest extends CampaignChoice {
  readonly feature: Pick<FeatureSpec, 'name' | 'commands'> &
    Partial<Omit<FeatureSpec, 'status'>> & { readonly status?: 'pending' | 'backlog' };
}

export interface FeatureAmendment extends FeatureChoice {
  /** The command to replace. Without it, `to` is added. */
  readonly from?: string;
  readonly to: string;
}

export const outcomeFor = (campaign: Campaign, id: string | undefined): Program<FeatureOutcome> =>
  Effect.map(orRefuse(featureIn(campaign, id)), (feature) => ({ campaign, feature }));

/** A run that is under way takes the feature up. */
export const addFeature = ({ name, feature: fields }: AddFeatureRequest): Program<FeatureOutcome> =>
  Effect.gen(function* () {
    const campaign = yield* changeCampaign((yield* readCampaign(name)).name, (now) => {
      const others = featuresOf(now).map(({ spec }) => spec);
      return Effect.map(orRefuse(draftFeature(fields, others)), (feature) => [
        { type: 'feature_added', data: { feature } },
      ]);
    });
    return yield* outcomeFor(campaign, [...campaign.features.keys()].at(-1));
  });

export const featureContract = (choice: FeatureChoice = {}): Program<FeatureContract> =>
  Effect.gen(function* () {
    const { campaign } = yield* inspectCampaign(choice);
    return contractOf(yield* orRefuse(featureIn(campaign, choice.featureId ?? currentFeature(campaign)?.spec.id)));
  });

/** The work is amended first, so that the campaign never shows a command that its work is not held to. */
export const amendFeature = (request: FeatureAmendment): Program<FeatureContract> =>
  Effect.gen(function* () {
    const [from, to] = [request.from?.trim() ?? '', request.to.trim()];
    const { name } = yield* readCampaign(request.name);
    yield* holdCampaign(name, 'the amendment');
    const { campaign, feature } = yield* outcomeFor(yield* readCampaign(name), request.featureId);
    const { id } = feature.spec;
    const commands = yield* orRefuse(amendedCommands(feature, from, to));
    const latest = feature.started && (yield* findFolded(feature.started.work_id)).work;
    if (latest?.merged || latest?.merging)
      return yield* failure('invalid_input', `${id} has begun to land.`, 'Finish it with `assay campaign run`.');

    const works = (yield* openWorks(campaign)).filter(({ spec }) => spec.campaign?.feature === id);
    const amended = yield* Effect.gen(function* () {
      for (const work of works) yield* alignChecks({ ...feature.spec, commands }, work.id);
      if (isDeepStrictEqual(commands, feature.spec.commands)) return campaign;
      return yield* recordIn(name, { type: 'command_updated', data: { id, from, to } });
    }).pipe(Effect.uninterruptible);
    return contractOf((yield* outcomeFor(amended, id)).feature);
  }).pipe(Effect.scoped);
