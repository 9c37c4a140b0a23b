import { Graph, layout } from '@dagrejs/dagre';
import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { formatDuration } from '../../../core/documents/duration.ts';
import { oneLine, some } from '../../../core/text.ts';
import type { Tone } from '../../../core/work/narrate.ts';
import {
  type CampaignStatus,
  type FeatureView,
  type ProgressCounts,
  progressLine,
} from '../../campaign/model/overview.ts';
import type { FeatureStatus } from '../../campaign/model/plan/schema.ts';
import type { CampaignRecord } from '../model/api.ts';
import { Asked, Badge, Command, Figures, Listing, Needs, Prose } from './parts.tsx';
import { linkTo } from './source.ts';

export const CAMPAIGN_TONES: Readonly<Record<CampaignStatus, Tone>> = {
  awaiting_approval: 'wary',
  open: 'busy',
  running: 'busy',
  interrupted: 'wary',
  complete: 'good',
  merged: 'good',
  archived: 'quiet',
};

const FEATURE_TONES: Readonly<Record<FeatureStatus, Tone>> = {
  backlog: 'quiet',
  pending: 'quiet',
  in_progress: 'busy',
  blocked: 'bad',
  done: 'good',
  skipped: 'quiet',
};

export const Progress = ({ counts }: { readonly counts: ProgressCounts }): VNode => (
  <label class="progress">
    <progress value={counts.done} max={counts.total || 1} />
    {progressLine(counts)}
  </label>
);

const BOX = { width: 190, height: 58 };

/** Past this, a drawing takes long and tells nothing. */
const MOST_DRAWN = 120;

const BY_INTEREST: ReadonlyArray<FeatureStatus> = ['blocked', 'in_progress', 'pending', 'done', 'backlog', 'skipped'];

interface Point {
  readonly x: number;
  readonly y: number;
}

export interface Drawing {
  readonly width: number;
  readonly height: number;
  /** The middle of each feature's box. */
  readonly boxes: ReadonlyMap<string, Point>;
  readonly arrows: ReadonlyArray<{ readonly from: string; readonly to: string; readonly points: ReadonlyArray<Point> }>;
}

/** In the plan's order, so that a change of status moves no box. */
function featuresToDraw(features: ReadonlyArray<FeatureView>): ReadonlyArray<FeatureView> {
  const ranked = BY_INTEREST.flatMap((wanted) => features.filter(({ status }) => status === wanted));
  const chosen = new Set(ranked.slice(0, MOST_DRAWN));
  return features.filter((feature) => chosen.has(feature));
}

/** The dependencies that no other implies. A plan that names them all would otherwise be drawn as a thicket. */
function directDependencies(features: ReadonlyArray<FeatureView>): ReadonlyArray<readonly [string, string]> {
  const named = new Map(features.map(({ id, dependencies }) => [id, dependencies]));
  return features.flatMap(({ id, dependencies }) => {
    const implied = new Set(dependencies.flatMap((each) => named.get(each) ?? []));
    for (const each of implied) for (const further of named.get(each) ?? []) implied.add(further);
    return dependencies.filter((each) => named.has(each) && !implied.has(each)).map((each) => [each, id] as const);
  });
}

function draw(features: ReadonlyArray<FeatureView>): Drawing {
  // The library keeps nodes in a plain object, where an ID such as `constructor` would be lost.
  const node = (id: string): string => `:${id}`;
  const graph = new Graph().setGraph({ rankdir: 'LR', nodesep: 16, ranksep: 56, marginx: 6, marginy: 6 });
  const dependencies = directDependencies(features);
  for (const { id } of features) graph.setNode(node(id), { ...BOX });
  for (const [from, to] of dependencies) graph.setEdge(node(from), node(to), {});
  layout(graph);
  return {
    width: graph.graph().width,
    height: graph.graph().height,
    boxes: new Map(features.map(({ id }) => [id, graph.node(node(id))])),
    arrows: dependencies.map(([from, to]) => ({ from, to, points: graph.edge(node(from), node(to)).points })),
  };
}

function DependencyGraph({ features: all }: { readonly features: ReadonlyArray<FeatureView> }): VNode {
  const features = featuresToDraw(all);
  const shape = JSON.stringify(features.map(({ id, dependencies }) => [id, dependencies]));
  const { width, height, boxes, arrows } = useMemo(() => draw(features), [shape]);
  return (
    <>
      {features.length < all.length && (
        <p class="quiet">{`${features.length} of ${all.length} features are drawn, the unfinished ones first.`}</p>
      )}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, which the keyboard must reach */}
      <section class="card graph" aria-label="Dependency graph" tabIndex={0}>
        <div class="drawing" style={{ width: `${width}px`, height: `${height}px` }}>
          <svg width={width} height={height} aria-hidden="true">
            <marker id="head" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="6" markerHeight="6" orient="auto">
              <path d="M0 0 8 4 0 8Z" />
            </marker>
            {arrows.map(({ from, to, points }) => (
              <polyline key={`${from} ${to}`} points={points.map(({ x, y }) => `${x},${y}`).join(' ')} />
            ))}
          </svg>
          {features.map(({ id, name, status, work_id }) => {
            const { x = 0, y = 0 } = boxes.get(id) ?? {};
            const place = { left: `${x}px`, top: `${y}px`, width: `${BOX.width}px`, height: `${BOX.height}px` };
            return (
              <div key={id} class={`node ${FEATURE_TONES[status]}-edge`} style={place} title={name}>
                <p>
                  {work_id ? <a href={linkTo('work', work_id)}>{id}</a> : <strong>{id}</strong>}
                  <Badge tone={FEATURE_TONES[status]} word={status} />
                </p>
                <p>{name}</p>
              </div>
            );
          })}
        </div>
      </section>
    </>
  );
}

const Features = ({ features }: { readonly features: ReadonlyArray<FeatureView> }): VNode => (
  <Listing
    label="features"
    rows={features}
    keyOf={({ id }) => id}
    wordsOf={({ id, name, status }) => `${id} ${name} ${status}`}
    columns={{
      Feature: ({ id, work_id }) => (work_id ? <a href={linkTo('work', work_id)}>{id}</a> : id),
      Status: ({ status }) => <Badge tone={FEATURE_TONES[status]} word={status} />,
      Name: ({ name }) => oneLine(name),
      After: ({ dependencies }) => some(dependencies, 8),
      Trouble: ({ trouble }) => <Prose text={oneLine(trouble ?? '', 300)} />,
    }}
  />
);

function campaignPage({ campaign, needs, next }: CampaignRecord): VNode {
  const { name, goal, status, branch, base_branch, baseline_status, progress_counts, spent, features } = campaign;
  return (
    <>
      <h1>
        {oneLine(goal) || name} <Badge tone={CAMPAIGN_TONES[status]} word={status} />
      </h1>
      <p class="quiet">
        Campaign <code>{name}</code>, on <code>{branch}</code> from <code>{base_branch}</code>
      </p>
      <Progress counts={progress_counts} />
      <Figures
        rows={[
          ['Passes', `${spent.passes}`],
          ['Tokens', spent.tokens.toLocaleString('en-US')],
          ['Time', formatDuration(spent.time_ms)],
          ['Baseline', baseline_status],
        ]}
      />
      <h2>{needs.length ? 'Needs you' : 'Next'}</h2>
      {needs.length ? <Needs needs={needs} /> : <Command line={next} />}
      <h2>Features</h2>
      {features.length > 0 && <DependencyGraph features={features} />}
      <Features features={features} />
    </>
  );
}

export const CampaignPage = ({ id }: { readonly id: string }): VNode => (
  <Asked topic="campaign" query={{ name: id }}>
    {campaignPage}
  </Asked>
);
