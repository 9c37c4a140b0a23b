import type { VNode } from 'preact';
import type { Opening } from '../model/api.ts';
import { ThemeSwitch } from './parts/theme.tsx';
import { type AnswerSource, refusal, Source } from './source.ts';
import { WorkPage } from './work/page.tsx';

const LEFT_OUT = refusal('not_found', 'A report holds this only for the last candidate.', '');

export function Report({ id, recommendation, outcomes }: Extract<Opening, { kind: 'report' }>): VNode {
  const source: AnswerSource = {
    ask: async (path) => outcomes[path] ?? LEFT_OUT,
    offers: (path) => path in outcomes,
    beat: '',
  };
  return (
    <Source.Provider value={source}>
      <header class="bar">
        <span class="brand">
          Assay <span>report</span>
        </span>
        <strong class={`verdict ${recommendation === 'DO NOT MERGE' ? 'bad' : 'good'}`}>{recommendation}</strong>
        <ThemeSwitch />
      </header>
      <main>
        <WorkPage id={id} isReport />
      </main>
    </Source.Provider>
  );
}
