import { type Candidate, leftOut, type Operator, quoted } from './candidate.ts';
import { fails, fillsGap, isSteering, movesLoop } from './control.ts';
import { decoratorsOf, isConstructor, isMainBlock } from './functions.ts';
import { declarationOf, memberNamed } from './kinds.ts';
import type { Language } from './languages.ts';
import { actionOf, calleeOf, isCallable, lastWord, type Node, operatorOf, sidesOf } from './node.ts';

const WITHOUT: Readonly<Record<Language, (code: string) => string>> = {
  // TypeScript reports what follows `if (false)` as unreachable.
  JavaScript: (code) => `{ if (!1) ${code} }`,
  TypeScript: (code) => `{ if (!1) ${code} }`,
  Python: (code) => `(${code.replace(/[^\r\n]/g, '')})`,
  Go: (code) => `if false { ${code} }`,
  Rust: (code) => `if false { ${code} }`,
  Java: (code) => `{ if (false) ${code} }`,
};

const INCIDENTAL_CALL =
  /^(print|println!|print!|console\.log|fmt\.Print\w*|System\.out\.print\w*|drop|cancel)$|\.([cC]lose|[fF]lush|destroy|dispose|release|freeze)$/;

export const isIncidental = (call: Node): boolean => INCIDENTAL_CALL.test(calleeOf(call));

/** Without these, other code waits for ever or finds nothing set up. */
const NEEDED_CALL =
  /^(super|resolve|done|next|close|cb|callback)\b|\.(R?[lL]ock|R?[uU]nlock|acquire|Done|Wait|notify\w*|countDown|setdefault|end)$|^wg\./;

/** Whether a variable has a value to keep if an assignment to it is left out. */
function isSetBefore(name: Node, assignment: Node): boolean {
  const parameters = assignment.above(isCallable)?.get('parameters')?.all() ?? [];
  if (name.language === 'Go' || parameters.some(({ text }) => text === name.text)) return true;
  const declaration = declarationOf(name.text, assignment);
  if (!declaration || declaration === assignment) return false;
  if (declaration.parent?.type === 'field_declaration') return true;
  return sidesOf(declaration)[1] !== undefined && declaration.above((it) => it.is('block'))?.holds(assignment) === true;
}

function effectOf(action: Node): Candidate['operator'] | undefined {
  if (fillsGap(action)) return 'protection';
  if (action.is('call'))
    return NEEDED_CALL.test(calleeOf(action)) ? undefined : isIncidental(action) ? 'incidental' : 'effect';
  if (action.type === 'delete_statement' || action.children[0]?.type === 'delete') return 'effect';
  const [target, value] = sidesOf(action);
  if (!action.is('assign', 'update') || !target || isSteering(target)) return undefined;
  if (target.text === '_') return value?.is('call') ? effectOf(value) : undefined;

  if (action.is('update') || /^[^=]+=$/.test(operatorOf(action))) return 'effect';
  const fn = action.above(isCallable);
  if (fn && isConstructor(fn) && (target.is('member') || action.language === 'Java')) {
    const field = action.language === 'Java' ? memberNamed(lastWord(target.text), action)?.parent : undefined;
    return field && /\bfinal\b/.test(decoratorsOf(field)) ? undefined : 'initialisation';
  }
  if (target.is('name')) return isSetBefore(target, action) ? 'effect' : undefined;
  return target.is('member', 'index') || action.language === 'Rust' ? 'effect' : undefined;
}

/** Leaves out a call that gives only an error. */
export const withoutGoCall = (call: Node): Candidate =>
  leftOut('effect', call, `func() error { if false { return ${call.text} }; return nil }()`);

function isStatement(node: Node): boolean {
  const { parent, field, language } = node;
  if (!parent?.is('block', 'case', 'if', 'else', 'each', 'loop') || field === 'initializer' || field === 'condition')
    return false;
  if (language === 'Go') return node.is('statement', 'assign', 'update');
  if (node.is('statement')) return parent.type !== 'switch_rule';
  // In Rust, the last one of a block needs no semicolon.
  return language === 'Rust' && node.is('assign', 'update');
}

/** Leaves out a statement. It stays in the text where the language objects to unused variables and imports. */
export const effects: Operator = (node) => {
  const [target, value] = node.language === 'Go' && node.is('declare', 'assign') ? sidesOf(node) : [];
  if (target?.text === 'err' && value?.is('call') && !/^(errors|fmt)\./.test(calleeOf(value))) {
    return effectOf(value) === 'effect' && !movesLoop(node) ? [withoutGoCall(value)] : [];
  }
  const [stored] = node.is('assign') && target && target.parts.length > 1 ? target.parts : [];
  if (stored?.is('member', 'index') && value?.is('call') && !movesLoop(node)) {
    return [{ operator: 'effect', node: stored, replacement: '_', description: `${quoted(stored.text)} was not set` }];
  }
  const operator =
    isStatement(node) && node.above((it) => isCallable(it) || isMainBlock(it)) ? effectOf(actionOf(node)) : undefined;
  return !operator || fails(node) || movesLoop(node)
    ? []
    : [leftOut(operator, node, WITHOUT[node.language](node.text))];
};
