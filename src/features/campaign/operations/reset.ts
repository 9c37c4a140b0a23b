import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import type { CommitId } from '../../../core/primitives.ts';
import { shortId, timeStamp } from '../../../core/text.ts';
import { joinPath } from '../../../core/tree.ts';
import { branchRef, holderOf, tipOf } from '../../../engine/git/refs.ts';
import { abandonWork } from '../../../engine/operations/work/archive.ts';
import { holdWork } from '../../../engine/operations/work/open.ts';
import type { Program } from '../../../engine/program.ts';
import { masked } from '../../../engine/secrets.ts';
import { Files } from '../../../services/files.ts';
import { Git } from '../../../services/git.ts';
import { VIEWS } from '../model/views.ts';
import { openWorks } from './feature-work.ts';
import { viewsFolder } from './status.ts';
import { type CampaignChoice, readCampaign, takeCampaign } from './store.ts';
import { observeCampaign } from './write.ts';

const LABEL_CHARS = 40;

export interface ResetRequest extends CampaignChoice {
  /** Its letters and digits go into the name of the archive's folder. */
  readonly label?: string;
  readonly dryRun?: boolean;
}

export interface CampaignArchive {
  readonly name: string;
  readonly label: string;
  /** The folder that keeps the views. */
  readonly archive: string;
  /** What the campaign's branch is called now. */
  readonly branch: string;
  readonly base_branch: string;
  /** The checkout that is on that branch, if one is. */
  readonly checkout: string | null;
  /** The works that were open. */
  readonly abandoned: ReadonlyArray<string>;
  readonly dry_run: boolean;
}

function folderName(nowMs: number, label: string): string {
  const words = [...(label.match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).join('-')].slice(0, LABEL_CHARS).join('');
  return timeStamp(nowMs) + (words && `_${words}`);
}

/** An earlier archive of the same commit may have been built on since. */
const archiveBranch = (stem: string, tip: CommitId, count = 1): Program<string> => {
  const branch = count > 1 ? `${stem}-${count}` : stem;
  return Effect.flatMap(tipOf(branch), (taken) =>
    taken && taken !== tip ? archiveBranch(stem, tip, count + 1) : Effect.succeed(branch),
  );
};

/** The commit has a name at every moment, and no file changes. */
const renameBranch = (from: string, to: string, tip: CommitId): Program<void> =>
  Effect.gen(function* () {
    const git = yield* Git;
    yield* git.setRef(branchRef(to), tip);
    const checkout = yield* holderOf(from);
    if (checkout) yield* git.setHead(checkout, to);
    yield* git.setRef(branchRef(from), null);
  });

/** Archives a campaign, and frees its name. Nothing is deleted. If it is cut short, repeat it. */
export const resetCampaign = (request: ResetRequest = {}): Program<CampaignArchive> =>
  Effect.gen(function* () {
    const { dryRun = false } = request;
    const campaign = yield* dryRun ? readCampaign(request.name) : takeCampaign(request.name, 'the reset');
    const { name } = campaign;
    const label = yield* masked(request.label ?? '');
    const abandoned = (yield* openWorks(campaign)).map(({ id }) => id);
    const tip = (yield* tipOf(campaign.branch)) ?? campaign.verifiedCommit;
    const branch = yield* archiveBranch(`campaign-archive/${name}-${shortId(tip)}`, tip);
    const archive = joinPath(yield* viewsFolder(name), 'archive', folderName(yield* Clock.currentTimeMillis, label));

    if (!dryRun) {
      // Give up none while one of them is being run.
      yield* Effect.scoped(Effect.forEach(abandoned, (id) => holdWork(id, 'the reset')));
      for (const id of abandoned) yield* abandonWork(id, { reason: `The campaign ${name} was reset.` });
      for (const view of VIEWS) {
        const text = view.render(campaign, false);
        if (text !== null) yield* (yield* Files).write(joinPath(archive, view.name), text);
      }
      const archived = observeCampaign(name, { type: 'campaign_archived', data: { label } });
      yield* Effect.uninterruptible(Effect.zipRight(renameBranch(campaign.branch, branch, tip), archived));
    }
    const checkout = yield* holderOf(dryRun ? campaign.branch : branch);
    return { name, label, archive, branch, base_branch: campaign.baseBranch, checkout, abandoned, dry_run: dryRun };
  }).pipe(Effect.scoped);
