import type { VNode } from 'preact';

/** Each row is a name, a value and, if it needs one, what the value rests on. */
export const Figures = ({ rows }: { readonly rows: ReadonlyArray<ReadonlyArray<string>> }): VNode => (
  <dl class="figures">
    {rows.map(([name, value, basis]) => (
      <div key={name}>
        <dt>{name}</dt>
        <dd>
          <strong>{value}</strong> <span class="quiet">{basis}</span>
        </dd>
      </div>
    ))}
  </dl>
);
