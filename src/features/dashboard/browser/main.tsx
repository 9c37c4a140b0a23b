import 'diff2html/bundles/css/diff2html.min.css';
import './styles/base.css';
import './styles/parts.css';
import './styles/work.css';
import './styles/diff.css';
import './styles/figures.css';
import { render } from 'preact';
import type { Opening } from '../model/api.ts';
import { Dashboard } from './dashboard.tsx';
import { Report } from './report.tsx';

const opening: Opening = JSON.parse(document.getElementById('opening')?.textContent ?? '');

render(
  opening.kind === 'report' ? <Report {...opening} /> : <Dashboard project={opening.project} />,
  document.getElementById('page') ?? document.body,
);
