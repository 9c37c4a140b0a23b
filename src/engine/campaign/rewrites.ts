import * as Effect from 'effect/Effect';
import { validationsOf } from '../../core/spec/work-spec.ts';
import { pathsOf } from '../../core/tree.ts';
import { isFinished, type Work } from '../../core/work/state.ts';
import { Git } from '../../services/git.ts';
import { testSideOf } from '../guards/test-side.ts';
import type { Session } from '../ledger/session.ts';
import type { Program } from '../program.ts';
import { note } from '../progress.ts';
import { withReview } from './spec.ts';

const REMOVED_LINE = /^-(?!-- (?:"?a\/|\/dev\/null))[ \t]*\S/m;

/** Whether it changes or removes a line of a test that was there. Adding lines does not count. */
const rewritesTests = ({ spec, base, candidate }: Work): Program<boolean> =>
  Effect.gen(function* () {
    if (!base || !candidate) return false;
    const git = yield* Git;
    const side = yield* testSideOf({
      directory: spec.directory,
      validations: validationsOf(spec),
      base: base.tree,
      candidate: candidate.tree,
    });
    const old = pathsOf(side.changes.filter(({ before, kind }) => before && kind !== 'config'));
    return old.length > 0 && REMOVED_LINE.test(yield* git.diff(base.tree, candidate.tree, old));
  });

/** The guard leaves it to the reviewer to tell a rewritten test from a hollowed one, so such a feature must have one. */
export const reviewRewrites = (session: Session): Program<void> =>
  Effect.gen(function* () {
    const { work } = session;
    if (!work.spec.review_waived || work.merging || isFinished(work) || !(yield* rewritesTests(work))) return;
    const { review_waived: _waived, ...spec } = work.spec;
    const reason = 'It rewrites tests, and so needs a review.';
    yield* session.record({ type: 'work_amended', data: { spec: withReview(spec, true), reason } });
    yield* note(reason);
  });
