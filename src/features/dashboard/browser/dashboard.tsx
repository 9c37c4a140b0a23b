import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { CampaignPage } from './campaign/page.tsx';
import { MemoriesPage, SkillsPage, TracesPage } from './knowledge.tsx';
import { MetricsPage } from './metrics.tsx';
import { OverviewPage } from './overview.tsx';
import { ThemeSwitch } from './parts/theme.tsx';
import { linkTo, usePlace } from './place.ts';
import { useServer } from './server-link.ts';
import { Source } from './source.ts';
import { WorkPage } from './work/page.tsx';

const PAGES = new Map<string, (props: { readonly id: string }) => VNode>([
  ['metrics', MetricsPage],
  ['traces', TracesPage],
  ['memories', MemoriesPage],
  ['skills', SkillsPage],
  ['work', WorkPage],
  ['campaign', CampaignPage],
]);

const MENU = ['Overview', 'Metrics', 'Traces', 'Memories', 'Skills'];

export function Dashboard({ project }: { readonly project: string }): VNode {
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
