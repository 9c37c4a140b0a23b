import * as Effect from 'effect/Effect';
import { matcher } from '../../core/globs.ts';
import { exposureConcern, leakConcern, SECRETS } from '../../core/guards/secrets.ts';
import { type Concern, concern } from '../../core/guards/verdict.ts';
import { pathsOf } from '../../core/tree.ts';
import { Git } from '../../services/git.ts';
import type { Program } from '../program.ts';
import type { Guard, GuardContext } from './guard.ts';
import { leaksAmong } from './leaks.ts';

const exposureConcerns = ({ base, candidate, changes, privacy, inProject }: GuardContext): Program<Concern[]> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const ignoreFiles = pathsOf(changes).filter((path) => /(^|\/)\.gitignore$/.test(path));
    const hidden = ignoreFiles.length ? yield* git.ignoredBy(base.tree, pathsOf(privacy.files)) : [];
    const still = new Set(yield* git.ignoredBy(candidate.tree, hidden));
    const exposed = hidden.filter((path) => !still.has(path));
    return exposed.length ? [exposureConcern(ignoreFiles.map(inProject), exposed.map(inProject))] : [];
  });

/** Its globs name further paths at which nothing may be committed. */
export const secretsGuard: Guard = {
  name: SECRETS,
  check: (context) =>
    Effect.gen(function* () {
      const { base, changes, globs, privacy, inProject } = context;
      const written = changes.flatMap(({ after }) => after ?? []);
      const leaks = yield* leaksAmong(privacy, base.commit, written);
      const listed = pathsOf(written).map(inProject).filter(matcher(globs));
      return {
        concerns: [
          ...leaks.map((leak) => leakConcern({ ...leak, path: inProject(leak.path) })),
          ...listed.map((path) =>
            concern({ standing: 'forbidden', paths: [path], message: `The workflow keeps ${path} out of commits.` }),
          ),
          ...(yield* exposureConcerns(context)),
        ],
      };
    }),
};
