import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { FeatureView } from '../../../campaign/model/overview.ts';
import { Badge } from '../parts/words.tsx';
import { linkTo } from '../place.ts';
import { BOX, draw, featuresToDraw } from './layout.ts';
import { FEATURE_TONES } from './standing.tsx';

export function DependencyGraph({ features: all }: { readonly features: ReadonlyArray<FeatureView> }): VNode {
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
