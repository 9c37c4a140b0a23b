import * as Effect from 'effect/Effect';
import type { AssayError } from '../../core/errors.ts';
import type { TreeId } from '../../core/primitives.ts';
import { FileView } from '../../core/test-side/file-view.ts';
import { findTestSide, type TestSideQuery } from '../../core/test-side/find.ts';
import type { TestSide } from '../../core/test-side/test-side.ts';
import { pathsOf } from '../../core/tree.ts';
import { Git } from '../../services/git.ts';

interface TestSideRequest
  extends Pick<TestSideQuery, 'directory' | 'validations'>,
    Partial<Pick<TestSideQuery, 'setup' | 'globs'>> {
  readonly base: string;
  readonly candidate: string;
}

/** Which of the changes are to what judges the code. Reads the trees in batches, as far as the checks lead. */
export const testSideOf = (request: TestSideRequest): Effect.Effect<TestSide, AssayError, Git> =>
  Effect.gen(function* () {
    const changes = yield* Git.changes(request.base, request.candidate);
    const question = { setup: [], globs: [], ...request, changes };
    const base = new FileView(pathsOf(yield* Git.files(request.base)));
    const changed = new Set(pathsOf(changes));
    const candidate = new FileView([
      ...base.paths.filter((path) => !changed.has(path)),
      ...pathsOf(changes.filter(({ after }) => after)),
    ]);
    const load = (view: FileView, tree: TreeId): Effect.Effect<void, AssayError, Git> => {
      const paths = [...view.wanted];
      if (paths.length === 0) return Effect.void;
      return Effect.map(Git.read(tree, paths), (texts) => {
        for (const [index, path] of paths.entries()) view.load(path, texts[index] ?? '');
      });
    };
    for (;;) {
      const side = findTestSide(question, { base, candidate });
      if (base.wanted.size + candidate.wanted.size === 0) return side;
      yield* Effect.all([load(base, request.base), load(candidate, request.candidate)], { concurrency: 2 });
    }
  });
