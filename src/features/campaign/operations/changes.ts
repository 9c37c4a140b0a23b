import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import { failure } from '../../../core/errors.ts';
import { oneLine } from '../../../core/text.ts';
import { joinPath, relativeTo } from '../../../core/tree.ts';
import { orRefuse, type Program } from '../../../engine/program.ts';
import { masked } from '../../../engine/secrets.ts';
import { Files } from '../../../services/files.ts';
import { Project } from '../../../services/project.ts';
import { moveChange, proposeChange } from '../model/change-units.ts';
import type { ChangeStatus } from '../model/events.ts';
import { featureIn } from '../model/rules.ts';
import type { Campaign, ChangeUnit } from '../model/state.ts';
import type { FeatureChoice } from './features.ts';
import { type CampaignChoice, changeCampaign, readCampaign } from './store.ts';

export interface ChangeMove extends CampaignChoice {
  readonly changeId: string;
  readonly to: Exclude<ChangeStatus, 'proposed'>;
  /** Its specification, its evidence or the files that it touched. Absolute, or from the project's root. */
  readonly paths?: ReadonlyArray<string>;
}

const unitIn = ({ changes }: Campaign, id = ''): Program<ChangeUnit> =>
  Effect.orDie(Effect.fromNullable(changes.get(id.toUpperCase())));

/** Gives the path as it is to be recorded. */
const existing = (path: string): Program<string> =>
  Effect.gen(function* () {
    const { checkout, directory } = yield* Project;
    const root = joinPath(checkout, directory);
    const file = path.startsWith('/') ? path : joinPath(root, path);
    const [found] = yield* (yield* Files).inspect([file]);
    if (found && found.kind !== 'folder') return relativeTo(root, file) ?? file;
    return yield* failure('not_found', `There is no file ${file}.`, 'Write it first.');
  });

export const proposeChangeUnit = (request: FeatureChoice & { readonly title: string }): Program<ChangeUnit> =>
  Effect.gen(function* () {
    const title = oneLine(yield* masked(request.title));
    const campaign = yield* changeCampaign((yield* readCampaign(request.name)).name, (now) =>
      orRefuse(Either.flatMap(featureIn(now, request.featureId), (feature) => proposeChange(now, feature, title))),
    );
    return yield* unitIn(campaign, [...campaign.changes.keys()].at(-1));
  });

/** One step along proposed, speccing, verifying, archived. */
export const moveChangeUnit = ({ name, changeId: id, to, paths: given = [] }: ChangeMove): Program<ChangeUnit> =>
  Effect.gen(function* () {
    if (to !== 'archived' && !given.length)
      return yield* failure('usage', `A change unit needs a file to become ${to}.`, 'Name it in `paths`.');
    const found = yield* readCampaign(name);
    yield* orRefuse(moveChange(found, { id, to, paths: given }));
    const paths = to === 'archived' ? given : yield* Effect.forEach(given, existing);
    return yield* unitIn(yield* changeCampaign(found.name, (now) => orRefuse(moveChange(now, { id, to, paths }))), id);
  });

/** Without a feature, those of all. */
export const listChangeUnits = ({ name, featureId }: FeatureChoice = {}): Program<ReadonlyArray<ChangeUnit>> =>
  Effect.gen(function* () {
    const campaign = yield* readCampaign(name);
    const only = featureId === undefined ? null : yield* orRefuse(featureIn(campaign, featureId));
    return [...campaign.changes.values()].filter(({ feature_id }) => !only || feature_id === only.spec.id);
  });
