import * as Effect from 'effect/Effect';
import { adviceOn } from '../../core/project/pages.ts';
import { dependsOnChanges, relevantTo } from '../../core/project/relevance.ts';
import { topicOf } from '../../core/project/topic.ts';
import { pathsOf } from '../../core/tree.ts';
import type { Work } from '../../core/work/state.ts';
import { Git } from '../../services/git.ts';
import type { Adviser } from '../advice.ts';
import type { Program } from '../program.ts';
import { snapshotText } from '../repository/stored.ts';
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
