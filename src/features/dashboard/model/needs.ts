import {
  commandIn,
  isFeature,
  nextCommand,
  openWorks,
  WAITING,
  type WorkSummary,
  type WorkView,
} from '../../../core/work/status.ts';
import { campaignStatusOf, troubleOf } from '../../campaign/model/overview.ts';
import { completionIssues, readyFeatures } from '../../campaign/model/rules.ts';
import { type Campaign, type Feature, featuresOf } from '../../campaign/model/state.ts';

/** Something that stands still until a person acts. */
export interface Need {
  readonly kind: 'ready' | 'approval' | 'blocked';
  /** Where to look. */
  readonly about: 'work' | 'campaign';
  readonly id: string;
  readonly title: string;
  readonly reason: string | null;
  readonly command: string;
}

export interface HeldCampaign {
  readonly campaign: Campaign;
  /** Whether a run of it is alive. */
  readonly held: boolean;
}

function ofWork(work: WorkSummary): Need {
  const { id, title, status, obstacles } = work;
  const asked = status === 'awaiting_approval' && obstacles.find(({ code }) => code === 'approval_needed');
  const reason = status === 'interrupted' ? 'Its run was interrupted.' : ((asked || obstacles[0])?.message ?? null);
  const kind = status === 'ready' ? 'ready' : asked ? 'approval' : 'blocked';
  return { kind, about: 'work', id, title, reason, command: nextCommand(work) ?? `assay work inspect ${id}` };
}

function ofFeature(campaign: Campaign, feature: Feature, work: WorkSummary | undefined): ReadonlyArray<Need> {
  const { spec, status, heldFor } = feature;
  const place = work ? ({ about: 'work', id: work.id } as const) : ({ about: 'campaign', id: campaign.name } as const);
  const need = (kind: Need['kind'], reason: string | null, command: string): ReadonlyArray<Need> => [
    { kind, ...place, title: `${spec.id}: ${spec.name}`, reason, command },
  ];
  const move = `assay campaign transition --name ${campaign.name} --feature-id ${spec.id} --to`;
  if (status === 'blocked') return need('blocked', troubleOf(feature), `${move} pending --reason TEXT`);
  // An interrupted run is the campaign's one need, however many features it had in hand.
  if (heldFor.every(({ code }) => code === 'interrupted') || work?.status === 'running') return [];
  // What held it may have been granted since, so its work and its checklist are asked anew.
  if (work?.status === 'awaiting_approval') return [ofWork(work)];
  if (work?.status !== 'ready')
    return need('blocked', troubleOf(feature), `assay campaign run --name ${campaign.name}`);
  const [open] = completionIssues(campaign, feature);
  if (open) return need('approval', open.message, `${commandIn(open)} --name ${campaign.name}`);
  return need('ready', null, `${move} done`);
}

function ofCampaign({ campaign, held }: HeldCampaign): ReadonlyArray<Need> {
  const { name, goal, aheadOfBase, lastEnding } = campaign;
  const need = (kind: Need['kind'], reason: string | null, verb: string): ReadonlyArray<Need> => [
    { kind, about: 'campaign', id: name, title: goal, reason, command: `assay ${verb} ${name}` },
  ];
  const status = campaignStatusOf(campaign, held);
  if (status === 'awaiting_approval') return need('approval', 'Its plan is not approved.', 'campaign approve --name');
  if (status === 'complete' && aheadOfBase) return need('ready', null, 'branch merge --campaign');
  if (status === 'interrupted') return need('blocked', 'Its run was interrupted.', 'campaign run --name');
  const stoppedShort = status === 'open' && lastEnding !== null && readyFeatures(campaign).length > 0;
  return stoppedShort ? need('blocked', 'Features could start, and nothing runs.', 'campaign run --name') : [];
}

export function campaignNeeds(each: HeldCampaign, works: ReadonlyArray<WorkSummary>): ReadonlyArray<Need> {
  const byId = new Map(works.map((work) => [work.id, work]));
  const features = featuresOf(each.campaign, 'blocked', 'in_progress');
  return [
    ...ofCampaign(each),
    ...features.flatMap((feature) => ofFeature(each.campaign, feature, byId.get(feature.started?.work_id ?? ''))),
  ];
}

export function needsOf(
  works: ReadonlyArray<WorkSummary>,
  campaigns: ReadonlyArray<HeldCampaign>,
): ReadonlyArray<Need> {
  const ofCampaigns = campaigns.flatMap((each) => campaignNeeds(each, works));
  const waiting = openWorks(works).filter((work) => WAITING.includes(work.status) && !isFeature(work));
  // A campaign lands through a work, and one merge is one need.
  const asked = new Set(ofCampaigns.map(({ command }) => command));
  return [...ofCampaigns, ...waiting.map(ofWork).filter(({ command }) => !asked.has(command))];
}

export interface Action {
  readonly label: string;
  readonly command: string;
}

/** What the operator can do about a work, the likeliest first. */
export function actionsOn(work: WorkView): ReadonlyArray<Action> {
  const { id, status, guards, campaign, candidate } = work;
  const isIdle = !['running', 'merged', 'archived', 'abandoned'].includes(status);
  const requests = guards.filter(({ outcome, approval }) => outcome === 'needs_approval' && !approval);
  const approvals = requests.map(({ guard }) => `assay work approve ${id} --guard ${guard} --reason TEXT`);
  const next = status === 'running' ? `assay work log ${id} --follow` : nextCommand(work);
  const offers: ReadonlyArray<readonly [label: string, command: string | null | false]> = [
    ['Next', !approvals.includes(next ?? '') && next],
    ...approvals.map((command) => ['Approve', isIdle && command] as const),
    ['Stop', status === 'running' && `assay work stop ${id}`],
    ['Send back', isIdle && candidate !== null && `assay work reopen ${id} --summary TEXT`],
    ['Give up', isIdle && !campaign && `assay work abandon ${id} --reason TEXT`],
    ['Share', candidate !== null && `assay work report ${id} --html`],
  ];
  return offers.flatMap(([label, command]) => (command ? [{ label, command }] : []));
}
