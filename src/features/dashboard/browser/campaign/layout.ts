import { Graph, layout } from '@dagrejs/dagre';
import type { FeatureView } from '../../../campaign/model/overview.ts';
import type { FeatureStatus } from '../../../campaign/model/plan/schema.ts';

export const BOX = { width: 190, height: 58 };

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
export function featuresToDraw(features: ReadonlyArray<FeatureView>): ReadonlyArray<FeatureView> {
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

export function draw(features: ReadonlyArray<FeatureView>): Drawing {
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
