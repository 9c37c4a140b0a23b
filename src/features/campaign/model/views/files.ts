import { bullets, inline, page, section } from '../../../../core/dossier/markdown.ts';
import { oneLine, shortId } from '../../../../core/text.ts';
import { countsOf, progressLine, troubleOf } from '../overview.ts';
import { type Campaign, type Feature, featuresOf } from '../state.ts';
import { contractOf, currentFeature, FeatureContract } from './contract.ts';
import { FeatureList, featureList } from './features.ts';
import { SessionSummary, summaryOf } from './summary.ts';

export const VIEW_SCHEMAS = {
  'features.json': FeatureList,
  'current-contract.json': FeatureContract,
  'session-summary.json': SessionSummary,
};

export interface View {
  readonly name: keyof typeof VIEW_SCHEMAS | 'progress.md';
  /** Whether its size follows the number of features. */
  readonly grows: boolean;
  /** `null` where there is to be no file. */
  readonly render: (campaign: Campaign, held: boolean) => string | null;
}

const HEADINGS = [
  ['blocked', 'Blocked'],
  ['in_progress', 'In progress'],
  ['pending', 'Pending'],
  ['backlog', 'Backlog'],
  ['done', 'Done'],
  ['skipped', 'Skipped'],
] as const;

function entry(feature: Feature): string {
  const { spec, finished, checkpoint } = feature;
  const note = finished
    ? `${shortId(finished.commit)}, ${finished.at.slice(0, 10)}`
    : (troubleOf(feature) ?? checkpoint?.next_step);
  return inline(`${spec.id}: ${spec.name}${note ? ` (${oneLine(note)})` : ''}`);
}

const progressPage = (campaign: Campaign): string =>
  page(
    `# ${inline(campaign.goal || campaign.name)}`,
    `${progressLine(countsOf(campaign))}.`,
    ...HEADINGS.map(([status, heading]) => section(heading, bullets(featuresOf(campaign, status).map(entry)))),
  );

const json = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;

export const VIEWS: ReadonlyArray<View> = [
  { name: 'features.json', grows: true, render: (campaign) => json(featureList(campaign)) },
  {
    name: 'current-contract.json',
    grows: false,
    render: (campaign) => {
      const current = currentFeature(campaign);
      return current ? json(contractOf(current)) : null;
    },
  },
  { name: 'session-summary.json', grows: false, render: (campaign, held) => json(summaryOf(campaign, held)) },
  { name: 'progress.md', grows: true, render: progressPage },
];
