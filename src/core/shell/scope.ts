import { parse, type SyntaxNode } from 'unbash';
import type { Doubt, Place } from './invocation.ts';
import { readOptions } from './options.ts';
import { absolute, UNKNOWN } from './paths.ts';

/** The state of one shell. Its collections are replaced and never changed, so a subshell is a shallow copy. */
export interface Scope {
  cwd: string | null;
  previous: string | null;
  pushed: ReadonlyArray<string | null>;
  /** A plain variable is an array of one. */
  variables: ReadonlyMap<string, ReadonlyArray<string>>;
  functions: ReadonlyMap<string, SyntaxNode>;
  /** `$0` and on, if they are known. */
  positional: ReadonlyArray<string> | null;
  input: string | null;
  errexit: boolean;
  pipefail: boolean;
  /** It may have left by now, without failing the line. */
  left: boolean;
  doubt: Doubt | null;
}

const MOST_REMEMBERED = 64;

export const scopeAt = ({ cwd, home }: Place): Scope => ({
  cwd,
  previous: null,
  pushed: [],
  variables: new Map(Object.entries({ HOME: [home ?? UNKNOWN], IFS: [' '] })),
  functions: new Map(),
  positional: null,
  input: null,
  errexit: false,
  pipefail: false,
  left: false,
  doubt: null,
});

/** Past the limit, the newest name gives way, which keeps `HOME`. */
export function remembering<Value>(
  known: ReadonlyMap<string, Value>,
  name: string,
  value: Value,
): ReadonlyMap<string, Value> {
  const kept = known.size < MOST_REMEMBERED || known.has(name) ? known : [...known].slice(0, -1);
  return new Map(kept).set(name, value);
}

export function assign(scope: Scope, name: string, values: ReadonlyArray<string>): void {
  scope.variables = remembering(scope.variables, name, values);
}

export function variableIn(scope: Scope, name: string): ReadonlyArray<string> | undefined {
  if (name === 'PWD' || name === 'OLDPWD') return [(name === 'PWD' ? scope.cwd : scope.previous) ?? UNKNOWN];
  if (name === '@' || name === '*') return scope.positional?.slice(1);
  if (/^\d+$/.test(name)) return scope.positional?.slice(Number(name), Number(name) + 1);
  return scope.variables.get(name);
}

/** The options of `set`, which a shell also takes when it starts. */
export function setOptions(scope: Scope, words: ReadonlyArray<string>): void {
  for (const [at, word] of words.entries()) {
    if (word === '--') return;
    if (!/^[-+][a-zA-Z]+$/.test(word)) continue;
    const named = word.includes('o') ? words[at + 1] : undefined;
    if (word.includes('e') || named === 'errexit') scope.errexit = word.startsWith('-');
    if (named === 'pipefail') scope.pipefail = word.startsWith('-');
  }
}

function enter(scope: Scope, folder: string | null): void {
  [scope.previous, scope.cwd] = [scope.cwd, folder];
}

function folderNamed(scope: Scope, words: ReadonlyArray<string>): string | null {
  const [folder = variableIn(scope, 'HOME')?.[0] ?? UNKNOWN] = readOptions(words, '').operands;
  return folder === '-' ? scope.previous : absolute(scope.cwd, folder || '.');
}

/** Does to the scope what a builtin would do to the shell. */
export function applyBuiltin(scope: Scope, program: string, words: ReadonlyArray<string>): void {
  switch (program) {
    case 'cd':
      enter(scope, folderNamed(scope, words));
      break;
    case 'pushd':
      scope.pushed = [scope.cwd, ...scope.pushed].slice(0, MOST_REMEMBERED);
      enter(scope, words.length ? folderNamed(scope, words) : null);
      break;
    case 'popd':
      enter(scope, scope.pushed[0] ?? null);
      scope.pushed = scope.pushed.slice(1);
      break;
    case 'set':
      setOptions(scope, words);
      if (words[0] === '--') scope.positional = [UNKNOWN, ...words.slice(1)];
      break;
    case 'shift':
      scope.positional = scope.positional?.toSpliced(1, Number(words[0] ?? 1)) ?? null;
      break;
    case 'read':
    case 'unset':
      for (const name of words.slice(0, MOST_REMEMBERED)) assign(scope, name, program === 'read' ? [UNKNOWN] : []);
      break;
    case 'alias':
      for (const [name = '', ...text] of words.slice(0, MOST_REMEMBERED).map((word) => word.split('=')))
        if (text.length) scope.functions = remembering(scope.functions, name, parse(`${text.join('=')} "$@"`));
      break;
  }
}
