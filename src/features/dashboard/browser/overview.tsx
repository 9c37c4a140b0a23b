import type { VNode } from 'preact';
import { oneLine } from '../../../core/text.ts';
import { STATUS_TONES } from '../../../core/work/narrate.ts';
import type { Overview } from '../model/api.ts';
import { CAMPAIGN_TONES, Progress } from './campaign.tsx';
import { Badge, Command, Listing, Needs, Table, Time } from './parts.tsx';
import { linkTo } from './source.ts';

const Campaigns = ({ campaigns }: Pick<Overview, 'campaigns'>): VNode => (
  <Table
    label="campaigns"
    rows={campaigns}
    keyOf={({ name }) => name}
    columns={{
      Campaign: ({ name }) => <a href={linkTo('campaign', name)}>{name}</a>,
      Status: ({ status }) => <Badge tone={CAMPAIGN_TONES[status]} word={status} />,
      Goal: ({ goal }) => oneLine(goal),
      Progress: ({ progress_counts }) => <Progress counts={progress_counts} />,
    }}
  />
);

const Works = ({ works }: Pick<Overview, 'works'>): VNode => (
  <Listing
    label="works"
    rows={works}
    keyOf={({ id }) => id}
    wordsOf={({ id, status, title }) => `${id} ${status} ${title}`}
    columns={{
      Work: ({ id }) => <a href={linkTo('work', id)}>{id}</a>,
      Status: ({ status }) => <Badge tone={STATUS_TONES[status]} word={status} />,
      Title: ({ title }) => oneLine(title),
      Passes: ({ iterations }) => iterations,
      Tokens: ({ tokens }) => tokens.toLocaleString('en-US'),
      Updated: ({ updated_at }) => <Time at={updated_at} />,
    }}
  />
);

export const overviewPage = ({ needs, works, campaigns }: Overview): VNode => (
  <>
    <h2>Needs you</h2>
    {needs.length ? <Needs needs={needs} /> : <p class="quiet">Nothing waits for you.</p>}
    {campaigns.length > 0 && (
      <>
        <h2>Campaigns</h2>
        <Campaigns campaigns={campaigns} />
      </>
    )}
    <h2>Works</h2>
    {works.length ? (
      <Works works={works} />
    ) : (
      <p>
        There are none yet. Start one with <Command line='assay do "TEXT"' />
      </p>
    )}
  </>
);
