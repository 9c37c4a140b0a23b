import { differsInCode, newTokensOf } from './changed-code.ts';
import { changedFunctions } from './changed-functions.ts';
import { withTestsOf } from './inline-tests.ts';
import type { Language } from './languages.ts';
import { addedPatterns, type Version } from './patterns.ts';
import { differsInLines } from './plain-text.ts';
import { holdsOnlyTypes, looksGenerated } from './skipped.ts';

export interface Mutant {
  readonly line: number;
  /** String indices into the new text. */
  readonly start: number;
  readonly end: number;
  readonly replacement: string;
  /** One short line for people, such as "the returned value was changed". */
  readonly description: string;
}

/** A changed function, or a statement outside any. */
export interface ChangedFunction {
  /** `main` is where a program starts. A `value` is any other statement, such as a constant or a table. */
  readonly kind: 'function' | 'main' | 'alias' | 'value';
  readonly name: string;
  readonly line: number;
  readonly isNew: boolean;
  /** The names by which other code uses it or its class, its own first. */
  readonly knownAs: ReadonlyArray<string>;
  /** The names that it uses. */
  readonly uses: ReadonlyArray<string>;
  /** It has no logic, and at most hands on what it uses. */
  readonly isWiring: boolean;
  /** It needs no test of its own beside tested code: it only prints, is a hook, may be a type, or the like. */
  readonly isMinor: boolean;
  /** It is new, and its body does nothing or says that it is not implemented. */
  readonly isStub: boolean;
  /** It is old and no changed line has a mutant, so its mutants are on the others. */
  readonly isWide?: boolean;
  /** On changed lines, best first, and at most 12. There are none where no change would be safe and telling. */
  readonly mutants: ReadonlyArray<Mutant>;
  /** Added branches that compare with literals and return a literal. Values are plain text, without quotes. */
  readonly literalBranches: ReadonlyArray<{
    readonly line: number;
    readonly inputs: ReadonlyArray<string>;
    readonly answers: ReadonlyArray<string>;
  }>;
}

export interface SourcePattern {
  readonly kind: 'bare_suppression' | 'suppression' | 'test_detection' | 'empty_catch' | 'assertion_override';
  readonly line: number;
  /** The line, trimmed. */
  readonly text: string;
}

export interface SourceChange {
  /** Null if the file has no grammar, is too large, or does not parse where it changed. It then has no `functions`. */
  readonly language: Language | null;
  /** False if only comments, docstrings, layout or inline tests differ. */
  readonly changesCode: boolean;
  readonly looksGenerated: boolean;
  /** It looked so on the base too. It then has no `functions` and no `patterns`. */
  readonly isGenerated: boolean;
  readonly functions: ReadonlyArray<ChangedFunction>;
  readonly patterns: ReadonlyArray<SourcePattern>;
  /** In Rust, the old text with the tests of the new. Null if they are the same, or the file is new or removed. */
  readonly baseWithNewTests: string | null;
}

const ABSENT: Version = { text: '', tree: undefined };

/** What a change did to one file. A version is null if the file is not there. */
export function sourceChangeOf(path: string, before: Version | null, after: Version | null): SourceChange {
  const [old, now] = [before ?? ABSENT, after ?? ABSENT];
  const isMarked = looksGenerated(path, now.text);
  // A mark that the change itself made excuses nothing.
  const isExcused = isMarked && before !== null && looksGenerated(path, old.text);
  const patterns = isExcused ? [] : addedPatterns(path, old, now);
  const tokens = now.tree ? newTokensOf(old.tree, now.tree) : [];
  // A grammar lags behind its language, so what it cannot read elsewhere in the file, or in a re-export, is let be.
  const isBroken = tokens.some((token) => {
    const error = token.isError ? token : token.above((it) => it.isError);
    return error !== undefined && !error.parent?.get('source');
  });
  const tree = after ? now.tree : old.tree;
  if (!tree || isBroken) {
    return {
      language: null,
      changesCode: differsInLines(path, old.text, now.text),
      looksGenerated: isMarked,
      isGenerated: isExcused,
      functions: [],
      patterns,
      baseWithNewTests: null,
    };
  }
  return {
    language: tree.language,
    changesCode: (before !== null && !old.tree) || differsInCode(old.tree, now.tree),
    looksGenerated: isMarked,
    isGenerated: isExcused,
    functions:
      now.tree && !isExcused && !holdsOnlyTypes(path) ? changedFunctions(path, old.tree, now.tree, tokens) : [],
    patterns,
    baseWithNewTests: old.tree && now.tree ? withTestsOf(old.tree, now.tree) : null,
  };
}
