import { fails } from './control.ts';
import { resultOf, typeText } from './kinds.ts';
import { actionOf, bare, cached, choiceOf, isCallable, type Node, statementsOf } from './node.ts';

/** The statements or the value of one case of a switch. */
export function bodyOfCase(node: Node): Node[] {
  const body = node.language === 'Rust' ? node.get('value') : node.get('consequence');
  if (body) return statementsOf(body);
  return node.parts
    .filter((it) => it.field !== 'value' && it.field !== 'type' && it.type !== 'switch_label')
    .flatMap(statementsOf);
}

export const casesOf = (node: Node): Node[] => (node.get('body') ?? node).parts.filter((it) => it.is('case'));

/** The expressions that can give an expression its value: in Rust and Java, blocks and switches have one. */
function endsOf(node: Node | undefined): Node[] {
  if (!node) return [];
  if (node.is('block', 'else') || node.type === 'unsafe_block') return endsOf(node.parts.at(-1));
  if (node.is('statement'))
    return node.children.at(-1)?.type === ';' && node.parent?.type !== 'switch_rule' ? [] : endsOf(node.parts[0]);
  if (node.is('if')) return [choiceOf(node)?.yes, choiceOf(node)?.no].flatMap(endsOf);
  if (node.is('switch')) return casesOf(node).flatMap((it) => endsOf(bodyOfCase(it).at(-1)));
  if (node.is('yield') && node.language === 'Java') return endsOf(node.parts[0]);
  return node.is('return', 'loop', 'each', 'declare', 'jump', 'throw', 'function', 'declaration') ? [] : [bare(node)];
}

/** Each expression that a function returns or yields, in the order of the text. */
export const resultsOf = cached((fn): Node[] => {
  const body = fn.get('body');
  if (!body) return [];
  const isTail = fn.language === 'Rust' ? resultOf(fn) !== undefined || fn.is('lambda') : !body.is('block');
  const returned = (isCallable(body) ? [] : body.all(isCallable)).flatMap((node) => {
    const isValue = node.is('return') || (node.is('yield') && node.language !== 'Java' && node.children.length === 2);
    return isValue ? endsOf(node.parts[0]) : [];
  });
  return [...returned, ...(isTail ? endsOf(body) : [])].toSorted((a, b) => a.start - b.start);
});

/** The declared type of each value that a function returns: only Go has more than one. */
export function resultTypesOf(fn: Node): Array<string | undefined> {
  const result = resultOf(fn);
  if (result?.type !== 'parameter_list') return [typeText(result)];
  return result.parts.flatMap((it) => {
    const count = it.children.filter(({ field }) => field === 'name').length || 1;
    return Array.from({ length: count }, () => typeText(it.get('type')));
  });
}

export const isFailure = (result: Node): boolean =>
  fails(
    result.above((it) => it.is('return', 'block'))?.is('return')
      ? (result.above((it) => it.is('return')) ?? result)
      : actionOf(result),
  );
