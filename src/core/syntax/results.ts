import { type Candidate, leftOut, type Operator, valueMutants } from './candidate.ts';
import { fails, isOnErrorPath, isSearch } from './control.ts';
import { withoutGoCall } from './effects.ts';
import { nameOf } from './functions.ts';
import { resultOf, typeText } from './kinds.ts';
import { isDynamic, isScript } from './languages.ts';
import { argumentsOf, bare, cached, calleeOf, choiceOf, isCallable, type Node, statementsOf } from './node.ts';
import { changedAs, firstTypeIn } from './values.ts';

/** The statements or the value of one case of a switch. */
export function bodyOfCase(node: Node): Node[] {
  const body = node.language === 'Rust' ? node.get('value') : node.get('consequence');
  if (body) return statementsOf(body);
  return node.parts
    .filter((it) => it.field !== 'value' && it.field !== 'type' && it.type !== 'switch_label')
    .flatMap(statementsOf);
}

const casesOf = (node: Node): Node[] => (node.get('body') ?? node).parts.filter((it) => it.is('case'));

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
function resultTypesOf(fn: Node): Array<string | undefined> {
  const result = resultOf(fn);
  if (result?.type !== 'parameter_list') return [typeText(result)];
  return result.parts.flatMap((it) => {
    const count = it.children.filter(({ field }) => field === 'name').length || 1;
    return Array.from({ length: count }, () => typeText(it.get('type')));
  });
}

function isFailure(result: Node): boolean {
  const holder = result.above((it) => it.is('return', 'block'));
  return fails(holder?.is('return') ? holder : result);
}

function goResult(node: Node, types: ReadonlyArray<string | undefined>, penalty: number): Candidate[] {
  const what = 'the returned value';
  if (node.type === 'expression_list')
    return node.parts.flatMap((it, at) => valueMutants('result', what, it, types[at], penalty + 4 * at));
  const [first = ''] = types;
  if (types.length === 1 && first === 'error' && node.is('call')) return [withoutGoCall(node)];
  if (types.length === 1) return valueMutants('result', what, node, types[0], penalty);
  const [names, changed] = [types.map((_, at) => `r${at}`), changedAs('r0', first, node)];
  const signature = `(${types.map((type, at) => `${names[at]} ${type}`).join(', ')}) (${types.join(', ')})`;
  const replacement = `func${signature} { return ${[changed, ...names.slice(1)].join(', ')} }(${node.text})`;
  return changed ? [{ operator: 'result', node, replacement, description: `${what} was changed`, penalty }] : [];
}

function rustResult(node: Node, type: string | undefined, penalty: number): Candidate[] {
  const [inner] = /^(Ok|Some)$/.test(calleeOf(node)) ? argumentsOf(node) : [];
  if (inner) return rustResult(inner, type?.includes('<') ? firstTypeIn(type) : undefined, penalty);
  if (node.is('call') && /^(\w+::)*Result<\(\)[,>]|fmt::Result$/.test(type ?? '')) {
    return [leftOut('effect', node, `if false { ${node.text} } else { Ok(()) }`)];
  }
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

const DROPS_RESULTS =
  /(^|\.)(set(Timeout|Interval|Immediate)|nextTick|queueMicrotask|requestAnimationFrame|forEach|on|once|add(Event)?Listener|subscribe|Promise)$/;
const ACTS = /\.(push|unshift|clear|set|add|delete|remove|reset|emit|dispatch|save|write|send)$/;

/** An arrow function without braces returns what it does, whether or not anyone looks at that. */
function actionMutants(fn: Node): { readonly mutants: Candidate[]; readonly isResultDropped: boolean } {
  const body = isScript(fn.language) ? fn.get('body') : undefined;
  if (!body || !bare(body).is('call', 'assign', 'update')) return { mutants: [], isResultDropped: false };
  const taker = fn.parent?.is('arguments') ? fn.parent.parent : undefined;
  const isResultDropped = typeText(resultOf(fn)) === 'void' || (!!taker && DROPS_RESULTS.test(calleeOf(taker)));
  const acts = isResultDropped || !bare(body).is('call') || ACTS.test(calleeOf(bare(body)));
  // A promise whose executor does nothing never settles.
  const isNeeded = /\b(resolve|done|next|cb|callback)\b/.test(body.text) || (!!taker && calleeOf(taker) === 'Promise');
  return { mutants: acts && !isNeeded ? [leftOut('effect', body, `{ if (!1) ${body.text} }`)] : [], isResultDropped };
}

export const results: Operator = (fn) => {
  if (!isCallable(fn)) return [];
  const action = actionMutants(fn);
  if (action.isResultDropped) return action.mutants;
  const all = resultsOf(fn);
  const last = all.findLast((it) => !isOnErrorPath(it));
  const mutants = [...all.flatMap((node) => resultMutants(fn, node, node === last ? 0 : 8)), ...action.mutants];
  // A function that is returned gives the result of the one around it.
  if (nameOf(fn) !== undefined || !fn.parent?.is('arguments')) return mutants;
  if (isSearch(fn)) return [];
  return mutants.map((it) =>
    it.operator === 'result'
      ? {
          ...it,
          operator: 'callback',
          description: it.description.replace('the returned value', "a callback's result"),
        }
      : it,
  );
};
