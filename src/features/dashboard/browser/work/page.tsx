import * as Arr from 'effect/Array';
import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { formatDuration } from '../../../../core/documents/duration.ts';
import { oneLine } from '../../../../core/text.ts';
import { evolve } from '../../../../core/work/evolve.ts';
import { STATUS_TONES } from '../../../../core/work/tone.ts';
import { viewOf, type WorkView } from '../../../../core/work/view.ts';
import { actionsOn } from '../../model/actions.ts';
import type { WorkRecord } from '../../model/api.ts';
import { Asked } from '../parts/asked.tsx';
import { Figures } from '../parts/figures.tsx';
import { Badge, Issues } from '../parts/words.tsx';
import { linkTo } from '../place.ts';
import { Actions } from './actions.tsx';
import { Diff } from './diff.tsx';
import { Evidence } from './evidence.tsx';
import { Judgement } from './judgement.tsx';
import { Replay } from './replay.tsx';
import { TextButton } from './stored-text.tsx';
import { Timeline } from './timeline.tsx';

const count = (value: number): string => value.toLocaleString('en-US');

const costOf = ({ iterations, tokens, usage, time_ms }: WorkView): ReadonlyArray<ReadonlyArray<string>> => [
  ['Passes', `${iterations}`],
  ['Time', formatDuration(time_ms)],
  [
    'Tokens',
    count(tokens),
    `${count(usage.input_tokens)} in (${count(usage.cached_input_tokens)} cached), ${count(usage.output_tokens)} out`,
  ],
];

type Props = { readonly id: string; readonly isReport?: boolean };

function Work({ id, isReport, record }: Props & { readonly record: WorkRecord }): VNode | null {
  const { events, status, obstacles } = record;
  /** The state after event `seq` is at `seq`. */
  const states = useMemo(() => Arr.scan(events, null, evolve), [events]);
  // `null` follows the ledger as it grows.
  const [past, setPast] = useState<number | null>(null);
  const goTo = (wanted: number): void => setPast(wanted < events.length ? wanted : null);
  const seq = past ?? events.length;
  const [work, latest] = [states[seq], states.at(-1)];
  if (!work || !latest) return null;
  const present = { ...viewOf(latest), status, obstacles };
  const view = past === null ? present : viewOf(work);
  const { campaign } = present;
  const inTheWay = view.status === 'created' || view.status === 'running' ? [] : view.obstacles;

  // What lies above the slider is of the present, so that the slider stays under the pointer.
  return (
    <>
      <h1>
        {oneLine(present.title)} <Badge tone={STATUS_TONES[status]} word={status} />
      </h1>
      <p class="quiet">
        <code>{id}</code>, on <code>{present.branch}</code>, to land on <code>{present.base_branch}</code>{' '}
        {campaign && !isReport && <a href={linkTo('campaign', campaign.name)}>Campaign {campaign.name}</a>}{' '}
        <TextButton id={id} hash={latest.spec.texts.brief} label="Brief" title="The brief" />
      </p>
      {!isReport && <Actions actions={actionsOn(present)} />}
      <Replay events={events} seq={seq} status={view.status} goTo={goTo} />
      <div class="columns">
        <div>
          <Figures rows={costOf(view)} />
          {inTheWay.length > 0 && <h2>Before it can merge</h2>}
          <Issues issues={inTheWay} tone="wary" />
          <Evidence work={work} view={view} />
          <Judgement work={work} view={view} events={events.slice(0, seq)} />
        </div>
        <Timeline id={id} events={events} seq={seq} goTo={goTo} />
      </div>
      <Diff view={view} />
    </>
  );
}

export const WorkPage = (props: Props): VNode => (
  <Asked topic="work" query={{ id: props.id }}>
    {(record) => <Work {...props} record={record} />}
  </Asked>
);
