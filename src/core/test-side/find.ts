import type { Validation } from '../spec/contract.ts';
import { type Change, revert } from '../tree.ts';
import type { Trees } from './file-view.ts';
import { Layout } from './layout.ts';
import type { TestSide } from './test-side.ts';

export interface Question {
  readonly directory: string;
  readonly validations: ReadonlyArray<Validation>;
  readonly setup: ReadonlyArray<string>;
  readonly globs: ReadonlyArray<string>;
  readonly changes: ReadonlyArray<Change>;
}

export function findTestSide(question: Question, trees: Trees): TestSide {
  const layout = new Layout(trees, question.directory);
  const changes = question.changes.flatMap((change) => {
    const kind = layout.kindOf(change.path);
    return kind ? [{ ...change, kind, putBack: revert(change) }] : [];
  });
  return { changes, inline: [], touchesInlineTests: false, staticChecks: [] };
}
