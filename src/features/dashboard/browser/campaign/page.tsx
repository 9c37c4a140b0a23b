import type { VNode } from 'preact';
import { formatDuration } from '../../../../core/documents/duration.ts';
import { oneLine, some } from '../../../../core/text.ts';
import type { FeatureView } from '../../../campaign/model/overview.ts';
import type { CampaignRecord } from '../../model/api.ts';
import { Needs } from '../needs.tsx';
import { Asked } from '../parts/asked.tsx';
import { Figures } from '../parts/figures.tsx';
import { Listing } from '../parts/table.tsx';
import { Badge, Command, Prose } from '../parts/words.tsx';
import { linkTo } from '../place.ts';
import { DependencyGraph } from './graph.tsx';
import { CAMPAIGN_TONES, FEATURE_TONES, Progress } from './standing.tsx';

const Features = ({ features }: { readonly features: ReadonlyArray<FeatureView> }): VNode => (
  <Listing
    label="features"
    rows={features}
    keyOf={({ id }) => id}
    wordsOf={({ id, name, status }) => `${id} ${name} ${status}`}
    columns={{
      Feature: ({ id, work_id }) => (work_id ? <a href={linkTo('work', work_id)}>{id}</a> : id),
      Status: ({ status }) => <Badge tone={FEATURE_TONES[status]} word={status} />,
      Name: ({ name }) => oneLine(name),
      After: ({ dependencies }) => some(dependencies, 8),
      Trouble: ({ trouble }) => <Prose text={oneLine(trouble ?? '', 300)} />,
    }}
  />
);

function campaignPage({ campaign, needs, next }: CampaignRecord): VNode {
  const { name, goal, status, branch, base_branch, baseline_status, progress_counts, spent, features } = campaign;
  return (
    <>
      <h1>
        {oneLine(goal) || name} <Badge tone={CAMPAIGN_TONES[status]} word={status} />
      </h1>
      <p class="quiet">
        Campaign <code>{name}</code>, on <code>{branch}</code> from <code>{base_branch}</code>
      </p>
      <Progress counts={progress_counts} />
      <Figures
        rows={[
          ['Passes', `${spent.passes}`],
          ['Tokens', spent.tokens.toLocaleString('en-US')],
          ['Time', formatDuration(spent.time_ms)],
          ['Baseline', baseline_status],
        ]}
      />
      <h2>{needs.length ? 'Needs you' : 'Next'}</h2>
      {needs.length ? <Needs needs={needs} /> : <Command line={next} />}
      <h2>Features</h2>
      {features.length > 0 && <DependencyGraph features={features} />}
      <Features features={features} />
    </>
  );
}

export const CampaignPage = ({ id }: { readonly id: string }): VNode => (
  <Asked topic="campaign" query={{ name: id }}>
    {campaignPage}
  </Asked>
);
