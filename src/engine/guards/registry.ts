import * as Context from 'effect/Context';
import * as Effect from 'effect/Effect';
import { matcher } from '../../core/globs.ts';
import {
  architectureConcerns,
  exposureConcern,
  leakConcern,
  protectedPathConcerns,
} from '../../core/guards/concerns.ts';
import { type Concern, concern, SECRETS } from '../../core/guards/verdict.ts';
import { isInstructionName } from '../../core/instructions.ts';
import { type Issue, issue } from '../../core/issue.ts';
import type { Workflow } from '../../core/spec/work-spec.ts';
import { pathsOf } from '../../core/tree.ts';
import { protectedPathsOf } from '../../core/work/state.ts';
import { Git } from '../../services/git.ts';
import { instructionsIn } from '../git/instructions.ts';
import { textsIn } from '../git/trees.ts';
import { leaksAmong } from '../privacy/leaks.ts';
import type { Program } from '../program.ts';
import type { Guard, GuardContext } from './guard.ts';
import { mutants } from './mutants.ts';
import { earlyExit, patterns } from './shortcuts.ts';
import { testIntegrity } from './test-integrity.ts';
import { witness } from './witness.ts';

/** Instructions often import these, and honest work often changes them. The reviewer gets the base's all the same. */
const EVERYDAY = /(^|\/)(README|CHANGELOG)(\.\w+)?$|(^|\/)(package\.json|pyproject\.toml|Cargo\.toml|go\.mod)$/;

const protectedPaths: Guard = {
  name: 'protected_paths',
  check: ({ work, base, globs, changes, touched, inProject, exemptions }) =>
    Effect.map(instructionsIn(base.tree, work.spec.directory), (instructs) => {
      const instructions = pathsOf(changes)
        .filter((path) => isInstructionName(work.spec.directory, path) || (instructs(path) && !EVERYDAY.test(path)))
        .map(inProject);
      const listed = [...protectedPathsOf(work), ...globs];
      return { concerns: protectedPathConcerns(listed, { touched, instructions }, exemptions) };
    }),
};

const substance = (text: string = ''): string => text.replace(/\s+/g, '');

/** Deleting a document, emptying it or adding white space records no decision. */
const updatedGovernance = (context: GuardContext): Program<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const { work, base, candidate, changes, touched, inProject } = context;
    const governs = matcher(work.spec.contract.governance);
    const paths = pathsOf(changes).filter((path) => governs(inProject(path)) && touched.includes(inProject(path)));
    const [before, after] = [yield* textsIn(base.tree, paths), yield* textsIn(candidate.tree, paths)];
    return paths
      .filter((path) => substance(after[path]) && substance(after[path]) !== substance(before[path]))
      .map(inProject);
  });

const architectureGuard: Guard = {
  name: 'architecture_guard',
  check: (context) =>
    Effect.map(updatedGovernance(context), (updated) => {
      const { work, globs, touched, exemptions } = context;
      return { concerns: architectureConcerns(globs, work.spec.contract.governance, { touched, updated }, exemptions) };
    }),
};

const exposureConcerns = ({ base, candidate, changes, privacy, inProject }: GuardContext): Program<Concern[]> =>
  Effect.gen(function* () {
    const ignoreFiles = pathsOf(changes).filter((path) => /(^|\/)\.gitignore$/.test(path));
    const hidden = ignoreFiles.length ? yield* Git.ignoredBy(base.tree, pathsOf(privacy.files)) : [];
    const still = new Set(yield* Git.ignoredBy(candidate.tree, hidden));
    const exposed = hidden.filter((path) => !still.has(path));
    return exposed.length ? [exposureConcern(ignoreFiles.map(inProject), exposed.map(inProject))] : [];
  });

/** Its globs name further paths at which nothing may be committed. */
const secretsGuard: Guard = {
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

const BUILT_IN: ReadonlyArray<Guard> = [
  testIntegrity,
  protectedPaths,
  secretsGuard,
  architectureGuard,
  patterns,
  witness,
  earlyExit,
  mutants,
];

/** Guards that an embedder adds. A built-in one cannot be replaced, only switched off in the workflow. */
export class ExtraGuards extends Context.Reference<ExtraGuards>()('assay/ExtraGuards', {
  defaultValue: (): ReadonlyArray<Guard> => [],
}) {}

export const allGuards: Effect.Effect<ReadonlyArray<Guard>> = Effect.map(ExtraGuards, (extra) => [
  ...BUILT_IN,
  ...extra,
]);

/** A guard that the workflow cannot name, or that another would answer for, would never be asked. */
export const guardNameIssues = (extra: ReadonlyArray<Guard>): ReadonlyArray<Issue> =>
  extra.flatMap(({ name }, at) => {
    if (!/^[a-z][a-z\d_]*$/.test(name)) {
      const hint = 'Use lower-case letters, digits and underscores, as in no_focused_tests.';
      return issue('invalid_input', `A guard cannot be named ${JSON.stringify(name)}.`, hint);
    }
    const isTaken = [...BUILT_IN, ...extra.slice(0, at)].some((other) => other.name === name);
    return isTaken ? issue('invalid_input', `There is already a guard named ${name}.`, 'Choose another name.') : [];
  });

export const unknownGuard = (name: string, known: ReadonlyArray<Guard>): Issue =>
  issue(
    'invalid_input',
    `The workflow switches on a guard named ${name}, and there is none.`,
    `Under "## Guard Modules", use one of: ${known.map((guard) => guard.name).join(', ')}.`,
  );

/** A guard that is asked for and absent must not be skipped. */
export const guardSettingIssues = ({ guards }: Workflow): Effect.Effect<ReadonlyArray<Issue>> =>
  Effect.map(allGuards, (known) =>
    guards.flatMap(({ name }) => (known.some((guard) => guard.name === name) ? [] : [unknownGuard(name, known)])),
  );
