import * as Effect from 'effect/Effect';
import { describe, it } from 'vitest';
import { gitConformance } from '../../src/testing/conformance/git.ts';
import { sandbox } from './git-sandbox.ts';

const live = (options) => () => {
  const { repository, layerAt } = sandbox();
  return layerAt(repository('my répo', '', options));
};

describe.each([
  ['live', live('')],
  ['live SHA-256', live('--object-format=sha256')],
])('%s Git', (_, layer) => {
  it.for(gitConformance)('$name', ({ run }) => Effect.runPromise(Effect.provide(Effect.scoped(run), layer())));
});
