import { cached, choiceOf, type Node } from './node.ts';

const TEST_ATTRIBUTE = /^#\[(cfg\((all\((\w+(="[^"]*")?,)*)?test[,)]|(\w+::)*(test|rstest|test_case|bench)[\](])/;

interface TestItem {
  /** The item, after its attributes and the comments among them. */
  readonly nodes: ReadonlyArray<Node>;
  readonly start: number;
  readonly end: number;
}

/** The items of a Rust block that are compiled only for tests. */
const testItemsIn = cached((block): TestItem[] => {
  const items: TestItem[] = [];
  let nodes: Node[] = [];
  for (const child of block.children) {
    if (!child.isNamed || (child.is('comment') && !nodes.length && !child.text.startsWith('///'))) continue;
    nodes.push(child);
    if (child.type === 'attribute_item' || child.is('comment')) continue;
    const isTest = nodes.some((it) => it.type === 'attribute_item' && TEST_ATTRIBUTE.test(it.text.replace(/\s/g, '')));
    if (isTest) items.push({ nodes, start: (nodes[0] ?? child).start, end: child.end });
    nodes = [];
  }
  return items;
});

const testNodesIn = cached((block) => new Set(testItemsIn(block).flatMap(({ nodes }) => nodes)));

/** Whether this is a test that lives in a source file, or an attribute of one. */
export function isInlineTest(node: Node): boolean {
  if (node.language === 'Rust') return node.parent?.is('block') === true && testNodesIn(node.parent).has(node);
  const choice = node.is('if') && node.parent && !node.parent.parent ? choiceOf(node) : undefined;
  return choice !== undefined && !choice.no && choice.condition.text === 'import.meta.vitest';
}

const labelOf = ({ parent }: Node): string =>
  parent ? ['name', 'trait', 'type'].map((field) => parent.get(field)?.text).join(' ') : '';

/** The file, and each module and `impl` in it, by its path. */
function scopesOf(block: Node, path = '', scopes = new Map<string, Node[]>()): Map<string, Node[]> {
  scopes.set(path, [...(scopes.get(path) ?? []), block]);
  for (const item of block.parts) {
    const body = item.get('body');
    if (body?.type === 'declaration_list' && !isInlineTest(item)) scopesOf(body, `${path}/${labelOf(body)}`, scopes);
  }
  return scopes;
}

/** `before` with the tests of `after`, or null if they are the same. Tests of a module that is new have no place. */
export function withTestsOf(before: Node, after: Node): string | null {
  if (before.language !== 'Rust') return null;
  const textsIn = (blocks: ReadonlyArray<Node>): string[] =>
    blocks.flatMap((block) => testItemsIn(block).map(({ start, end }) => block.source.text.slice(start, end)));
  const newScopes = scopesOf(after);
  const edits = [...scopesOf(before)].flatMap(([path, blocks]) => {
    const tests = textsIn(newScopes.get(path) ?? []).join('\n\n');
    if (tests === textsIn(blocks).join('\n\n')) return [];
    const at = blocks[0]?.parent ? blocks[0].end - 1 : before.source.text.length;
    const removals = blocks.flatMap(testItemsIn).map(({ start, end }) => ({ start, end, text: '' }));
    return [...removals, { start: at, end: at, text: `\n${tests}\n` }];
  });
  if (!edits.length) return null;
  return edits
    .toSorted((a, b) => b.start - a.start)
    .reduce((whole, { start, end, text }) => whole.slice(0, start) + text + whole.slice(end), before.source.text);
}
