import * as Effect from 'effect/Effect';
import { campaignStatusOf, countsOf, progressLine } from '../../core/campaign/overview.ts';
import { oneLine } from '../../core/text.ts';
import { isCampaignHeld, readCampaign } from '../../engine/campaign/store.ts';
import { command, flag } from '../cli/command.ts';
import { columns, paragraphs } from '../render/table.ts';
import { awaitsApproval, planText } from './init.ts';
import { campaignReply, NAME_FLAG } from './shared.ts';
import { featureTable } from './table.ts';

export const status = command({
  name: 'campaign status',
  summary: 'Show how the features stand, with what needs you first',
  example: 'assay campaign status',
  flags: { all: flag.switch('List every feature'), name: NAME_FLAG },
  run: ({ name, all }) =>
    Effect.gen(function* () {
      const campaign = yield* readCampaign(name);
      const held = yield* isCampaignHeld(campaign.name);
      if (!campaign.approved) return campaignReply(campaign, paragraphs(planText(campaign), awaitsApproval(campaign)));
      const text = paragraphs(
        `${campaign.name} is ${campaignStatusOf(campaign, held)}: ${progressLine(countsOf(campaign))}.`,
        columns([['Goal', oneLine(campaign.goal)]]),
        featureTable(campaign, all),
      );
      return campaignReply(campaign, text, held);
    }),
});
