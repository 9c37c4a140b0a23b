// What an operator types, made fit for the project's ledger.
import * as Either from 'effect/Either';
import { projectPath } from '../../../../core/documents/paths.ts';
import { type Parsed, Problems } from '../../../../core/documents/source.ts';
import { issue } from '../../../../core/issue.ts';
import { plain } from '../../../../core/plain.ts';
import { oneLine, plural } from '../../../../core/text.ts';
import { joinPath } from '../../../../core/tree.ts';

export const MOST = { typeChars: 40, titleChars: 200, reasonChars: 4000, paths: 50 } as const;

export type Mask = (text: string) => string;

export const tooMany = (flag: string, most: number, noun: string): Parsed<never> =>
  Either.left([issue('limit_exceeded', `${flag} takes ${plural(most, noun)} at most.`, 'Give fewer.')]);

export function typedText(flag: string, typed: string, mostChars: number, mask: Mask): Parsed<string> {
  if (typed.length > mostChars) return tooMany(flag, mostChars, 'character');
  const text = mask(plain(typed.toWellFormed())).trim();
  return text ? Either.right(text) : Either.left([issue('invalid_input', `${flag} is blank.`, 'Give it some text.')]);
}

export const typedLine = (flag: string, typed: string, mostChars: number, mask: Mask): Parsed<string> =>
  Either.map(typedText(flag, typed, mostChars, mask), (text) => oneLine(text, text.length));

/** Globs that are relative to the project's `directory`, as seen from the top of the repository. */
export function typedGlobs(typed: ReadonlyArray<string>, directory: string, mask: Mask): Parsed<ReadonlyArray<string>> {
  if (typed.length > MOST.paths) return tooMany('--path', MOST.paths, 'glob');
  const problems = new Problems('--path');
  const globs = typed.map((each, index) => {
    const [, not = '', glob = ''] = /^(!?)(.*)$/s.exec(plain(each.toWellFormed()).trim()) ?? [];
    if (!glob) problems.add(index + 1, 'The path is blank.', 'Give a file, a folder or a glob.');
    return mask(not + (joinPath(directory, projectPath(glob, index + 1, problems)) || '.'));
  });
  if (globs.length && globs.every((glob) => glob.startsWith('!'))) {
    problems.add(1, 'Exclusions alone match nothing.', 'Add a --path for them to be taken from.');
  }
  return problems.or([...new Set(globs)]);
}
