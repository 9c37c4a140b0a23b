import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import { describe, it } from 'vitest';
import { inMemoryFiles } from '../../../src/adapters/in-memory/files.ts';
import { inMemoryGit } from '../../../src/adapters/in-memory/git.ts';
import { Project } from '../../../src/services/project.ts';
import { gitConformance } from '../../../src/testing/conformance/git.ts';
import { sandbox } from './sandbox.ts';

function live() {
  const { repository, layerAt } = sandbox();
  return layerAt(repository('my répo'));
}

function inMemory() {
  const project = { checkout: '/repo', directory: '', store: '/repo/.git/assay', workspace: '/workspace' };
  return Layer.provideMerge(inMemoryGit, Layer.merge(inMemoryFiles, Layer.succeed(Project, project)));
}

describe.each([
  ['live', live],
  ['in-memory', inMemory],
])('%s Git', (_, layer) => {
  it.for(gitConformance)('$name', ({ run }) => Effect.runPromise(Effect.provide(Effect.scoped(run), layer())));
});
