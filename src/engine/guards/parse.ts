import { createRequire } from 'node:module';
import type { Parser } from '@vscode/tree-sitter-wasm';
import * as Context from 'effect/Context';
import * as Effect from 'effect/Effect';
import { type AssayError, failure, headlineOf } from '../../core/errors.ts';
import type { Grammar } from '../../core/syntax/languages.ts';
import type { Node } from '../../core/syntax/node.ts';
import type { SourceChange } from '../../core/syntax/source-change.ts';

/** A longer file is read as if it had no grammar. */
export const MAX_SOURCE_CHARS = 500_000;

/** Text that is far from its grammar can take minutes. The parser reports about once in a hundred steps. */
const MAX_PROGRESS_REPORTS = 20_000;

/** Wraps a wait for code to load. A simulated clock must stand still for it. */
export class Loading extends Context.Reference<Loading>()('assay/Loading', {
  defaultValue:
    () =>
    <A>(wait: Effect.Effect<A, AssayError>): Effect.Effect<A, AssayError> =>
      wait,
}) {}

/** Loads at the first use, and from then on does not wait at all. */
function once<A>(what: string, load: () => Promise<A>): Effect.Effect<A, AssayError> {
  let loading: Promise<A> | undefined;
  let loaded: A | undefined;
  const wait = Effect.tryPromise({
    try: async () => {
      loading ??= load();
      loaded = await loading;
      return loaded;
    },
    catch: (cause) => failure('io_failed', `${what} could not be loaded: ${headlineOf(cause)}`, 'Install Assay again.'),
  });
  return Effect.flatMap(Loading, (around) => (loaded ? Effect.succeed(loaded) : around(wait)));
}

/** Imported late, so that no other command builds their tables as it starts. */
const rules = once('The rules of syntax', async () => ({
  grammarOf: (await import('../../core/syntax/languages.ts')).grammarOf,
  treeOf: (await import('../../core/syntax/node.ts')).treeOf,
  sourceChangeOf: (await import('../../core/syntax/source-change.ts')).sourceChangeOf,
  literalsOf: (await import('../../core/syntax/literals.ts')).literalsOf,
}));

const fileOf = (name: string): string =>
  createRequire(import.meta.url).resolve(`@vscode/tree-sitter-wasm/wasm/${name}`);

const runtime = once('Tree-sitter', async () => {
  const { default: loaded } = await import('@vscode/tree-sitter-wasm');
  await loaded.Parser.init({ locateFile: fileOf });
  return loaded;
});

const parsers = new Map<Grammar, Effect.Effect<Parser, AssayError>>();

const parserFor = (grammar: Grammar): Effect.Effect<Parser, AssayError> =>
  Effect.flatMap(runtime, ({ Language, Parser }) => {
    const load = async (): Promise<Parser> =>
      new Parser().setLanguage(await Language.load(fileOf(`tree-sitter-${grammar}.wasm`)));
    const parser = parsers.get(grammar) ?? once(`The ${grammar} parser`, load);
    parsers.set(grammar, parser);
    return parser;
  });

const parse = (path: string, text: string): Effect.Effect<Node | undefined, AssayError> =>
  Effect.gen(function* () {
    const { grammarOf, treeOf } = yield* rules;
    const known = grammarOf(path, text);
    if (!known || text.length > MAX_SOURCE_CHARS) return undefined;
    const parser = yield* parserFor(known.grammar);
    let reports = 0;
    const tree = parser.parse(text, null, { progressCallback: () => ++reports > MAX_PROGRESS_REPORTS });
    if (!tree) {
      // It would otherwise go on from here with the next text.
      parser.reset();
      return undefined;
    }
    const cursor = tree.walk();
    try {
      return treeOf(cursor, text, known.language);
    } finally {
      cursor.delete();
      tree.delete();
    }
  });

export const readSourceChange = (file: {
  path: string;
  before: string | null;
  after: string | null;
}): Effect.Effect<SourceChange, AssayError> =>
  Effect.gen(function* () {
    const versionOf = (text: string | null) =>
      text === null ? Effect.succeed(null) : Effect.map(parse(file.path, text), (tree) => ({ text, tree }));
    const { sourceChangeOf } = yield* rules;
    return sourceChangeOf(file.path, yield* versionOf(file.before), yield* versionOf(file.after));
  });

/** The strings and numbers in a file, in the plain form of a literal branch's `inputs`. None without a grammar. */
export const literalsIn = (path: string, text: string): Effect.Effect<ReadonlyArray<string>, AssayError> =>
  Effect.gen(function* () {
    const tree = yield* parse(path, text);
    const { literalsOf } = yield* rules;
    return tree ? literalsOf(tree) : [];
  });
