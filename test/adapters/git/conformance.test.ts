import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import { describe, it } from 'vitest';
import { inMemoryFiles } from '../../../src/adapters/in-memory/files.ts';
import { inMemoryGitWith } from '../../../src/adapters/in-memory/git.ts';
import { inMemoryRemote } from '../../../src/adapters/in-memory/git-remotes.ts';
import { Project } from '../../../src/services/project.ts';
import { gitConformance } from '../../../src/testing/conformance/git.ts';
import { gitRemotesConformance } from '../../../src/testing/conformance/git-remotes.ts';
import { sandbox } from './sandbox.ts';

function live() {
  const { repository, layerAt } = sandbox();
  return layerAt(repository('my répo'));
}

function inMemory(remotes = new Map()) {
  const project = { checkout: '/repo', directory: '', store: '/repo/.git/assay', workspace: '/workspace' };
  return Layer.provideMerge(inMemoryGitWith(remotes), Layer.merge(inMemoryFiles, Layer.succeed(Project, project)));
}

describe.each([
  ['live', live],
  ['in-memory', inMemory],
])('%s Git', (_, layer) => {
  it.for(gitConformance)('$name', ({ run }) => Effect.runPromise(Effect.provide(Effect.scoped(run), layer())));
});

describe('in-memory remotes', () => {
  const remotes = new Map();
  const addRemote = (name, refusal = null) =>
    Effect.sync(() => remotes.set(name, { ...inMemoryRemote(`/remotes/${name}`), refusal }).get(name).url);
  it.for(gitRemotesConformance(addRemote))('$name', ({ run }) => {
    remotes.clear();
    return Effect.runPromise(Effect.provide(Effect.scoped(run), inMemory(remotes)));
  });
});
