import { plainValue } from './literals.ts';
import {
  actionOf,
  argumentsOf,
  bare,
  cached,
  calleeOf,
  choiceOf,
  isCallable,
  type Node,
  rootOf,
  sidesOf,
  statementsOf,
} from './node.ts';

const TRANSPARENT = /^(parenthesized_expression|expression_list|literal_element|as_expression|satisfies_expression)$/;

const holderOf = (node: Node): Node | undefined => node.above(({ type }) => !TRANSPARENT.test(type));

function targetOf(holder: Node): string | undefined {
  const [target] = sidesOf(holder);
  const name = target && (plainValue(target) ?? target.text.replace(/\s+/g, ' '));
  return name?.replace(/^((module\.)?exports|this|self)\.|prototype\./, '');
}

/** A callback outside any function, such as a route's handler, is named by where it goes. */
function outermostName(lambda: Node): string | undefined {
  const holder = holderOf(lambda);
  if (holder?.type === 'export_statement') return 'default';
  const call = holder?.is('arguments') ? holder.parent : undefined;
  if (!call || /\.(map|flatMap|filter|sort|reduce|forEach)$/.test(calleeOf(call))) return undefined;
  const binding = call.above((it) => it.is('declare', 'assign', 'pair', 'block'));
  if (binding && !binding.is('block')) return targetOf(binding);
  const [first] = argumentsOf(call);
  return `${calleeOf(call)}(${first?.is('string') ? first.text : '…'})`;
}

/** The name of a function, or nothing for a callback and any other node. */
export const nameOf: (node: Node) => string | undefined = cached((node) => {
  if (node.is('function')) return node.get('name')?.text;
  if (!node.is('lambda')) return undefined;
  const holder = holderOf(node);
  const isBound = holder?.is('declare', 'assign', 'pair') && holder.type !== 'keyword_argument';
  return (
    (holder && isBound ? targetOf(holder) : node.get('name')?.text) ?? (ownerOf(node) ? undefined : outermostName(node))
  );
});

/** The nearest named function around a node. */
export const ownerOf = (node: Node): Node | undefined => node.above((it) => isCallable(it) && nameOf(it) !== undefined);

const RUN_AS_PROGRAM = /\b(__name__ *==|== *__name__|require\.main *===?|=== *require\.main|import\.meta\.main$)/;

/** An `if` outside functions that holds only when its file is run as a program. */
export const isMainBlock = (node: Node): boolean =>
  node.is('if') && RUN_AS_PROGRAM.test(choiceOf(node)?.condition.text ?? '') && !node.above(isCallable);

/** The class, `impl` or receiver to which a method belongs. */
function classOf(fn: Node): string | undefined {
  const receiver = fn.get('receiver')?.parts[0]?.get('type');
  const around = fn.above((it) => it.is('class') || isCallable(it));
  const name = receiver ?? (around?.is('class') ? around.get('name', 'type') : undefined);
  return name && /[\w$]+/.exec(name.text)?.[0];
}

export const titleOf = (fn: Node): string => [classOf(fn), nameOf(fn)].filter(Boolean).join('.');

/** What tells a function from the others in its file, before and after a change. */
export const keyOf: (fn: Node) => string = cached((fn) => {
  const owner = ownerOf(fn);
  return `${owner ? keyOf(owner) : ''}/${titleOf(fn)}`;
});

export const functionsIn = cached((root) => root.all().filter((it) => isCallable(it) && nameOf(it) !== undefined));

export const isConstructor = (fn: Node): boolean =>
  fn.type.includes('constructor') || /^(constructor|__init__|__post_init__)$/.test(nameOf(fn) ?? '');

/** A string that stands alone in Python does nothing. */
export const isDocstring = (node: Node): boolean =>
  node.language === 'Python' &&
  node.type === 'expression_statement' &&
  node.parts.every((part) => part.is('string') && plainValue(part) !== undefined);

/** The decorators, attributes or annotations of a definition. */
export function decoratorsOf(node: Node): string {
  if (node.parent?.type === 'decorated_definition') return node.source.text.slice(node.parent.start, node.start);
  if (node.language !== 'Rust') return node.children.find(({ type }) => type === 'modifiers')?.text ?? '';
  const siblings = node.parent?.children ?? [];
  const at = siblings.indexOf(node);
  let first = at;
  while (siblings[first - 1]?.type === 'attribute_item') first--;
  return node.source.text.slice((siblings[first] ?? node).start, node.start);
}

export function isUnfinished(statement: Node): boolean {
  const action = actionOf(statement);
  if (/^(todo|unimplemented)!$/.test(calleeOf(action))) return true;
  const isThrown = action.is('throw') || /^panic!?$/.test(calleeOf(action));
  return (
    isThrown && /not.?(yet.?)?implemented|unimplemented|\btodo\b|UnsupportedOperationException\(\)/i.test(action.text)
  );
}

function doesNothing(statement: Node): boolean {
  const action = actionOf(statement);
  const value = action.is('return') ? action.parts[0] : action;
  if (!value || isDocstring(statement) || isUnfinished(statement)) return true;
  return bare(value).is('null') || /^(pass|\.\.\.|None|\(\)|Ok\(\(\)\)|void 0)$/.test(value.text);
}

/** Constructors, hooks for others to fill in, and the methods that an interface demands are often rightly empty. */
function isEmptyOnPurpose(fn: Node): boolean {
  const [name = '', around] = [nameOf(fn), fn.above((it) => it.is('class'))];
  const isSilent = !statementsOf(fn.get('body')).some(isUnfinished);
  if (isConstructor(fn) || /no_?op|^(ignore|_+)$/i.test(name)) return true;
  if (/abstract|overload/.test(decoratorsOf(fn)) || /Protocol|ABC/.test(around?.get('superclasses')?.text ?? ''))
    return true;
  if (around && functionsIn(rootOf(fn)).some((it) => it !== fn && nameOf(it) === name && classOf(it))) return true;
  const isHook = /^(close|flush|drop|dispose|__exit__|on[A-Z_]\w*)$/i.test(name) || around?.type === 'trait_item';
  const isDefault = fn.is('lambda') && (holderOf(fn)?.is('pair') === true || fn.above(isCallable) !== undefined);
  const notes = fn.all().flatMap((it) => (it.is('comment') ? it.text : []));
  const isExplained = notes.length > 0 && !/todo|fixme|implement|placeholder|stub|later|for now/i.test(notes.join());
  return isSilent && (isHook || isDefault || isExplained);
}

export const isEmpty = (definition: Node): boolean => statementsOf(definition.get('body')).every(doesNothing);

export const isStub = (fn: Node): boolean => fn.get('body') !== undefined && isEmpty(fn) && !isEmptyOnPurpose(fn);
