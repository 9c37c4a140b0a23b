import * as Effect from 'effect/Effect';
import type { Program } from '../../../engine/program.ts';
import { adopt } from '../model/project/rules.ts';
import { decisionsInOrder, type ProjectDecision } from '../model/project/state.ts';
import { type EntryRequest, entryFrom } from './project/entry.ts';
import { changeRecord, newest, readRecord } from './project/record.ts';
import { indexOf } from './project/views.ts';

export interface DecisionRequest extends EntryRequest {
  /** The ID of the decision that this one replaces. */
  readonly supersedes?: string;
}

export const addDecision = (
  request: DecisionRequest,
): Program<{ readonly decision: ProjectDecision; readonly index: string }> =>
  Effect.gen(function* () {
    const { entry } = yield* entryFrom(request);
    const record = yield* changeRecord((before) => adopt(before, entry, request.supersedes));
    return { decision: yield* newest(record.decisions), index: yield* indexOf('decisions.md', record) };
  });

/** Those that stand come first. `out` is an absolute path to which the index is written as well. */
export const listDecisions = ({
  out,
}: {
  readonly out?: string;
} = {}): Program<{ readonly decisions: ReadonlyArray<ProjectDecision>; readonly index: string }> =>
  Effect.gen(function* () {
    const record = yield* readRecord;
    return { decisions: decisionsInOrder(record.decisions), index: yield* indexOf('decisions.md', record, out) };
  });
