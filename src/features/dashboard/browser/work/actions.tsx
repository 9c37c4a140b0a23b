import type { VNode } from 'preact';
import type { Action } from '../../model/actions.ts';
import { Command } from '../parts/words.tsx';

const listOf = (actions: ReadonlyArray<Action>): VNode => (
  <dl>
    {actions.map(({ label, command }) => (
      <div key={command}>
        <dt>{label}</dt>
        <dd>
          <Command line={command} />
        </dd>
      </div>
    ))}
  </dl>
);

export const Actions = ({ actions }: { readonly actions: ReadonlyArray<Action> }): VNode => (
  <div class="actions">
    {listOf(actions.slice(0, 1))}
    {actions.length > 1 && (
      <details>
        <summary>Other commands</summary>
        {listOf(actions.slice(1))}
      </details>
    )}
  </div>
);
