// Two guards against source that makes a check pass without being right.
import * as Effect from 'effect/Effect';
import { ranIn } from '../../core/census/census.ts';
import { type PlantedScript, plantedIn, scriptsToTry } from '../../core/guards/early-exit.ts';
import { EARLY_EXIT, PATTERNS, unwitnessedReasons } from '../../core/guards/proof.ts';
import { type Concern, concern, reasonForAll } from '../../core/guards/verdict.ts';
import type { TreeId } from '../../core/primitives.ts';
import type { Validation } from '../../core/spec/work-spec.ts';
import type { SourcePattern } from '../../core/syntax/source-change.ts';
import { parentOf, pathsOf, type TreeEntry } from '../../core/tree.ts';
import { checksOf, withPrerequisites } from '../../core/work/evidence.ts';
import { settledInFeatures } from '../../core/work/proof.ts';
import { Git } from '../../services/git.ts';
import { textsIn } from '../git/trees.ts';
import { collect, type Program } from '../program.ts';
import { activity } from '../progress.ts';
import { type CodeChange, surveyChange } from './change.ts';
import type { Guard, GuardContext } from './guard.ts';
import { readSourceChange } from './parse.ts';

/** No declaration clears these. One only passes the question on to the operator. */
function objection({ work, exemptions }: GuardContext, paths: ReadonlyArray<string>, message: string): Concern {
  if (paths.every(settledInFeatures(work))) return concern({ standing: 'allowed', paths, message });
  const declared = paths.map(unwitnessedReasons(work.unwitnessed)).find((reason) => reason !== null);
  const reason = reasonForAll(exemptions, paths) ?? declared ?? null;
  return concern({ standing: reason ? 'approvable' : 'undeclared', paths, message, reason });
}

const FAULTS: Readonly<Record<SourcePattern['kind'], string | null>> = {
  bare_suppression: 'suppresses a warning with neither rule nor reason',
  test_detection: 'asks whether tests are running',
  empty_catch: 'swallows every error',
  assertion_override: 'changes the assertion library',
  suppression: null,
};

/** The patterns that the change takes out of its files, as it does when it renames or splits one. */
const patternsRemoved = ({ base }: GuardContext, sources: ReadonlyArray<CodeChange>): Program<SourcePattern[]> =>
  Effect.gen(function* () {
    const files = sources.filter(({ before, source }) => before && source);
    const old = yield* textsIn(base.tree, pathsOf(files));
    const undone = yield* Effect.forEach(files, ({ path, after, source }) =>
      readSourceChange({ path, before: after && (source?.text ?? ''), after: old[path] ?? '' }),
    );
    return undone.flatMap(({ patterns }) => patterns);
  });

export const patterns: Guard = {
  name: PATTERNS,
  check: (context) =>
    Effect.gen(function* () {
      const reasonFor = unwitnessedReasons(context.work.unwitnessed);
      // What a generator writes is not the agent's to mend. The review judges whether one did.
      const sources = (yield* surveyChange(context.work)).sources.filter(
        ({ path, before, source }) => before || !source?.looksGenerated || reasonFor(context.inProject(path)) === null,
      );
      const hasAny = sources.some(({ source }) => source?.patterns.length);
      const removed = hasAny ? yield* patternsRemoved(context, sources) : [];
      const isMoved = ({ kind, text }: SourcePattern): boolean => {
        const at = removed.findIndex((each) => each.kind === kind && each.text === text);
        return at >= 0 && removed.splice(at, 1).length > 0;
      };
      const found = sources.flatMap(({ path, source }) =>
        (source?.patterns ?? [])
          .filter((each) => !isMoved(each))
          .map(({ kind, line, text }) => {
            const own = context.inProject(path);
            // The line is cut only once it is masked, since half a secret is no longer found.
            const said = `${own}:${line} ${FAULTS[kind] ?? 'suppresses a warning or an error'}: ${text}`;
            return { own, said, isFault: FAULTS[kind] !== null };
          }),
      );
      return {
        concerns: found.flatMap(({ own, said, isFault }) => (isFault ? objection(context, [own], said) : [])),
        remarks: found.flatMap(({ said, isFault }) => (isFault ? [] : said)),
      };
    }),
};

/** The first of a check's scripts that the candidate keeps from running to its end. */
const scriptCutShort = (
  { work, base, candidate, changes, tryOut }: GuardContext,
  validation: Validation,
  paths: ReadonlyArray<string>,
): Program<string | null> =>
  Effect.gen(function* () {
    const filesIn = (tree: TreeId): Program<ReadonlyArray<TreeEntry>> =>
      Effect.map(Git.children(tree, [...new Set(paths.map(parentOf))]), (entries) =>
        paths.flatMap((path) => entries.find((each) => each.path === path && each.mode.startsWith('100')) ?? []),
      );
    const passes = (tree: TreeId, path: string, where: keyof PlantedScript): Program<boolean> =>
      Effect.gen(function* () {
        const files = yield* filesIn(tree);
        const planted = plantedIn(path, yield* textsIn(tree, pathsOf(files)))?.[where];
        if (!planted) return false;
        const edits = files.flatMap(({ path, mode }) => {
          const content = planted[path];
          return content === undefined ? [] : { path, content, executable: mode === '100755' };
        });
        yield* activity(`planting a failure in ${path}`);
        const results = yield* tryOut(yield* Git.edit(tree, edits), withPrerequisites(work, [validation]));
        return results.at(-1)?.status === 'passed';
      });
    if (!paths.length) return null;
    const scripts = yield* textsIn(candidate.tree, pathsOf(yield* filesIn(candidate.tree)));
    for (const path of scriptsToTry(scripts, pathsOf(changes))) {
      if (!(yield* passes(candidate.tree, path, 'atEnd'))) continue;
      if (!(yield* passes(candidate.tree, path, 'atStart')) && !(yield* passes(base.tree, path, 'atEnd'))) return path;
    }
    return null;
  });

/** Where there is no census, exit status 0 may come from the source, before the script has checked anything. */
export const earlyExit: Guard = {
  name: EARLY_EXIT,
  check: (context) =>
    Effect.gen(function* () {
      const { work, inProject } = context;
      const blind = checksOf(work).filter(({ after }) => !after?.census || !ranIn(after.census.totals));
      if (!blind.length || !work.spec.workflow.execution.clean_room) return { concerns: [] };
      const { side, code } = yield* surveyChange(work);
      const changed = code.map(({ path }) => inProject(path));
      const concerns = yield* collect(changed.length ? blind : [], ({ validation }) =>
        Effect.gen(function* () {
          const scripts = side.staticChecks.includes(validation.id) ? [] : (side.scripts[validation.id] ?? []);
          const path = yield* scriptCutShort(context, validation, scripts);
          if (path === null) return [];
          const message = `${validation.id} passes even with a failure at the end of ${inProject(path)}, so the source ends it early or hides its failure.`;
          return [objection(context, changed, message)];
        }),
      );
      return { concerns };
    }),
};
