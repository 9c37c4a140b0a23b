import { createRequire } from 'node:module';
import type { Parser } from '@vscode/tree-sitter-wasm';
import * as Effect from 'effect/Effect';
import { type AssayError, failure, headlineOf } from '../../core/errors.ts';
import type { Grammar } from '../../core/syntax/languages.ts';
import type { Node } from '../../core/syntax/node.ts';
import type { SourceChange } from '../../core/syntax/source-change.ts';

/** A longer file is read as if it had no grammar. */
export const MAX_SOURCE_CHARS = 500_000;

/** Text that is far from its grammar can take minutes. The parser reports about once in a hundred steps. */
const MAX_PROGRESS_REPORTS = 20_000;

async function loadRuntime() {
  const { default: runtime } = await import('@vscode/tree-sitter-wasm');
  await runtime.Parser.init();
  return runtime;
}

let loading: ReturnType<typeof loadRuntime> | undefined;
const parsers = new Map<Grammar, Promise<Parser>>();

async function loadParser(grammar: Grammar): Promise<Parser> {
  loading ??= loadRuntime();
  const runtime = await loading;
  const file = createRequire(import.meta.url).resolve(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${grammar}.wasm`);
  const language = await runtime.Language.load(file);
  return new runtime.Parser().setLanguage(language);
}

function parserFor(grammar: Grammar): Effect.Effect<Parser, AssayError> {
  return Effect.tryPromise({
    try: () => {
      const parser = parsers.get(grammar) ?? loadParser(grammar);
      parsers.set(grammar, parser);
      return parser;
    },
    catch: (cause) =>
      failure('io_failed', `The ${grammar} parser could not be loaded: ${headlineOf(cause)}`, 'Install Assay again.'),
  });
}

/** The rules are imported late, so that no other command builds their tables as it starts. */
const parse = (path: string, text: string): Effect.Effect<Node | undefined, AssayError> =>
  Effect.gen(function* () {
    const { grammarOf } = yield* Effect.promise(() => import('../../core/syntax/languages.ts'));
    const known = grammarOf(path, text);
    if (!known || text.length > MAX_SOURCE_CHARS) return undefined;
    const parser = yield* parserFor(known.grammar);
    const { treeOf } = yield* Effect.promise(() => import('../../core/syntax/node.ts'));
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
    const { sourceChangeOf } = yield* Effect.promise(() => import('../../core/syntax/source-change.ts'));
    return sourceChangeOf(file.path, yield* versionOf(file.before), yield* versionOf(file.after));
  });

/** The strings and numbers in a file, in the plain form of a literal branch's `inputs`. None without a grammar. */
export const literalsIn = (path: string, text: string): Effect.Effect<ReadonlyArray<string>, AssayError> =>
  Effect.gen(function* () {
    const tree = yield* parse(path, text);
    const { literalsOf } = yield* Effect.promise(() => import('../../core/syntax/literals.ts'));
    return tree ? literalsOf(tree) : [];
  });
