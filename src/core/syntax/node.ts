import { type Language, type Role, rolesIn } from './languages.ts';

/** What is needed of a parser: a cursor over its tree. Indices count UTF-16 units, as those of a string do. */
export interface Cursor {
  readonly nodeType: string;
  readonly nodeIsNamed: boolean;
  readonly nodeIsMissing: boolean;
  readonly currentFieldName: string | null;
  readonly startIndex: number;
  readonly endIndex: number;
  gotoFirstChild(): boolean;
  gotoNextSibling(): boolean;
  gotoParent(): boolean;
}

export class Source {
  readonly text: string;
  readonly language: Language;
  private readonly lineStarts: ReadonlyArray<number>;

  constructor(text: string, language: Language) {
    this.text = text;
    this.language = language;
    this.lineStarts = [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)];
  }

  /** Lines count from 1. */
  lineAt(index: number): number {
    let [low, high] = [0, this.lineStarts.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.lineStarts[middle] ?? 0) <= index) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

export class Node {
  readonly source: Source;
  readonly parent: Node | undefined;
  readonly type: string;
  readonly role: Role | undefined;
  /** The name under which its parent holds it. */
  readonly field: string | null;
  /** False for keywords and punctuation. */
  readonly isNamed: boolean;
  readonly isError: boolean;
  readonly start: number;
  readonly end: number;
  readonly children: Node[] = [];
  /** Its children, less keywords, punctuation and comments. */
  readonly parts: Node[] = [];

  constructor(source: Source, parent: Node | undefined, cursor: Cursor, roles: ReadonlyMap<string, Role>) {
    this.source = source;
    this.parent = parent;
    this.type = cursor.nodeType;
    this.isNamed = cursor.nodeIsNamed;
    this.role = this.isNamed ? roles.get(this.type) : undefined;
    this.field = cursor.currentFieldName;
    this.start = cursor.startIndex;
    this.end = cursor.endIndex;
    this.isError = this.type === 'ERROR' || (this.start === this.end && cursor.nodeIsMissing);
  }

  get language(): Language {
    return this.source.language;
  }

  get text(): string {
    return this.source.text.slice(this.start, this.end);
  }

  get line(): number {
    return this.source.lineAt(this.start);
  }

  is(...roles: ReadonlyArray<Role>): boolean {
    return this.role !== undefined && roles.includes(this.role);
  }

  /** The child in the first of these fields that it has. */
  get(...fields: ReadonlyArray<string>): Node | undefined {
    for (const field of fields) {
      const child = this.children.find((it) => it.field === field);
      if (child) return child;
    }
    return undefined;
  }

  holds(other: Node): boolean {
    return this.start <= other.start && other.end <= this.end;
  }

  /** The nearest node around it that passes. */
  above(test: (node: Node) => boolean): Node | undefined {
    let node = this.parent;
    while (node && !test(node)) node = node.parent;
    return node;
  }

  /** Itself and all below it, in the order of the text, without what is or lies in a node to `skip`. */
  all(skip?: (node: Node) => boolean): Node[] {
    const found: Node[] = [];
    const visit = (node: Node): void => {
      found.push(node);
      for (const child of node.children) if (!skip?.(child)) visit(child);
    };
    visit(this);
    return found;
  }
}

/** Trees are walked by recursion, which a deeper one could overflow. */
const MAX_DEPTH = 500;

/** Copies a parser's tree, so that it can be freed. Gives nothing for one that is too deep. */
export function treeOf(cursor: Cursor, text: string, language: Language): Node | undefined {
  const [source, roles] = [new Source(text, language), rolesIn(language)];
  const copy = (parent: Node | undefined, depth: number): Node | undefined => {
    if (depth > MAX_DEPTH) return undefined;
    const node = new Node(source, parent, cursor, roles);
    if (!cursor.gotoFirstChild()) return node;
    do {
      const child = copy(node, depth + 1);
      if (!child) return undefined;
      node.children.push(child);
      if (child.isNamed && !child.is('comment')) node.parts.push(child);
    } while (cursor.gotoNextSibling());
    cursor.gotoParent();
    return node;
  };
  return copy(undefined, 0);
}

/** Works something out once for each node. */
export function cached<A>(compute: (node: Node) => A): (node: Node) => A {
  const known = new WeakMap<Node, A>();
  return (node) => {
    if (!known.has(node)) known.set(node, compute(node));
    return known.get(node) as A;
  };
}

export function groupNodes<K>(nodes: ReadonlyArray<Node>, keyOf: (node: Node) => K): ReadonlyMap<K, Node[]> {
  const groups = new Map<K, Node[]>();
  for (const node of nodes) {
    const key = keyOf(node);
    if (!groups.get(key)?.push(node)) groups.set(key, [node]);
  }
  return groups;
}

export const rootOf = (node: Node): Node => node.above((it) => !it.parent) ?? node;

export const isCallable = (node: Node): boolean => node.is('function', 'lambda');

const WRAPPERS = ['literal_element', 'expression_list', 'case_pattern', 'match_pattern'];

/** The expression inside any parentheses, or a list of one. */
export function bare(node: Node): Node {
  if (!node.is('parens') && !WRAPPERS.includes(node.type)) return node;
  const [only, second] = node.parts;
  return only && !second && node.children.at(-1)?.type !== ',' ? bare(only) : node;
}

/** The statements of a block or a branch. */
export const statementsOf = (node: Node | undefined): Node[] =>
  node?.is('block', 'else') ? node.parts.flatMap(statementsOf) : node && node.type !== 'empty_statement' ? [node] : [];

/** What a statement evaluates, inside any `await` or `?`. */
export function actionOf(node: Node): Node {
  const inner = node.is('statement', 'await', 'parens') && node.type !== 'delete_statement' && node.parts[0];
  return inner ? actionOf(inner) : node;
}

export const argumentsOf = (call: Node): Node[] => {
  const list = call.get('arguments') ?? call.children.find(({ type }) => type === 'token_tree');
  return list?.is('arguments') || list?.type === 'token_tree' ? list.parts : [];
};

const CALLEE_CHARS = 120;

/** What is called, such as `log.info` or `println!`. Of a long chain, only the end. */
export function calleeOf(node: Node): string {
  if (!node.is('call', 'new')) return '';
  const callee = node.get('function', 'constructor', 'name', 'type', 'macro');
  if (!callee) return '';
  const start = Math.max(node.is('new') ? callee.start : node.start, callee.end - CALLEE_CHARS);
  return node.source.text.slice(start, callee.end).replace(/\s+/g, '') + (callee.field === 'macro' ? '!' : '');
}

export const operatorOf = (node: Node): string =>
  node.children
    .filter(({ field }) => field === 'operator' || field === 'operators')
    .map(({ type }) => type)
    .join(' ');

export const isLogical = (node: Node): boolean => node.is('binary') && /^(&&|\|\||and|or)$/.test(operatorOf(node));

export const isNegation = (node: Node): boolean =>
  node.is('not') || (node.type === 'unary_expression' && node.children[0]?.type === '!');

/** The tests that a condition joins with `and` and `or`. */
export function termsOf(condition: Node): Node[] {
  const node = bare(condition);
  return isLogical(node) ? node.parts.flatMap(termsOf) : [node];
}

interface Choice {
  readonly condition: Node;
  readonly yes: Node;
  readonly no: Node | undefined;
}

/** The parts of an `if` or a ternary. */
export function choiceOf(node: Node): Choice | undefined {
  if (!node.is('if', 'ternary')) return undefined;
  const [yes, condition, no] =
    node.type === 'conditional_expression'
      ? node.parts
      : [node.get('consequence'), node.get('condition'), node.get('alternative')];
  return condition && yes && { condition: bare(condition), yes, no };
}

/** The two sides of an assignment, a declaration or a pair. */
export function sidesOf(node: Node): readonly [Node | undefined, Node | undefined] {
  const target = node.get('left', 'name', 'pattern', 'key', 'property', 'field', 'argument') ?? node.parts[0];
  const value = node.get('right', 'value');
  return [target && bare(target), value && bare(value)];
}

/** The last word of a name such as `self.total` or `a::b`. */
export const lastWord = (text: string): string => /[\w$]*!?$/.exec(text.slice(-80))?.[0] ?? '';

const MAX_EXPRESSION_CHARS = 300;

/** An expression without its layout, and with one sort of quote. */
export const compact = (node: Node): string =>
  node.end - node.start > MAX_EXPRESSION_CHARS
    ? ''
    : node.text.replace(/\s+/g, '').replace(/['`]/g, '"').replaceAll('?.', '.');
