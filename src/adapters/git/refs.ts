import * as Effect from 'effect/Effect';
import type { GitService } from '../../services/git.ts';
import type { Answer, Cli } from './cli.ts';
import { looseRef, packedRef } from './loose-refs.ts';

const PLAIN_NAME = /^[\w-]+(\/[\w-]+)*$/;

const verify = (git: Cli, name: string): Answer<string | null> =>
  Effect.map(git.text(['rev-parse', '-q', '--verify', '--end-of-options', name], { accept: [1] }), (id) => id || null);

export const resolve = (git: Cli, ref: string): Answer<string | null> => verify(git, `${ref}^{commit}`);

export const isEnabled = (git: Cli, setting: string): Answer<boolean> =>
  Effect.map(git.text(['config', '--type=bool', '--get', setting], { accept: [1] }), (value) => value === 'true');

export const linesOf = (text: string): string[] => text.split('\n').filter(Boolean);

export const refOperations = (
  git: Cli,
  commonDir: string,
): Pick<GitService, 'resolve' | 'refs' | 'setRef' | 'moveRef' | 'isValidBranch'> => ({
  resolve: (ref) =>
    Effect.suspend(() => {
      const commit = looseRef(commonDir, ref) ?? packedRef(commonDir, ref);
      return commit === undefined ? resolve(git, ref) : Effect.succeed(commit);
    }),

  refs: (prefix) =>
    git
      .text(['for-each-ref', '--format=%(refname)', '--', prefix.slice(0, prefix.lastIndexOf('/') + 1) || 'refs/'])
      .pipe(
        Effect.map((text) => linesOf(text).filter((ref) => ref.startsWith(prefix))),
        Effect.map((refs) => refs.sort()),
      ),

  setRef: (ref, id) => Effect.asVoid(git.mutate(['update-ref', ...(id ? ['--', ref, id] : ['-d', '--', ref])])),

  moveRef: (ref, from, to) =>
    git.mutate(['update-ref', '-m', 'assay', '--', ref, to, from ?? '']).pipe(
      Effect.as(true),
      Effect.catchAll((error) =>
        Effect.flatMap(verify(git, ref), (now) => (now === from ? Effect.fail(error) : Effect.succeed(false))),
      ),
    ),

  isValidBranch: (name) =>
    /^(-|HEAD$|@$)/.test(name) || name.includes('\0')
      ? Effect.succeed(false)
      : PLAIN_NAME.test(name)
        ? Effect.succeed(true)
        : Effect.map(
            git.run(['check-ref-format', `refs/heads/${name}`], { accept: [1] }),
            ({ status }) => status === 0,
          ),
});
