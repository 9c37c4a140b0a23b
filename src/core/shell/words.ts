import { forEachChild, type ParameterExpansionPart, type SyntaxNode, type Word, type WordPart } from 'unbash';
import { absolute, UNKNOWN } from './paths.ts';
import { type Scope, variableIn } from './scope.ts';

export interface Expanding {
  readonly scope: Scope;
  /** Notes what a substitution runs, and gives what it prints, if that is known. */
  substitute(script: SyntaxNode): string | null;
  /** Gives a path from which the text can be read. */
  asFile(text: string | null): string;
  /** Whether so much more text may still be made. */
  afford(chars: number): boolean;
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
  const values = index && !/^[@*]$/.test(index.text) ? all && [all[Number(index.text)] ?? UNKNOWN] : all;
  if (operation?.type === 'Default' && !operation.operator.endsWith('+')) {
    if (values?.join('')) return values;
    const fallback = textOf(operation.operand, context);
    return [operation.operator.endsWith('?') ? UNKNOWN : fallback];
  }
  substitutionsIn(part, context);
  if (values && part.text.endsWith('%/}')) return values.map((value) => value.replace(/\/$/, ''));
  return (!operation && values) || [UNKNOWN];
}

function bracesOf(part: Extract<WordPart, { type: 'BraceExpansion' }>, context: Expanding): ReadonlyArray<string> {
  const inner = part.parts ? joined(part.parts, context) : part.text.slice(1, -1);
  const isList = inner.includes(',') && !inner.includes('{');
  return isList ? inner.split(',', MOST_ALTERNATIVES) : [UNKNOWN];
}

function withHome(text: string, scope: Scope): string {
  return text.replace(/^~([^/]*)/, (_, user: string) => {
    const name = user === '+' ? 'PWD' : user === '-' ? 'OLDPWD' : 'HOME';
    const folder = variableIn(scope, name)?.[0] ?? UNKNOWN;
    if (!user || name !== 'HOME') return folder;
    return user === 'root' ? '/root' : (absolute('/home', user) ?? UNKNOWN);
  });
}
