import { became, type Candidate, type Operator, quoted, valueMutants } from './candidate.ts';
import {
  ancestorsOf,
  asksForGoError,
  assertsPresence,
  branchFails,
  fails,
  fillsGap,
  givesNull,
  isFragile,
  isProtective,
  movesLoop,
} from './control.ts';
import { effects, isIncidental } from './effects.ts';
import { declaredType, kindOf, memberNamed, typeOf } from './kinds.ts';
import { isDynamic, isScript } from './languages.ts';
import { prefixOf } from './literals.ts';
import {
  actionOf,
  argumentsOf,
  calleeOf,
  choiceOf,
  isCallable,
  isLogical,
  lastWord,
  type Node,
  operatorOf,
  sidesOf,
  statementsOf,
  termsOf,
} from './node.ts';
import { results } from './results.ts';
import { changedLiteral } from './values.ts';

const SPELLING = { and: '&&', or: '||', yes: 'true', no: 'false', not: '!' };
const spellingOf = ({ language }: Node): typeof SPELLING =>
  language === 'Python' ? { and: 'and', or: 'or', yes: 'True', no: 'False', not: 'not ' } : SPELLING;

/** The test stays, for its side effects and so that no variable or import falls out of use. */
function forced(node: Node, value: boolean): string {
  const { and, or, yes, no } = spellingOf(node);
  return value ? `(${node.text}) ${or} ${yes}` : `(${node.text}) ${and} ${no}`;
}

/** A bracket at the start of a statement could join it to the line before. */
const canBranchOtherwise = (node: Node, condition: Node): boolean =>
  !/^let_(condition|chain)$/.test(condition.type) &&
  node.above((it) => it.is('statement'))?.start !== condition.start &&
  !isFragile(node) &&
  !movesLoop(node);

export const conditions: Operator = (node) => {
  const choice = choiceOf(node);
  if (!choice || !canBranchOtherwise(node, choice.condition)) return [];
  const { condition, yes, no } = choice;
  const force = (operator: Candidate['operator'], value: boolean): Candidate[] => [
    {
      operator,
      node: condition,
      replacement: forced(condition, value),
      description: `${quoted(condition.text)} was made always ${value}`,
    },
  ];
  if (asksForGoError(condition)) return force('incidental', false);
  if (branchFails(yes)) return force('guard', false);
  if (branchFails(no)) return force('guard', true);
  if (isProtective(condition)) {
    if (!assertsPresence(condition))
      return [...force('protection', false), ...(no && !givesNull(yes) ? force('skippedBranch', true) : [])];
    if (statementsOf(yes).some((it) => fillsGap(actionOf(it)))) return force('protection', false);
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
  if (!condition || !isLogical(condition) || !canBranchOtherwise(node, condition)) return [];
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
  const operator = isIncidental(node) ? 'incidental' : 'argument';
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

/** A sum of unknown type may join text, which `-` would turn into a number. Its first part is of the same type. */
const sums: Operator = (node) => {
  const [first] = node.is('binary') && node.parts.length === 2 && operatorOf(node) === '+' ? node.parts : [];
  if (!first || !isDynamic(node.language) || kindOf(node) !== 'unknown' || isArithmetic(node)) return [];
  const fitsItsLine = !node.text.includes('\n') && !isFragile(node) && !movesLoop(node);
  return fitsItsLine
    ? [{ operator: 'literal', node, replacement: first.text, description: became(node, first.text) }]
    : [];
};

/** A piece of a longer string, the `0` of Rust's `self.0`, or a pattern whose match is taken apart next. */
function isFixed(node: Node): boolean {
  if (node.is('number')) return /\w\.$/.test(node.source.text.slice(node.start - 2, node.start));
  return node.type === 'regex' ? node.parent?.text.endsWith('.exec') === true : node.parent?.is('string') === true;
}

const literals: Operator = (node) => {
  if (isFixed(node)) return [];
  const replacement = node.type === 'regex' ? `/(?!)${node.text.slice(1)}` : changedLiteral(node);
  if (replacement === undefined || replacement === node.text || isFragile(node) || movesLoop(node)) return [];
  if (node.parent?.is('binary') && /\btypeof\b/.test(node.parent.text)) return [];
  // Nobody reads the values that Go returns beside an error.
  if (node.language === 'Go' && node.parent?.parent?.is('return') && fails(node.parent.parent)) return [];
  const call = ancestorsOf(node).find((it) => it.is('call'));
  const isAside = call && (isIncidental(call) || /^(expect|context)$/.test(lastWord(calleeOf(call))));
  return [{ operator: isAside ? 'incidental' : 'literal', node, replacement, description: became(node, replacement) }];
};

/** A constant pattern has no other fault that is sure to compile. */
const patterns: Operator = (node) => {
  const isPattern = /^(re\.compile|regexp\.MustCompile|Pattern\.compile|RegExp|Regex::new)$/.test(calleeOf(node));
  const [source] = isPattern && !node.above(isCallable) ? argumentsOf(node) : [];
  if (!source?.is('string')) return [];
  const replacement = `${prefixOf(source).includes('b') ? 'b' : ''}"x^"`;
  return [{ operator: 'literal', node: source, replacement, description: `${quoted(source.text)} matched nothing` }];
};

export const OPERATORS: ReadonlyArray<Operator> = [
  results,
  conditions,
  terms,
  effects,
  storedValues,
  argumentValues,
  swaps,
  sums,
  literals,
  patterns,
];
