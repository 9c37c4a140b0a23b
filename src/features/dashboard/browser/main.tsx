import { render, type VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { ApiAnswer, Opening } from '../model/api.ts';
import { CampaignPage } from './campaign.tsx';
import { memoriesPage, skillsPage, tracesPage } from './lists.tsx';
import { metricsPage } from './metrics.tsx';
import { overviewPage } from './overview.tsx';
import { Asked, ThemeSwitch } from './parts.tsx';
import { type AnswerSource, linkTo, refusal, Source, usePlace, useServer } from './source.ts';
import { WorkPage } from './work.tsx';
import 'diff2html/bundles/css/diff2html.min.css';
import './styles/base.css';
import './styles/parts.css';
import './styles/work.css';
import './styles/diff.css';
import './styles/figures.css';

/** A page that shows one answer, for which it needs no query. */
const pageOf =
  <T extends 'overview' | 'metrics' | 'traces' | 'memories' | 'skills'>(
    topic: T,
    title: string,
    draw: (answer: ApiAnswer<T>) => VNode,
  ) =>
  (): VNode => (
    <>
      <h1 class={topic === 'overview' ? 'unseen' : undefined}>{title}</h1>
      <Asked<T> topic={topic} query={{}}>
        {draw}
      </Asked>
    </>
  );

const OverviewPage = pageOf('overview', 'Overview', overviewPage);

const PAGES = new Map<string, (props: { readonly id: string }) => VNode>([
  ['metrics', pageOf('metrics', 'Metrics', metricsPage)],
  ['traces', pageOf('traces', 'Traces', tracesPage)],
  ['memories', pageOf('memories', 'Memories', memoriesPage)],
  ['skills', pageOf('skills', 'Skills', skillsPage)],
  ['work', WorkPage],
  ['campaign', CampaignPage],
]);

const MENU = ['Overview', 'Metrics', 'Traces', 'Memories', 'Skills'];

function Dashboard({ project }: { readonly project: string }): VNode {
  const { source, isConnected } = useServer();
  const place = usePlace();
  const Page = PAGES.get(place.page) ?? OverviewPage;
  const main = useRef<HTMLElement>(null);
  const first = useRef(place);

  // As if the link had loaded a new page.
  useEffect(() => {
    document.title = `${place.id || place.page} · ${project} · Assay`;
    if (place === first.current) return;
    main.current?.focus();
    scrollTo(0, 0);
  }, [place]);

  return (
    <Source.Provider value={source}>
      <header class="bar">
        <button type="button" class="skip" onClick={() => main.current?.focus()}>
          Skip to the content
        </button>
        <span class="brand">
          Assay <span>{project}</span>
        </span>
        <nav aria-label="Pages">
          {MENU.map((name) => (
            <a key={name} href={linkTo(name.toLowerCase())} aria-current={name.toLowerCase() === place.page && 'page'}>
              {name}
            </a>
          ))}
        </nav>
        <span role="status" class={`badge ${isConnected ? 'good' : 'bad'}`}>
          {isConnected ? 'live' : 'not connected: start assay ui again'}
        </span>
        <ThemeSwitch />
      </header>
      <main ref={main} tabIndex={-1}>
        <Page key={place.id} id={place.id} />
      </main>
    </Source.Provider>
  );
}

const LEFT_OUT = refusal('not_found', 'A report holds this only for the last candidate.', '');

function Report({ id, recommendation, outcomes }: Extract<Opening, { kind: 'report' }>): VNode {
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

const opening: Opening = JSON.parse(document.getElementById('opening')?.textContent ?? '');

render(
  opening.kind === 'report' ? <Report {...opening} /> : <Dashboard project={opening.project} />,
  document.getElementById('page') ?? document.body,
);
