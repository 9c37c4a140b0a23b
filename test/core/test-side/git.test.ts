import * as Effect from 'effect/Effect';
import { expect, it } from 'vitest';
import { defaultValidation } from '../../../src/core/spec/work-spec.ts';
import { testSideOf } from '../../../src/engine/guards/test-side.ts';
import { Git } from '../../../src/services/git.ts';
import { sandbox } from '../../adapters/git/sandbox.ts';

it('puts the test side of a real repository back, and leaves the work', async () => {
  const { repository, sh, layerAt } = sandbox();
  const checkout = repository(
    'project',
    `mkdir ci test; echo '{"scripts":{"test":"sh ci/a.sh"}}' > package.json
    echo 'sh ci/b.sh' > ci/a.sh; echo 'node --test' > ci/b.sh; touch add.js test/a.js`,
  );
  sh(
    checkout,
    `sed -i.old 's/sh ci.a.sh/true/' package.json; rm *.old; echo true > ci/b.sh; echo 1 > add.js
    git mv test/a.js test/b.js; git commit -qam Work`,
  );
  const [base, candidate] = sh(checkout, 'git rev-parse HEAD~^{tree} HEAD^{tree}').split('\n');
  const left = await Effect.gen(function* () {
    const git = yield* Git;
    const validations = [defaultValidation('T', 'npm test')];
    const side = yield* testSideOf({ directory: '', validations, base, candidate });
    return yield* git.changes(
      base,
      yield* git.edit(
        candidate,
        side.changes.map(({ putBack }) => putBack),
      ),
    );
  }).pipe(Effect.provide(layerAt(checkout)), Effect.runPromise);
  expect(left.map(({ path }) => path)).toEqual(['add.js']);
});
