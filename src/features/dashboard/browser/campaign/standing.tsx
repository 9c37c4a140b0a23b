import type { VNode } from 'preact';
import type { Tone } from '../../../../core/work/tone.ts';
import { type CampaignStatus, type ProgressCounts, progressLine } from '../../../campaign/model/overview.ts';
import type { FeatureStatus } from '../../../campaign/model/plan/schema.ts';

export const CAMPAIGN_TONES: Readonly<Record<CampaignStatus, Tone>> = {
  awaiting_approval: 'wary',
  open: 'busy',
  running: 'busy',
  interrupted: 'wary',
  complete: 'good',
  merged: 'good',
  archived: 'quiet',
};

export const FEATURE_TONES: Readonly<Record<FeatureStatus, Tone>> = {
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
