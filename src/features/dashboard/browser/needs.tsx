import type { VNode } from 'preact';
import { oneLine } from '../../../core/text.ts';
import type { Tone } from '../../../core/work/tone.ts';
import type { Need } from '../model/needs.ts';
import { useFirst } from './parts/table.tsx';
import { Command, Prose } from './parts/words.tsx';
import { linkTo } from './place.ts';

const FIRST_SHOWN = 4;

const GROUPS: ReadonlyArray<readonly [Need['kind'], string, Tone]> = [
  ['ready', 'Ready to merge', 'good'],
  ['approval', 'Awaiting approval', 'wary'],
  ['blocked', 'Blocked or stopped', 'bad'],
];

type Props = { readonly needs: ReadonlyArray<Need> };

function Group({ needs, heading, tone }: Props & { readonly heading: string; readonly tone: Tone }): VNode | null {
  const [shown, more] = useFirst(needs, FIRST_SHOWN);
  if (!needs.length) return null;
  return (
    <section aria-label={heading}>
      <h3>
        {heading} <span class={`badge ${tone}`}>{needs.length}</span>
      </h3>
      {shown.map(({ about, id, title, reason, command }) => (
        <article key={`${id} ${command}`} class={`card ${tone}-edge`}>
          <a href={linkTo(about, id)}>{about === 'campaign' ? `campaign ${id}` : id}</a>
          <p>{oneLine(title)}</p>
          {reason && (
            <p class="quiet">
              <Prose text={oneLine(reason, 300)} />
            </p>
          )}
          <Command line={command} />
        </article>
      ))}
      {more}
    </section>
  );
}

export const Needs = ({ needs }: Props): VNode => (
  <div class="needs">
    {GROUPS.map(([kind, heading, tone]) => (
      <Group key={kind} heading={heading} tone={tone} needs={needs.filter((need) => need.kind === kind)} />
    ))}
  </div>
);
