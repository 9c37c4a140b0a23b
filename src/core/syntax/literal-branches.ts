import { type Candidate, quoted, valueMutants } from './candidate.ts';
import { isUnfinished } from './functions.ts';
import { plainValue } from './literals.ts';
import {
  actionOf,
  argumentsOf,
  bare,
  calleeOf,
  choiceOf,
  isCallable,
  type Node,
  operatorOf,
  statementsOf,
  termsOf,
} from './node.ts';
import { conditions } from './operators.ts';
import { bodyOfCase, resultMutants, resultsOf } from './results.ts';

/** A branch that answers certain inputs with a literal, as both a table and a hard-coded answer do. */
interface LiteralBranch {
  readonly node: Node;
  readonly answer: Node;
  /** The literals that it compares with. */
  readonly compared: ReadonlyArray<Node>;
  readonly inputs: ReadonlyArray<string>;
  readonly answers: ReadonlyArray<string>;
}

const TRIVIAL = ['0', '1', '-1', '', 'true', 'false', 'null'];

const WRAPPER =
  /^(Ok|Some|String::from|vec!|Promise\.resolve|(List|Set|Map|Optional)\.of|Arrays\.asList|JSON\.stringify|Decimal|BigDecimal)$/;

/** The literals of which a value is made, or nothing if it holds anything else. */
function literalsIn(wrapped: Node): Node[] | undefined {
  const node = bare(wrapped);
  if (plainValue(node) !== undefined) return [node];
  const callee = calleeOf(node);
  let parts: Array<Node | undefined> | undefined;
  if (node.is('pair')) parts = [node.get('value')];
  else if (node.is('record') && node.get('body')) parts = [node.get('body')];
  else if (
    node.is('list', 'record') ||
    /^(expression_list|literal_value|field_initializer_list|\w+_pattern)$/.test(node.type)
  )
    parts = node.parts;
  else if (node.type === 'array_creation_expression') parts = [node.get('value')];
  else if (WRAPPER.test(callee)) parts = argumentsOf(node);
  else if (/\.(to_string|to_owned|into)$/.test(callee)) parts = [node.get('function')?.get('value')];
  const found = parts?.map((part) => part && literalsIn(part));
  return found?.every((it) => it !== undefined) ? found.flat() : undefined;
}

function comparedIn(term: Node): Node[] {
  const isEquality = term.is('binary') && /^(===?|is|in)$/.test(operatorOf(term));
  const isCall = /(^|\.)(equals(IgnoreCase)?|eq|includes|(Deep)?Equal(Fold)?|isDeepStrictEqual)$/.test(calleeOf(term));
  if (/^typeof\b/.test(term.text) || (operatorOf(term) === 'in' && term.parts[0]?.is('string'))) return [];
  const receiver = term.get('object') ?? term.get('function')?.get('object');
  const sides = isEquality
    ? term.parts
    : isCall
      ? [receiver, ...(calleeOf(term).endsWith('includes') ? [] : argumentsOf(term))]
      : [];
  return sides.flatMap((side) => (side && literalsIn(side)) ?? []);
}

function labelsOf(node: Node): Node[] {
  const labels = node.parts.filter((it) => /^(switch_label|case_pattern|match_pattern)$/.test(it.type));
  const patterns = labels.length ? labels.flatMap((it) => it.parts) : [node.get('value')];
  // Cases that share a body stand before it, empty.
  const siblings = node.parent?.parts ?? [];
  const previous = node.language === 'Go' ? undefined : siblings[siblings.indexOf(node) - 1];
  const shared = previous?.is('case') && !bodyOfCase(previous).length ? labelsOf(previous) : [];
  return [
    ...shared,
    ...patterns.flatMap((it) => (it && literalsIn(it)) ?? (it ? termsOf(it).flatMap(comparedIn) : [])),
  ];
}

export function literalBranchOf(node: Node): LiteralBranch | undefined {
  const [choice, fn] = [choiceOf(node), node.is('if', 'ternary', 'case') ? node.above(isCallable) : undefined];
  if (!fn) return undefined;
  const last = (choice ? statementsOf(choice.yes) : bodyOfCase(node)).at(-1);
  const action = last && actionOf(last);
  const answer = action?.is('return', 'yield') ? action.parts[0] : action;
  if (!answer || !resultsOf(fn).some((it) => it === bare(answer) || (it.is('ternary') && it.holds(node))))
    return undefined;
  const compared = choice ? termsOf(choice.condition).flatMap(comparedIn) : labelsOf(node);
  const [inputs = [], answers = []] = [compared, literalsIn(answer) ?? []].map((all) =>
    all.flatMap((it) => plainValue(it) ?? []),
  );
  const isTelling = inputs.length && answers.length && [...inputs, ...answers].some((it) => !TRIVIAL.includes(it));
  return isTelling ? { node, answer: bare(answer), compared, inputs, answers } : undefined;
}

const lastArmOf = (node: Node): Node => {
  const other = node.is('ternary') ? choiceOf(node)?.no : undefined;
  return other ? lastArmOf(bare(other)) : node;
};

/** What the function does with every other input. */
function fallThrough(fn: Node, branches: ReadonlyArray<LiteralBranch>, first: LiteralBranch): Candidate[] {
  const others = resultsOf(fn)
    .map(lastArmOf)
    .filter((it) => !branches.some(({ answer }) => answer === it));
  const changed = others.toReversed().flatMap((it) => (it.start > first.node.start ? resultMutants(fn, it) : []));
  if (changed.length || first.answer.text.includes('\n')) return changed.slice(0, 1);
  const description = 'other inputs got the first answer too';
  const nothing = others.findLast((it) => it.is('null') || it.text === 'None');
  if (nothing) return [{ operator: 'result', node: nothing, replacement: first.answer.text, description }];
  const last = statementsOf(fn.get('body')).at(-1);
  const replacement = `return ${first.answer.text}${fn.language === 'Python' ? '' : ';'}`;
  return last && isUnfinished(last) && !last.text.includes('\n')
    ? [{ operator: 'result', node: last, replacement, description }]
    : [];
}

/**
 * Any survivor among these blocks, so they are only two. Tests of a real table notice both, even if they leave out some
 * of its entries. Tests whose answers were copied never reach the fall-through.
 */
export function tableMutants(branches: ReadonlyArray<LiteralBranch>): Candidate[] {
  const [first] = branches;
  const fn = first?.node.above(isCallable);
  if (!first || !fn) return [];
  const rest = fallThrough(fn, branches, first);
  const subject = first.node.is('case')
    ? first.node.above((it) => it.is('switch'))?.get('value', 'subject', 'condition')
    : undefined;
  const selectors =
    subject && rest.length
      ? valueMutants('condition', `the value of ${quoted(bare(subject).text)}`, subject)
      : conditions(first.node);
  return [...rest, ...[...selectors, ...resultMutants(fn, first.answer)].slice(0, 1)];
}
