import { differsInCode, newTokensOf } from './changed-code.ts';
import { withTestsOf } from './inline-tests.ts';
import type { Language } from './languages.ts';
import { changedFunctions } from './mutants.ts';
import { addedPatterns, type Version } from './patterns.ts';
import { differsInLines } from './plain-text.ts';
import { holdsOnlyTypes, isGenerated } from './skipped.ts';

export interface Mutant {
  readonly line: number;
  /** String indices into the new text. */
  readonly start: number;
  readonly end: number;
  readonly replacement: string;
  /** One short line for people, such as "the returned value was changed". */
  readonly description: string;
}

export interface ChangedFunction {
  readonly name: string;
  readonly line: number;
  readonly isNew: boolean;
  /** Code outside any function, such as constants and tables: one entry for a file. */
  readonly isTopLevel: boolean;
  /** It is new, and its body does nothing or says that it is not implemented. */
  readonly isStub: boolean;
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
  /** It then has no `functions` and no `patterns`. */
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
  // A mark that the change itself put on old code does not excuse it.
  const isExcused = isGenerated(path, now.text) && (!before || isGenerated(path, old.text));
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
      isGenerated: isExcused,
      functions: [],
      patterns,
      baseWithNewTests: null,
    };
  }
  return {
    language: tree.language,
    changesCode: (before !== null && !old.tree) || differsInCode(old.tree, now.tree),
    isGenerated: isExcused,
    functions: now.tree && !isExcused && !holdsOnlyTypes(path) ? changedFunctions(old.tree, now.tree, tokens) : [],
    patterns,
    baseWithNewTests: old.tree && now.tree ? withTestsOf(old.tree, now.tree) : null,
  };
}
