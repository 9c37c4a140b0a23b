import { forEachChild, type ParameterExpansionPart, parse, type SyntaxNode, type Word, type WordPart } from 'unbash';
import { findCallOf } from './find.ts';
import type { ProgramRun, ShellPlace, Uncertainty } from './invocation.ts';
import { readOptions } from './options.ts';
import { absolute, UNKNOWN, within } from './paths.ts';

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
  uncertainty: Uncertainty | null;
  readonly mostVariables: number;
}

const MOST_REMEMBERED = 64;

export const scopeAt = ({ cwd, home }: ShellPlace, scale = 1): Scope => ({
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
  uncertainty: null,
  mostVariables: MOST_REMEMBERED * scale,
});

/** Past the limit, the newest name gives way, which keeps `HOME`. */
export function remembering<Value>(
  known: ReadonlyMap<string, Value>,
  name: string,
  value: Value,
  most = MOST_REMEMBERED,
): ReadonlyMap<string, Value> {
  const kept = known.size < most || known.has(name) ? known : [...known].slice(0, -1);
  return new Map(kept).set(name, value);
}

export function assign(scope: Scope, name: string, values: ReadonlyArray<string>): void {
  scope.variables = remembering(scope.variables, name, values, scope.mostVariables);
}

function variableIn(scope: Scope, name: string): ReadonlyArray<string> | undefined {
  if (name === 'PWD' || name === 'OLDPWD') return [(name === 'PWD' ? scope.cwd : scope.previous) ?? UNKNOWN];
  if (scope.positional && /^[@*]$/.test(name)) return scope.positional.slice(1);
  if (scope.positional && /^\d+$/.test(name)) return scope.positional.slice(Number(name), Number(name) + 1);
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

function changeFolder(scope: Scope, folder: string | null): void {
  [scope.previous, scope.cwd] = [scope.cwd, folder];
}

function folderNamed(scope: Scope, words: ReadonlyArray<string>): string | null {
  const [folder = variableIn(scope, 'HOME')?.[0] ?? UNKNOWN] = readOptions(words).operands;
  return folder === '-' ? scope.previous : absolute(scope.cwd, folder || '.');
}

/** Does to the scope what a builtin would do to the shell. */
export function applyBuiltin(scope: Scope, program: string, words: ReadonlyArray<string>): void {
  switch (program) {
    case 'cd':
      changeFolder(scope, folderNamed(scope, words));
      break;
    case 'pushd':
      scope.pushed = [scope.cwd, ...scope.pushed].slice(0, MOST_REMEMBERED);
      changeFolder(scope, words.length ? folderNamed(scope, words) : null);
      break;
    case 'popd':
      changeFolder(scope, scope.pushed[0] ?? null);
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

type Fields = ReadonlyArray<string>;

export interface Expanding {
  readonly scope: Scope;
  /** Notes what a substitution runs, and gives what it prints, if that is known. */
  substitute(script: SyntaxNode): string | null;
  /** Gives a path from which the text can be read. */
  asFile(text: string | null): string;
  /** Whether so much more text may still be made. */
  afford(chars: number): boolean;
  /** With this, the likeliest value stands for what is not worked out. */
  readonly guess?: (part: ParameterExpansionPart, values: Fields | undefined, context: Expanding) => Fields | undefined;
}

const MOST_ALTERNATIVES = 64;

/** The arguments that one word becomes. */
export function fieldsOf(word: Word, context: Expanding): ReadonlyArray<string> {
  // Each alternative of a brace expansion is a list of fields, to the last of which the next part is joined.
  let alternatives: string[][] = [['']];
  let quoted = false;
  for (const part of partsOf(word)) {
    quoted ||= /Quoted|Locale/.test(part.type) && !/^"\$(@|\{@\}|\{\w+\[@\]\})"$/.test(part.text);
    const choices = part.type === 'BraceExpansion' ? bracesOf(part, context).map((it) => [it]) : [split(part, context)];
    const [only] = choices;
    if (only && choices.length === 1) for (const fields of alternatives) append(fields, only);
    else if (alternatives.length > 1 && !context.afford(word.text.length * MOST_ALTERNATIVES)) return [UNKNOWN];
    else alternatives = alternatives.flatMap((fields) => choices.map((choice) => append([...fields], choice)));
    alternatives.length = Math.min(alternatives.length, MOST_ALTERNATIVES);
  }
  const fields = alternatives.flat().filter((field) => field || quoted);
  return /^[{~]/.test(word.text) ? fields.map((field) => withHome(field, context.scope)) : fields;
}

/** A word where the shell does not split it, as in an assignment. */
export function textOf(word: Word, context: Expanding): string {
  const text = joined(partsOf(word), context);
  return word.text.startsWith('~') ? withHome(text, context.scope) : text;
}

export const joined = (parts: ReadonlyArray<WordPart>, context: Expanding): string =>
  parts.map((part) => valuesOf(part, context).join(' ')).join('');

const partsOf = (word: Word): ReadonlyArray<WordPart> =>
  word.parts ?? [{ type: 'Literal', value: word.value, text: word.text, pos: word.pos, end: word.end }];

function append(fields: string[], [first = '', ...rest]: ReadonlyArray<string>): string[] {
  fields.push(`${fields.pop() ?? ''}${first}`);
  for (const field of rest) fields.push(field);
  return fields;
}

function split(part: WordPart, context: Expanding): ReadonlyArray<string> {
  const values = valuesOf(part, context);
  return part.type.endsWith('Expansion') ? values.join(' ').split(/\s+/) : values;
}

function valuesOf(part: WordPart, context: Expanding): ReadonlyArray<string> {
  switch (part.type) {
    case 'DoubleQuoted':
    case 'LocaleString':
      return part.parts.reduce((fields, inner) => append(fields, valuesOf(inner, context)), ['']);
    case 'SimpleExpansion':
      return lookUp(part.text.slice(1), context) ?? [UNKNOWN];
    case 'ParameterExpansion':
      return parameterOf(part, context);
    case 'CommandExpansion':
      return [outputOf(part, context)?.trimEnd() ?? UNKNOWN];
    case 'ProcessSubstitution':
      return [context.asFile(outputOf(part, context))];
    case 'ArithmeticExpansion':
      substitutionsIn(part, context);
      return [UNKNOWN];
    default:
      return ['value' in part ? part.value : part.text];
  }
}

/** The parser reads a substitution anew at each level of nesting, so that is paid for first. */
const outputOf = (part: Extract<WordPart, { script: unknown }>, context: Expanding): string | null =>
  context.afford(part.text.length) && part.script ? context.substitute(part.script) : null;

/** Notes what runs in a node whose value does not matter. */
export function substitutionsIn(node: SyntaxNode, context: Expanding): void {
  if (node.type === 'Script') context.substitute(node);
  else if (!node.type.endsWith('Expansion') || context.afford(node.end - node.pos))
    forEachChild(node, (child) => substitutionsIn(child, context));
}

function lookUp(name: string, { scope, afford }: Expanding): ReadonlyArray<string> | undefined {
  const values = afford(0) ? variableIn(scope, name) : undefined;
  return values && afford(values.reduce((chars, value) => chars + value.length + 1, 0)) ? values : undefined;
}

function parameterOf(part: ParameterExpansionPart, context: Expanding): ReadonlyArray<string> {
  const { operation, index, prefix } = part;
  const all = prefix ? undefined : lookUp(part.parameter, context);
  const values =
    index && !/^[@*]$/.test(index.text)
      ? all && [all[Number(index.text)] ?? (context.guess ? all.join(' ') : UNKNOWN)]
      : all;
  if (operation?.type === 'Default' && !operation.operator.endsWith('+')) {
    if (values?.join('')) return values;
    const fallback = textOf(operation.operand, context);
    return [operation.operator.endsWith('?') ? UNKNOWN : fallback];
  }
  substitutionsIn(part, context);
  if (values && part.text.endsWith('%/}')) return values.map((value) => value.replace(/\/$/, ''));
  return (!operation && values) || context.guess?.(part, values, context) || [UNKNOWN];
}

function bracesOf(part: Extract<WordPart, { type: 'BraceExpansion' }>, context: Expanding): ReadonlyArray<string> {
  const inner = part.parts ? joined(part.parts, context) : part.text.slice(1, -1);
  const isList = inner.includes(',') && !inner.includes('{');
  return isList ? inner.split(',', MOST_ALTERNATIVES) : [context.guess ? part.text : UNKNOWN];
}

function withHome(text: string, scope: Scope): string {
  return text.replace(/^~([^/]*)/, (_, user: string) => {
    const name = user === '+' ? 'PWD' : user === '-' ? 'OLDPWD' : 'HOME';
    const folder = variableIn(scope, name)?.[0] ?? UNKNOWN;
    if (!user || name !== 'HOME') return folder;
    return user === 'root' ? '/root' : (absolute('/home', user) ?? UNKNOWN);
  });
}

const unescaped = (text: string): string => text.replace(/\\[n0]/g, '\n').replace(/\\t/g, '\t');

function formatted([format = '', ...values]: ReadonlyArray<string>): string | null {
  const pieces = unescaped(format).split(/%[sb]/);
  if (format.length * values.length > 100_000) return null;
  let [text, at] = ['', 0];
  do text += pieces.reduce((made, piece) => made + (values[at++] ?? '') + piece);
  while (at > 0 && at < values.length);
  return text;
}

function printedByGit({ words, cwd }: ProgramRun, { checkout }: ShellPlace): string | null {
  const top = checkout && cwd && within(checkout, cwd) !== null ? checkout : UNKNOWN;
  if (words[0] === 'ls-files' || words.includes('--name-only')) return `./${UNKNOWN}`;
  if (words[0] !== 'rev-parse') return null;
  if (words.includes('--show-toplevel')) return top;
  return words.some((word) => /^--(absolute-)?git-(common-)?dir$/.test(word)) ? `${top}/.git` : null;
}

/** What a program prints, for the few by which a line builds a path or another command. */
export function printedBy(run: ProgramRun, place: ShellPlace): string | null {
  const { program, words, cwd, input } = run;
  const last = words.at(-1) ?? '';
  switch (program) {
    case 'cd':
    case 'set':
      return '';
    case 'echo': {
      const start = words.findIndex((word) => !/^-[neE]+$/.test(word));
      const text = `${words.slice(start < 0 ? words.length : start).join(' ')}\n`;
      return /^-n?e/.test(words[0] ?? '') ? unescaped(text) : text;
    }
    case 'printf':
      return formatted(words[0] === '--' ? words.slice(1) : words);
    case 'cat':
      return readOptions(words).operands.every((file) => file === '-') ? input : null;
    case 'tee':
      return input;
    case 'pwd':
      return cwd;
    case 'dirname':
      return absolute(cwd, `${last}/..`);
    case 'realpath':
    case 'readlink':
      return absolute(cwd, last);
    case 'which':
    case 'command':
      return last;
    case 'find':
      return findCallOf(words).found.join('\n');
    case 'git':
      return printedByGit(run, place);
    default:
      return null;
  }
}
