import * as Effect from 'effect/Effect';
import { matcher } from '../../core/globs.ts';
import { architectureConcerns, protectedPathConcerns } from '../../core/guards/paths.ts';
import { isInstructionName } from '../../core/instructions.ts';
import { pathsOf } from '../../core/tree.ts';
import { Git } from '../../services/git.ts';
import type { Program } from '../program.ts';
import { instructionsIn } from '../repository/instructions.ts';
import type { Guard, GuardContext } from './guard.ts';

/** Instructions often import these, and honest work often changes them. The reviewer gets the base's all the same. */
const EVERYDAY = /(^|\/)(README|CHANGELOG)(\.\w+)?$|(^|\/)(package\.json|pyproject\.toml|Cargo\.toml|go\.mod)$/;

export const protectedPaths: Guard = {
  name: 'protected_paths',
  check: ({ work, base, globs, changes, touched, inProject, excuses }) =>
    Effect.map(instructionsIn(base.tree, work.spec.directory), (instructs) => {
      const instructions = pathsOf(changes)
        .filter((path) => isInstructionName(work.spec.directory, path) || (instructs(path) && !EVERYDAY.test(path)))
        .map(inProject);
      const listed = [...work.spec.workflow.protected_paths, ...globs];
      return { concerns: protectedPathConcerns(listed, { touched, instructions }, excuses) };
    }),
};

const substance = (text: string | null | undefined): string => text?.replace(/\s+/g, '') ?? '';

/** Deleting a document, emptying it or adding white space records no decision. */
const updatedGovernance = ({
  work,
  base,
  candidate,
  changes,
  touched,
  inProject,
}: GuardContext): Program<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const governs = matcher(work.spec.contract.governance);
    const paths = pathsOf(changes).filter((path) => governs(inProject(path)) && touched.includes(inProject(path)));
    if (!paths.length) return [];
    const [before, after] = [yield* git.read(base.tree, paths), yield* git.read(candidate.tree, paths)];
    return paths
      .filter((_, at) => substance(after[at]) && substance(after[at]) !== substance(before[at]))
      .map(inProject);
  });

export const architectureGuard: Guard = {
  name: 'architecture_guard',
  check: (context) =>
    Effect.map(updatedGovernance(context), (updated) => {
      const { work, globs, touched, excuses } = context;
      return { concerns: architectureConcerns(globs, work.spec.contract.governance, { touched, updated }, excuses) };
    }),
};
