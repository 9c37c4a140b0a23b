// Sorts a candidate's change into tests, code and the rest.
import * as Effect from 'effect/Effect';
import { isSetupInput } from '../../core/detect/setup-plan.ts';
import { importedBy } from '../../core/guards/imports.ts';
import { TEST_INTEGRITY } from '../../core/guards/verdict.ts';
import { isBuildOutput, isCodePath, isProgramText, isSourceText } from '../../core/guards/witness.ts';
import type { TreeId } from '../../core/primitives.ts';
import { validationsOf, type WorkSpec } from '../../core/spec/work-spec.ts';
import type { SourceChange } from '../../core/syntax/source-change.ts';
import { isTestPath, TEST_CODE } from '../../core/test-side/table.ts';
import type { TestSide } from '../../core/test-side/test-side.ts';
import { type Change, pathsOf, revert, type TreeEdit } from '../../core/tree.ts';
import { endsOf, type Work } from '../../core/work/state.ts';
import { Git } from '../../services/git.ts';
import { textsIn } from '../git/trees.ts';
import type { Program } from '../program.ts';
import { readSourceChange } from './parse.ts';
import { testSideOf } from './test-side.ts';

/** The test side of what differs between two trees, by a work's checks and settings. */
export const testSideBetween = (spec: WorkSpec, base: TreeId, candidate: TreeId): Program<TestSide> =>
  testSideOf({
    directory: spec.directory,
    validations: validationsOf(spec),
    setup: spec.workflow.setup.map(({ command }) => command),
    globs: spec.workflow.guards.find(({ name }) => name === TEST_INTEGRITY)?.paths ?? [],
    base,
    candidate,
  });

/** Keeps the last answer for a work, since each guard asks in turn. Only its spec and its two trees may bear on that. */
function oncePerTree<A>(find: (work: Work) => Program<A>): (work: Work) => Program<A> {
  const last = new WeakMap<WorkSpec, { readonly trees: string; readonly answer: A }>();
  return (work) =>
    Effect.suspend(() => {
      const { base, candidate } = endsOf(work);
      const [trees, known] = [`${base.tree} ${candidate.tree}`, last.get(work.spec)];
      if (known?.trees === trees) return Effect.succeed(known.answer);
      return Effect.tap(find(work), (answer) => last.set(work.spec, { trees, answer }));
    });
}

/** The test side of a work's candidate. */
export const testSideOfWork = oncePerTree((work) => {
  const { base, candidate } = endsOf(work);
  return testSideBetween(work.spec, base.tree, candidate.tree);
});

export interface CodeChange extends Change {
  /** The candidate's text, and what its syntax shows. `null` for a file that is not read as source. */
  readonly source: (SourceChange & { readonly text: string }) | null;
}

export interface ChangeSurvey {
  readonly side: TestSide;
  /** The changes to what judges the code. */
  readonly tests: ReadonlyArray<Change>;
  /** Without docs, and without files in which only comments or inline tests differ. */
  readonly code: ReadonlyArray<CodeChange>;
  /** Every source file that was read, whether or not its code differs. */
  readonly sources: ReadonlyArray<CodeChange>;
  readonly baseWithTests: Program<TreeId>;
}

const isPlainFile = ({ before, after }: Change): boolean =>
  [before, after].every((entry) => !entry || entry.mode.startsWith('100'));

const withSources = (work: Work, changes: ReadonlyArray<Change>): Program<ReadonlyArray<CodeChange>> =>
  Effect.gen(function* () {
    const { base, candidate } = endsOf(work);
    const readable = pathsOf(changes.filter((change) => isPlainFile(change) && isSourceText(change.path)));
    // Lines of source go into the ledger.
    const encrypted = new Set(readable.length ? yield* Git.encrypted(candidate.tree) : []);
    const paths = readable.filter((path) => !encrypted.has(path));
    const [old, now] = yield* Effect.all([textsIn(base.tree, paths), textsIn(candidate.tree, paths)], {
      concurrency: 2,
    });
    const files = yield* Effect.forEach(changes, (change): Program<CodeChange> => {
      const { path, before, after } = change;
      if (!Object.hasOwn(now, path)) return Effect.succeed({ ...change, source: null });
      const text = now[path] ?? '';
      const read = readSourceChange({ path, before: before && (old[path] ?? ''), after: after && text });
      return Effect.map(read, (source) => ({ ...change, source: { ...source, text } }));
    });
    const changed = pathsOf(files.filter(({ source }) => source?.changesCode));
    return files.map((file) =>
      file.source && isBuildOutput(file, changed)
        ? { ...file, source: { ...file.source, isGenerated: true, functions: [], patterns: [] } }
        : file,
    );
  });

const MOST_IMPORTERS = 1000;

/** Those of the `others` that are code after all, wherever they lie, since the product imports them. */
const importedAmong = (
  work: Work,
  code: ReadonlyArray<Change>,
  others: ReadonlyArray<Change>,
  judging: ReadonlySet<string>,
): Program<ReadonlyArray<Change>> =>
  Effect.gen(function* () {
    const { tree } = endsOf(work).candidate;
    const isProgram = (change: Change): boolean => !!change.after && isPlainFile(change) && isProgramText(change.path);
    const programs = others.filter(isProgram);
    // An old example may be imported by a file that has not changed.
    const isAnyOld = programs.some(({ path, before }) => before && !judging.has(path));
    const isProduct = (path: string): boolean =>
      isProgramText(path) && isCodePath(work.spec.directory, path) && !isTestPath(path) && !judging.has(path);
    const unchanged = isAnyOld ? pathsOf(yield* Git.files(tree)).filter(isProduct) : [];
    const importers = [...pathsOf(code.filter(isProgram)), ...unchanged].slice(0, MOST_IMPORTERS);
    if (!programs.length || !importers.length) return [];
    const texts = Object.entries(yield* textsIn(tree, pathsOf(programs)));
    const untesting = Object.fromEntries(texts.filter(([, text]) => !TEST_CODE.test(text)));
    if (!Object.keys(untesting).length) return [];
    const imported = importedBy(yield* textsIn(tree, importers), untesting);
    return programs.filter(({ path }) => imported.has(path));
  });

const changesCode = ({ before, after, source }: CodeChange): boolean =>
  !source || source.changesCode || (!!before && !!after && before.mode !== after.mode);

export const surveyChange = oncePerTree(
  (work): Program<ChangeSurvey> =>
    Effect.gen(function* () {
      const { base, candidate } = endsOf(work);
      const [side, changes] = yield* Effect.all([testSideOfWork(work), Git.changes(base.tree, candidate.tree)], {
        concurrency: 2,
      });
      const judging = new Set([...pathsOf(side.changes), ...side.needed]);
      // Only some entries of these judge, and the others changed too.
      const shared = new Set(pathsOf(side.changes.filter(({ putBack }) => 'content' in putBack)));
      const product = changes.filter(({ path }) => !judging.has(path) || shared.has(path));
      const plain = new Set(product.filter(({ path }) => isCodePath(work.spec.directory, path)));
      const others = changes.filter((change) => !plain.has(change));
      const sources = yield* withSources(work, [
        ...plain,
        ...(yield* importedAmong(work, [...plain], others, judging)),
      ]);
      const code = sources.filter(changesCode);

      // A test that misses only a new dependency shows nothing of the code.
      const keepsInstalls = code.some(({ path }) => !isSetupInput(path));
      const inlineTests = new Map(sources.map(({ path, source }) => [path, source?.baseWithNewTests]));
      const undo = (change: Change): ReadonlyArray<TreeEdit> => {
        const { path, before, after } = change;
        const content = inlineTests.get(path);
        if (content) return [{ path, content, executable: before?.mode === '100755' }];
        const isKept = keepsInstalls && after && (shared.has(path) || (before && isSetupInput(path)));
        return isKept ? [] : [revert(change)];
      };
      // Removals go first, since a folder may have taken the place of a file.
      const edits = product.flatMap(undo).sort((a, b) => Number('remove' in b) - Number('remove' in a));
      return {
        side,
        tests: changes.filter(({ path }) => judging.has(path)),
        code,
        sources,
        baseWithTests: edits.length ? Git.edit(candidate.tree, edits) : Effect.succeed(candidate.tree),
      };
    }),
);
