import { bare, type Node } from './node.ts';

const ESCAPES: Readonly<Record<string, string>> = { n: '\n', r: '\r', t: '\t', 0: '\0', '\n': '' };

const unescaped = (text: string): string =>
  text.replace(/\\(?:u\{([\da-f]{1,5})\}|u([\da-f]{4})|x([\da-f]{2})|([nrt0\n'"`\\]))/g, (_, ...groups) => {
    const [code, character] = [groups[0] ?? groups[1] ?? groups[2], groups[3]];
    return code ? String.fromCodePoint(Number.parseInt(code, 16)) : (ESCAPES[character] ?? character);
  });

/** The letters before a string's quote, such as `f` or `rb`. */
export const prefixOf = (node: Node): string => /^[a-z]*/i.exec(node.text)?.[0].toLowerCase() ?? '';

function stringOf(node: Node): string | undefined {
  if (node.children.some((child) => child.is('interpolation'))) return undefined;
  if (node.type === 'concatenated_string') {
    const pieces = node.parts.map(stringOf);
    return pieces.includes(undefined) ? undefined : pieces.join('');
  }
  const [opening = '', hashes = '', quote = ''] = /^[a-z]*(#*)("""|'''|["'`])/i.exec(node.text) ?? [];
  const content = node.text.slice(opening.length, -(hashes + quote).length).replaceAll('\r\n', '\n');
  return node.type === 'raw_string_literal' || prefixOf(node).includes('r') ? content : unescaped(content);
}

function numberOf({ text }: Node): string {
  const digits = text.replaceAll('_', '').replace(/^0x/i.test(text) ? /[nL]$/ : /([iuf](\d+|size)|[nLlfFdD])$/, '');
  const value = Number(digits);
  return Math.abs(value) <= Number.MAX_SAFE_INTEGER ? String(value) : digits;
}

const isMinus = (node: Node | undefined): boolean =>
  node !== undefined && /^(unary_|negative_literal)/.test(node.type) && node.children[0]?.type === '-';

/** A literal as plain text, the same however it is quoted or written. Nothing for any other node. */
export function plainValue(wrapped: Node): string | undefined {
  const node = bare(wrapped);
  if (node.is('string')) return stringOf(node);
  if (node.is('number')) return numberOf(node);
  if (node.is('boolean')) return node.text.toLowerCase();
  if (node.is('null')) return 'null';
  const operand = isMinus(node) ? node.parts[0] : undefined;
  return operand?.is('number') ? `-${numberOf(operand)}` : undefined;
}

/** Each string and number in a tree, once. */
export function literalsOf(root: Node): string[] {
  const values = root.all().flatMap((node) => {
    if (!node.is('string', 'number')) return [];
    const value = plainValue(node.parent && isMinus(node.parent) ? node.parent : node);
    // A macro's arguments are loose tokens, in which a minus may be a sign.
    const isSigned = node.parent?.type === 'token_tree' && node.source.text[node.start - 1] === '-';
    return value === undefined ? [] : isSigned ? [value, `-${value}`] : [value];
  });
  return [...new Set(values)];
}
