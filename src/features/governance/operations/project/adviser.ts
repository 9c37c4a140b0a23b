import * as Effect from 'effect/Effect';
import { pathsOf } from '../../../../core/tree.ts';
import type { Work } from '../../../../core/work/state.ts';
import type { Adviser } from '../../../../engine/advice.ts';
import type { Program } from '../../../../engine/program.ts';
import { snapshotText } from '../../../../engine/repository/stored.ts';
import { Git } from '../../../../services/git.ts';
import { adviceOn } from '../../model/project/pages.ts';
import { dependsOnChanges, relevantTo } from '../../model/project/relevance.ts';
import { topicOf } from '../../model/project/topic.ts';
import { readRecord } from './record.ts';

/** A clone may lack the trees, and the other ties still hold there. */
const changedBy = ({ base, candidate }: Work): Program<ReadonlyArray<string>> =>
  base && candidate && base.tree !== candidate.tree
    ? Effect.flatMap(Git, (git) => git.changes(base.tree, candidate.tree)).pipe(
        Effect.match({ onSuccess: pathsOf, onFailure: () => [] }),
      )
    : Effect.succeed([]);

/** The debt and decisions that bear on a work. */
export const projectAdviser: Adviser = (work, audience) =>
  Effect.gen(function* () {
    const record = yield* readRecord;
    if (!record.debt.length && !record.decisions.length) return [];
    const brief = yield* Effect.orElseSucceed(snapshotText(work, 'brief'), () => '');
    const topic = topicOf(work, brief, dependsOnChanges(record) ? yield* changedBy(work) : []);
    return adviceOn(relevantTo(topic, record), audience === 'operator' ? 'operator' : 'agent');
  });
