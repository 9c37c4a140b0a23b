import { isDynamic, isScript } from './languages.ts';
import { prefixOf } from './literals.ts';
import {
  bare,
  cached,
  calleeOf,
  choiceOf,
  isCallable,
  isLogical,
  isNegation,
  lastWord,
  type Node,
  operatorOf,
  rootOf,
  sidesOf,
} from './node.ts';

/** What the syntax shows of a value. An `opaque` one, such as a function or an instance, has no changed twin. */
export type Kind = 'number' | 'string' | 'boolean' | 'data' | 'opaque' | 'unknown';

const KIND_OF_TYPE: ReadonlyArray<readonly [RegExp, Kind]> = [
  [
    /^(number|bigint|u?int\d*|float\d*|[iuf](\d+|size)|long|double|byte|rune|Integer|Long|Double|Decimal|time\.Duration)$/,
    'number',
  ],
  [/^(string|String|str|&('\w+ )?str)$/, 'string'],
  [/^(bool|[bB]oolean)$/, 'boolean'],
  [
    /\[\]$|^(\w+\.)?(\[|\{|map\[|(Readonly)?Array<|Record<|Vec<|([lL]ist|[dD]ict|[tT]uple|[sS]et|Map|Sequence|Mapping|bytes)\b)/,
    'data',
  ],
  [/=>|^(\w+\.)?(void|None|never|this|Self|Callable|Iterator|Generator|Function|Effect|Element|ReactNode)\b/, 'opaque'],
];

export const kindOfType = (type: string): Kind =>
  KIND_OF_TYPE.find(([pattern]) => pattern.test(type.replace(/^Promise<(.*)>$/, '$1')))?.[1] ?? 'unknown';

/** Well-known functions and methods, by what they give. */
const KIND_OF_CALL: ReadonlyArray<readonly [RegExp, Kind]> = [
  [
    /^(Math\.\w+|math\.\w+|Number|parseInt|parseFloat|len|int|float|int64|float64|sum|abs|round)$|\.(indexOf|len|length|size)$/,
    'number',
  ],
  [
    /^(str|string|String|repr|format!|fmt\.Sprint\w*|JSON\.stringify|json\.dumps|strings\.(To|Trim|Join|Rep)\w*)$/,
    'string',
  ],
  [
    /\.(join|lower|upper|[lr]?strip|title|capitalize|format|replace(All)?|trim\w*|to(Lower|Upper)Case|toString|to_string|toFixed|pad(Start|End)|substring|repeat)$/,
    'string',
  ],
  [
    /^(bool|Boolean|any|all|isinstance)$|(^|\.)((is|has|Is|Has)[A-Z_]\w*|includes|[cC]ontains|equals|some|every|test|(starts|ends)_?[wW]ith)$/,
    'boolean',
  ],
  [
    /^(list|dict|set|tuple|sorted|Array\.from|Object\.(keys|values|entries|fromEntries))$|\.(split|splitlines|filter|flatMap|concat|slice|sort|toSorted)$/,
    'data',
  ],
  [
    /^(iter|open|map|filter|zip|enumerate|reversed|super|Symbol|partial|functools\.\w+|re\.\w+|setTimeout|setInterval)$|\.(bind|forEach|on|once|pipe)$/,
    'opaque',
  ],
];

export const typeText = (node: Node | undefined): string | undefined =>
  node?.text.replace(/^:\s*/, '').replace(/\s+/g, ' ');

/** The declared result of a function. */
export const resultOf = (fn: Node): Node | undefined => fn.get('return_type', 'result', 'type');

/** Where each name in a scope is first declared or assigned. */
const declarationsIn = cached((scope) => {
  const found = new Map<string, Node>();
  for (const node of scope.all((it) => !scope.parent && it.field === 'body' && !!it.parent && isCallable(it.parent))) {
    const isVariable =
      node.is('declare', 'assign') ||
      (node.type.includes('parameter') && !node.type.includes('_list') && !!scope.parent);
    if (!isVariable && !node.is('function') && !/^(field_declaration|type_spec)$/.test(node.type)) continue;
    const named = node.children.filter(({ field }) => field === 'name');
    for (const name of named.length ? named : [sidesOf(node)[0]]) {
      if (name && !name.children.length && !found.has(name.text) && !node.type.endsWith('parameters'))
        found.set(name.text, node);
    }
  }
  return found;
});

/** The declaration of a name as seen from a node, going by spelling alone. */
export function declarationOf(name: string, from: Node): Node | undefined {
  for (let scope = from.above(isCallable); scope; scope = scope.above(isCallable)) {
    const found = declarationsIn(scope).get(name);
    if (found && found.start < from.start && !found.holds(from)) return found;
  }
  return memberNamed(name, from);
}

export const memberNamed = (name: string, from: Node): Node | undefined => declarationsIn(rootOf(from)).get(name);

function declarationBehind(node: Node): Node | undefined {
  if (node.is('name')) return declarationOf(node.text, node);
  const name = node.is('call') ? calleeOf(node) : node.is('member') ? node.text : '';
  const isOwn = /^((this|self)\.)?\w+$/.test(name) || (node.is('member') && !isDynamic(node.language));
  const found = isOwn ? memberNamed(lastWord(name), node) : undefined;
  return found?.is('function') === node.is('call') ? found : undefined;
}

export function declaredType(declaration: Node | undefined): string | undefined {
  if (!declaration || declaration.type.startsWith('variadic')) return undefined;
  return typeText(
    declaration.is('declare') && declaration.language === 'Java'
      ? declaration.parent?.get('type')
      : resultOf(declaration),
  );
}

/** The type that the file declares for a name, a field or a call. */
export const typeOf = (node: Node): string | undefined => declaredType(declarationBehind(bare(node)));

function kindOfBinary(node: Node, depth: number): Kind {
  const operator = operatorOf(node);
  const kinds = node.parts.map((part) => kindOf(part, depth));
  if (isLogical(node) || operator === '??') {
    return isDynamic(node.language) ? (kinds.findLast((it) => it !== 'unknown') ?? 'unknown') : 'boolean';
  }
  if (/^([=!]=|[<>]=?($| )|in|is|not )/.test(operator)) return 'boolean';
  if (operator !== '+' && node.language !== 'Python')
    return isScript(node.language) || kinds.includes('number') ? 'number' : 'unknown';
  if (operator === '/' && kinds.includes('string')) return 'opaque';
  return (['string', 'data', 'number'] as const).find((it) => kinds.includes(it)) ?? 'unknown';
}

const MAX_STEPS = 4;

export function kindOf(wrapped: Node, depth = 0): Kind {
  const node = bare(wrapped);
  if (depth > MAX_STEPS) return 'unknown';
  if (node.is('string')) return /^(rune|char)/.test(node.type) || prefixOf(node).includes('b') ? 'unknown' : 'string';
  if (node.is('number')) return 'number';
  if (node.is('boolean') || isNegation(node)) return 'boolean';
  if (node.is('list', 'record')) {
    const values = node.parts.map((part) => (part.is('pair') ? (sidesOf(part)[1] ?? part) : part));
    return node.is('record') && values.length && values.every((it) => kindOf(it, depth + 1) === 'opaque')
      ? 'opaque'
      : 'data';
  }
  if (node.is('new')) return /^(Promise|Date|Map|Set)$/.test(calleeOf(node)) ? 'unknown' : 'opaque';
  if (
    node.is('null', 'class') ||
    isCallable(node) ||
    /^(this|regex|jsx_\w+|generator_expression|ellipsis)$/.test(node.type)
  )
    return 'opaque';
  if (node.is('name') && /^(self|cls|NotImplemented)$/.test(node.text)) return 'opaque';
  if (node.is('binary')) return kindOfBinary(node, depth + 1);
  if (node.is('await') && node.parts[0] && isDynamic(node.language)) return kindOf(node.parts[0], depth + 1);
  const choice = node.is('ternary') ? choiceOf(node) : undefined;
  if (choice?.no) {
    const [yes, no] = [kindOf(choice.yes, depth + 1), kindOf(choice.no, depth + 1)];
    return yes === 'opaque' || yes === 'unknown' ? (no === 'opaque' ? yes : no) : yes;
  }
  const declaration = declarationBehind(node);
  const declared = kindOfType(declaredType(declaration) ?? '');
  if (declared !== 'unknown') return declared;
  if (node.is('member') && /\.length$/.test(node.text.slice(-8))) return 'number';
  if (node.is('call')) {
    const callee = calleeOf(node);
    const known = KIND_OF_CALL.find(([pattern]) => pattern.test(callee))?.[1];
    return known ?? (node.language === 'Python' && /^(_?[A-Z]|cls$)/.test(lastWord(callee)) ? 'opaque' : 'unknown');
  }
  if (declaration?.is('function') || (!declaration && node.is('name') && /^[A-Z][a-z]/.test(node.text)))
    return 'opaque';
  const value = declaration && sidesOf(declaration)[1];
  return value && !value.is('null') ? kindOf(value, depth + 1) : 'unknown';
}
