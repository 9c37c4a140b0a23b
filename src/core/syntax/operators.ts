import { oneLine } from '../text.ts';
import {
  ancestorsOf,
  assertsPresence,
  branchFails,
  fails,
  givesNull,
  isFragile,
  isOnErrorPath,
  isProtective,
  isSteering,
  movesLoop,
} from './control.ts';
import { isConstructor, nameOf } from './functions.ts';
import { declarationOf, declaredType, kindOf, kindOfType, memberNamed, typeOf } from './kinds.ts';
import { isDynamic, isScript, type Language } from './languages.ts';
import {
  actionOf,
  argumentsOf,
  bare,
  calleeOf,
  choiceOf,
  isCallable,
  isLogical,
  lastWord,
  type Node,
  operatorOf,
  sidesOf,
  termsOf,
} from './node.ts';
import { isFailure, resultsOf, resultTypesOf } from './results.ts';
import { changedAs, changedLiteral, changedValue, firstTypeIn } from './values.ts';

/** Each sort of mutant, by how soon it is tried: first those that a real test surely notices and an empty one does not. */
export const RANKS = {
  result: 0,
  condition: 14,
  effect: 18,
  term: 20,
  stored: 22,
  arithmetic: 26,
  comparison: 28,
  skippedBranch: 28,
  guard: 30,
  literal: 36,
  argument: 40,
  initialisation: 42,
  protection: 44,
  boundary: 60,
  /** Printing, cleaning up and passing on an error: worth a try beside others, but no ground to send work back. */
  incidental: 70,
} as const;

export interface Candidate {
  readonly operator: keyof typeof RANKS;
  /** What is replaced. */
  readonly node: Node;
  readonly replacement: string;
  readonly description: string;
  /** Added to its rank, for one that may change nothing or is off the main path. */
  readonly penalty?: number;
}

type Operator = (node: Node) => Candidate[];

/** The penalty for a value whose type is not shown, and which may be one that stays the same. */
const DOUBT = 16;

const quoted = (text: string): string => `\`${oneLine(text, 48)}\``;
const became = (node: Node, replacement: string): string => `${quoted(node.text)} became ${quoted(replacement)}`;

const SPELLING = { and: '&&', or: '||', yes: 'true', no: 'false', not: '!' };
const spellingOf = ({ language }: Node): typeof SPELLING =>
  language === 'Python' ? { and: 'and', or: 'or', yes: 'True', no: 'False', not: 'not ' } : SPELLING;

/** The test stays, for its side effects and so that no variable or import falls out of use. */
function forced(node: Node, value: boolean): string {
  const { and, or, yes, no } = spellingOf(node);
  return value ? `(${node.text}) ${or} ${yes}` : `(${node.text}) ${and} ${no}`;
}

const NOT_A_VALUE =
  /^(spread_element|\w+_splat|variadic_argument|keyword_argument|assignment|yield|let_\w+|literal_value|array_initializer|\w+_type|iota)$/;

export function valueMutants(
  operator: Candidate['operator'],
  what: string,
  wrapped: Node,
  declared?: string,
  penalty = 0,
): Candidate[] {
  const node = bare(wrapped);
  if (NOT_A_VALUE.test(node.type) || node.is('null')) return [];
  const type = declared ?? typeOf(node);
  const kind = kindOfType(type ?? '') === 'unknown' ? kindOf(node) : kindOfType(type ?? '');
  const replacement = kind === 'opaque' ? undefined : changedValue(node, type);
  if (replacement === undefined || replacement === node.text) return [];
  const isDoubtful = isDynamic(node.language) && kind === 'unknown';
  const description = changedLiteral(node) === undefined ? `${what} was changed` : became(node, replacement);
  return [{ operator, node, replacement, description, penalty: penalty + (isDoubtful ? DOUBT : 0) }];
}

function goResult(node: Node, types: ReadonlyArray<string | undefined>, penalty: number): Candidate[] {
  const what = 'the returned value';
  if (node.type === 'expression_list')
    return node.parts.flatMap((it, at) => valueMutants('result', what, it, types[at], penalty + 4 * at));
  const [first = ''] = types;
  if (types.length === 1 && first === 'error' && node.is('call')) {
    const replacement = `func() error { if false { return ${node.text} }; return nil }()`;
    return [{ operator: 'effect', node, replacement, description: `${quoted(node.text)} was left out` }];
  }
  if (types.length === 1) return valueMutants('result', what, node, types[0], penalty);
  const [names, changed] = [types.map((_, at) => `r${at}`), changedAs('r0', first, node)];
  const signature = `(${types.map((type, at) => `${names[at]} ${type}`).join(', ')}) (${types.join(', ')})`;
  const replacement = `func${signature} { return ${[changed, ...names.slice(1)].join(', ')} }(${node.text})`;
  return changed ? [{ operator: 'result', node, replacement, description: `${what} was changed`, penalty }] : [];
}

function rustResult(node: Node, type: string | undefined, penalty: number): Candidate[] {
  const [inner] = /^(Ok|Some)$/.test(calleeOf(node)) ? argumentsOf(node) : [];
  if (inner) return rustResult(inner, type?.includes('<') ? firstTypeIn(type) : undefined, penalty);
  if (node.type === 'tuple_expression') {
    const types = /^\(([^<(]*)\)$/.exec(type ?? '')?.[1]?.split(/, ?/) ?? [];
    return node.parts.flatMap((part, at) => rustResult(part, types[at], penalty + 4 * at));
  }
  return node.text === 'None' ? [] : valueMutants('result', 'the returned value', node, type, penalty);
}

/** The mutants of one value that a function gives. */
export function resultMutants(fn: Node, node: Node, penalty = 0): Candidate[] {
  if (isFailure(node)) return [];
  const types = resultTypesOf(fn);
  if (fn.language === 'Go') return goResult(node, types, penalty);
  if (fn.language === 'Rust') return rustResult(node, types[0], penalty);
  const isYielded = node.parent?.is('yield') && isDynamic(fn.language);
  return valueMutants(
    'result',
    `the ${isYielded ? 'yielded' : 'returned'} value`,
    node,
    isYielded ? undefined : types[0],
    penalty,
  );
}

const results: Operator = (fn) => {
  if (!isCallable(fn)) return [];
  const all = resultsOf(fn);
  const isCallback = nameOf(fn) === undefined;
  const last = all.findLast((it) => !isOnErrorPath(it));
  return all.flatMap((node) => resultMutants(fn, node, (node === last ? 0 : 8) + (isCallback ? 16 : 0)));
};

const isPattern = (condition: Node): boolean => /^let_(condition|chain)$/.test(condition.type);

export const conditions: Operator = (node) => {
  const choice = choiceOf(node);
  if (!choice || isPattern(choice.condition) || isFragile(node) || movesLoop(node)) return [];
  const { condition, yes, no } = choice;
  const force = (operator: Candidate['operator'], value: boolean): Candidate[] => [
    {
      operator,
      node: condition,
      replacement: forced(condition, value),
      description: `${quoted(condition.text)} was made always ${value}`,
    },
  ];
  if (/^\w*[eE]rr\w* != nil$/.test(condition.text)) return force('incidental', false);
  if (branchFails(yes)) return force('guard', false);
  if (branchFails(no)) return force('guard', true);
  if (isProtective(choice)) {
    if (!assertsPresence(choice))
      return [...force('protection', false), ...(no && !givesNull(yes) ? force('skippedBranch', true) : [])];
    return givesNull(no) ? force('protection', true) : [...force('skippedBranch', false), ...force('protection', true)];
  }
  if (givesNull(yes) || givesNull(no)) return force('skippedBranch', !givesNull(yes));
  const replacement = `${spellingOf(node).not}(${condition.text})`;
  return [
    { operator: 'condition', node: condition, replacement, description: `${quoted(condition.text)} was negated` },
  ];
};

/** Takes one test out of a condition that has several. */
const terms: Operator = (node) => {
  const condition = choiceOf(node)?.condition;
  if (!condition || !isLogical(condition) || isFragile(node) || movesLoop(node)) return [];
  return termsOf(condition).map((term) => {
    const isAnd = /^(&&|and)$/.test(operatorOf(term.above(isLogical) ?? term));
    return {
      operator: 'term',
      node: term,
      replacement: `(${forced(term, isAnd)})`,
      description: `the test ${quoted(term.text)} was left out`,
    };
  });
};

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

/** Without these, other code waits for ever or finds nothing set up. */
const NEEDED_CALL =
  /^(super|resolve|done|next|close|cb|callback)\b|\.(R?[lL]ock|R?[uU]nlock|acquire|Done|Wait|notify\w*|countDown|end)$|^wg\./;

function effectOf(action: Node): Candidate['operator'] | undefined {
  if (action.is('call')) {
    const callee = calleeOf(action);
    return NEEDED_CALL.test(callee) ? undefined : INCIDENTAL_CALL.test(callee) ? 'incidental' : 'effect';
  }
  if (action.type === 'delete_statement' || action.children[0]?.type === 'delete') return 'effect';
  const [target] = sidesOf(action);
  if (!action.is('assign', 'update') || !target || target.text === '_' || isSteering(target)) return undefined;
  if (action.is('update') || /^[^=]+=$/.test(operatorOf(action))) return 'effect';
  const fn = action.above(isCallable);
  if (!target.is('name')) {
    if (!fn || !isConstructor(fn))
      return target.is('member', 'index') || action.language !== 'Python' ? 'effect' : undefined;
    return action.language === 'Java' ? undefined : 'initialisation';
  }
  // A variable needs an earlier value to keep.
  const declaration = declarationOf(target.text, action);
  const isParameter = fn
    ?.get('parameters')
    ?.all()
    .some((it) => it.text === target.text);
  const isSet =
    declaration &&
    declaration !== action &&
    sidesOf(declaration)[1] &&
    declaration.above((it) => it.is('block'))?.holds(action);
  return isSet ||
    isParameter ||
    action.language === 'Go' ||
    (action.language === 'Java' && declaration?.parent?.type === 'field_declaration')
    ? 'effect'
    : undefined;
}

const effects: Operator = (node) => {
  const isStatement = node.is('statement') || (node.language === 'Go' && node.is('assign', 'update'));
  if (
    !isStatement ||
    !node.parent?.is('block', 'case', 'if', 'else', 'each', 'loop') ||
    node.parent.type === 'switch_rule'
  )
    return [];
  if (node.field === 'initializer' || node.field === 'condition' || !node.above(isCallable)) return [];
  const operator = effectOf(actionOf(node));
  if (!operator || fails(node) || movesLoop(node)) return [];
  return [
    {
      operator,
      node,
      replacement: WITHOUT[node.language](node.text),
      description: `${quoted(node.text)} was left out`,
    },
  ];
};

const storedValues: Operator = (node) => {
  if (!node.is('declare', 'assign', 'pair')) return [];
  const [target, value] = sidesOf(node);
  if (!target || !value || isFragile(value) || /pattern|expression_list/.test(target.type) || target.text === '_')
    return [];
  if ((!node.is('pair') && movesLoop(node)) || /^(const|static)_/.test(node.type)) return [];
  // What is gathered into an empty list or record is tried where it is added.
  if (value.is('list', 'record') && !value.parts.length) return [];
  const field = node.is('pair') && !isDynamic(node.language) ? memberNamed(target.text, node) : undefined;
  const declared = node.is('pair')
    ? declaredType(field?.type === 'field_declaration' ? field : undefined)
    : (declaredType(node) ?? typeOf(target));
  return valueMutants('stored', `the value of ${quoted(target.text)}`, value, declared);
};

const argumentValues: Operator = (node) => {
  if (!node.is('call', 'new') || node.type === 'macro_invocation' || movesLoop(node)) return [];
  const isBuilt = kindOf(node) === 'opaque';
  // A result that is plain data is changed as a whole, which cannot throw.
  if (!isBuilt && kindOf(node) !== 'unknown') return [];
  const operator = INCIDENTAL_CALL.test(calleeOf(node)) ? 'incidental' : 'argument';
  return argumentsOf(node).flatMap((value) =>
    isFragile(value) || changedLiteral(value) !== undefined
      ? []
      : valueMutants(operator, `the argument ${quoted(value.text)}`, value, undefined, isBuilt ? -16 : 0),
  );
};

type Swaps = Readonly<Record<string, string>>;

const SWAPS: Readonly<Record<'arithmetic' | 'comparison' | 'boundary', Swaps>> = {
  arithmetic: { '+': '-', '-': '+', '*': '+', '/': '*', '//': '*', '**': '*', '<<': '>>', '>>': '<<' },
  comparison: {
    '==': '!=',
    '!=': '==',
    '===': '!==',
    '!==': '===',
    '<': '>=',
    '<=': '>',
    '>': '<=',
    '>=': '<',
    in: 'not in',
    'not in': 'in',
  },
  boundary: { '<': '<=', '<=': '<', '>': '>=', '>=': '>' },
};

/** `+` also joins text, and Python gives most operators to lists, paths and dates. */
function isArithmetic(node: Node): boolean {
  const kinds = node.parts.map((part) => kindOf(part));
  if (kinds.some((kind) => kind !== 'number' && kind !== 'unknown')) return false;
  const operator = operatorOf(node);
  if (node.language === 'Python') return operator === '*' || operator === '//' || kinds.includes('number');
  return (
    operator !== '+' ||
    (isScript(node.language) || node.language === 'Java' ? !kinds.includes('unknown') : kinds.includes('number'))
  );
}

const swaps: Operator = (node) => {
  const sign = node.is('binary') && node.parts.length === 2 ? node.get('operator', 'operators') : undefined;
  if (!sign) return [];
  const choice = ancestorsOf(node)
    .map(choiceOf)
    .find((it) => it?.condition.holds(node));
  const applies = {
    arithmetic: () => isArithmetic(node) && !isFragile(node),
    comparison: () =>
      choice?.condition !== node &&
      !isFragile(node) &&
      !node.parts.some((it) => it.is('null')) &&
      !/\btypeof\b/.test(node.text) &&
      (sign.type !== 'in' || node.language === 'Python'),
    boundary: () => !isFragile(choice && branchFails(choice.yes) ? (choice.yes.parent ?? node) : node),
  };
  return (['arithmetic', 'comparison', 'boundary'] as const).flatMap((operator) => {
    // An unsigned number panics in Rust when it goes below zero.
    const swapped =
      node.language === 'Rust' && sign.type === '+' && operator === 'arithmetic' ? '*' : SWAPS[operator][sign.type];
    if (!swapped || !applies[operator]()) return [];
    const { text } = node.source;
    const replacement = `${text.slice(node.start, sign.start).replace(/(?<=\S)$/, ' ')}${swapped}${text.slice(sign.end, node.end).replace(/^(?=\S)/, ' ')}`;
    return [{ operator, node, replacement, description: became(node, replacement) }];
  });
};

const literals: Operator = (node) => {
  if (node.parent?.is('string')) return [];
  const replacement = node.type === 'regex' ? `/(?!)${node.text.slice(1)}` : changedLiteral(node);
  if (replacement === undefined || replacement === node.text || isFragile(node) || movesLoop(node)) return [];
  if (node.parent?.is('binary') && /\btypeof\b/.test(node.parent.text)) return [];
  const call = ancestorsOf(node).find((it) => it.is('call'));
  const isIncidental =
    call && (INCIDENTAL_CALL.test(calleeOf(call)) || /^(expect|context)$/.test(lastWord(calleeOf(call))));
  return [
    { operator: isIncidental ? 'incidental' : 'literal', node, replacement, description: became(node, replacement) },
  ];
};

export const OPERATORS: ReadonlyArray<Operator> = [
  results,
  conditions,
  terms,
  effects,
  storedValues,
  argumentValues,
  swaps,
  literals,
];
