import { columns } from '../../../commands/render/table.ts';
import { oneLine, shortId, some } from '../../../core/text.ts';
import { troubleOf } from '../model/overview.ts';
import { unmetDependencies } from '../model/rules.ts';
import { readyFeatures } from '../model/schedule.ts';
import { type Campaign, type Feature, featuresOf } from '../model/state.ts';

const SHOWN_FEATURES = 25;

function noteOn(campaign: Campaign, feature: Feature): string {
  const { status, started, finished } = feature;
  const trouble = troubleOf(feature);
  if (trouble) return oneLine(trouble, 100);
  if (status !== 'pending') return finished ? shortId(finished.commit) : (started?.work_id ?? '');
  const unmet = unmetDependencies(campaign, feature);
  return unmet.length ? `after ${some(unmet, 3)}` : 'ready';
}

/** What needs a person comes first. */
export function featureTable(campaign: Campaign, all = false): string {
  const begun = featuresOf(campaign, 'in_progress');
  const ordered = new Set([
    ...featuresOf(campaign, 'blocked'),
    ...begun.filter(({ heldFor }) => heldFor.length),
    ...begun,
    ...readyFeatures(campaign),
    ...(['pending', 'backlog', 'done', 'skipped'] as const).flatMap((status) => featuresOf(campaign, status)),
  ]);
  const shown = [...ordered].slice(0, all ? undefined : SHOWN_FEATURES);
  const rows = shown.map((feature) => {
    const { id, name, review_policy } = feature.spec;
    return [id, feature.status, review_policy, oneLine(name, 48), noteOn(campaign, feature)];
  });
  const more = ordered.size - shown.length;
  const rest = more ? `\n… and ${more} more: \`assay campaign status --all\`.` : '';
  return columns([['ID', 'STATUS', 'REVIEW', 'NAME', 'NOTE'], ...rows]) + rest;
}
