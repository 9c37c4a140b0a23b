import { diffArrays } from 'diff';
import { functionsIn, isDocstring, keyOf } from './functions.ts';
import { isInlineTest } from './inline-tests.ts';
import { plainValue, prefixOf } from './literals.ts';
import type { Node } from './node.ts';

/** Comments that a compiler, a bundler or the system obeys. */
const DIRECTIVE =
  /^(#!|\/\/(go:(?!generate)|export |line | ?\+build )|\/\/\/\s*<reference|#.*\bcoding[:=]|\/[/*]+\s*(@jsx|webpack[A-Z]|@vite-ignore))|#cgo |^\/[/*]\s*#include/;

const isProse = (node: Node): boolean => (node.is('comment') ? !DIRECTIVE.test(node.text) : isDocstring(node));

/** Nodes that a formatter may add or take away. */
const isOptional = (node: Node): boolean =>
  node.is('parens') || /^(formal_parameters|required_parameter|empty_statement)$/.test(node.type);

function isLayout(node: Node, next: Node | undefined): boolean {
  if (node.isNamed) return false;
  if (node.type === ',')
    return /^[)\]}>]$/.test(next?.type ?? '') && !/^(subscript|token_tree)$/.test(node.parent?.type ?? '');
  if (node.type === ';') return !/^(for_|token_tree|array_)/.test(node.parent?.type ?? '');
  if (node.type !== '(' && node.type !== ')') return node.text.trim() === '';
  return node.parent !== undefined && (isOptional(node.parent) || node.parent.type === 'import_from_statement');
}

const codeIn = (node: Node): Node[] => {
  const children = node.children.filter((child) => !isProse(child) && !isInlineTest(child));
  return children.filter((child, at) => !isLayout(child, children[at + 1]));
};

/** The text of a token, in one form for all ways to write it. Nothing for a node that is made of tokens. */
function wordOf(node: Node): string | undefined {
  const value = node.is('string') ? plainValue(node) : undefined;
  if (value !== undefined) return `${prefixOf(node).replace(/[^bc]/g, '')}"${value}`;
  if (node.type === 'jsx_text') return node.text.replace(/\s*\n\s*/g, ' ').trim();
  if (/^string_(start|end)$/.test(node.type)) return '"';
  if (node.is('number')) return node.text.toLowerCase();
  const isToken = node.is('fragment', 'comment') || node.type === 'format_specifier' || !node.children.length;
  return isToken && !node.is('block') ? node.text.replaceAll('\r', '') : undefined;
}

function shapeOf(node: Node, shape: string[] = []): string[] {
  const word = wordOf(node);
  if (word !== undefined) shape.push(word);
  else {
    // Nesting is part of the shape, since both indentation and parentheses can change it.
    if (!isOptional(node)) shape.push(`<${node.type}`);
    for (const child of codeIn(node)) shapeOf(child, shape);
    if (!isOptional(node)) shape.push('>');
  }
  return shape;
}

/** Whether more differs than comments, docstrings, layout and inline tests. */
export function differsInCode(before: Node | undefined, after: Node | undefined): boolean {
  const [old, now] = [before, after].map((root) => (root ? codeIn(root).flatMap((it) => shapeOf(it)) : []).join('\0'));
  return old !== now;
}

interface Token {
  readonly node: Node;
  readonly word: string;
}

/** The tokens of one statement, without those of the statements in it. */
type Unit = Token[];

const isTyping = (node: Node): boolean => {
  const { parent } = node;
  if (node.is('annotation') || !parent) return true;
  if (/^(as|satisfies|non_null)_expression$/.test(parent.type)) return node !== parent.children[0];
  if (parent.type === 'optional_parameter') return node.type === '?';
  if (node.type === ':') return !parent.is('function') && parent.get('type') !== undefined;
  if (node.type === '->') return parent.is('function');
  return node.field === 'type' && parent.type === 'let_declaration';
};

/** The units of each function, by its key. What is outside all functions is under ''. */
function unitsOf(root: Node | undefined): Map<string, Unit[]> {
  const units = new Map<string, Unit[]>();
  if (!root) return units;
  const functions = new Set(functionsIn(root));
  const visit = (node: Node, outerKey: string, outer: Unit): void => {
    const key = functions.has(node) ? keyOf(node) : outerKey;
    const isUnit = functions.has(node) || node.parent?.is('block') || node.is('statement', 'return', 'throw', 'if');
    const unit = isUnit ? [] : outer;
    if (!units.has(key)) units.set(key, []);
    if (isUnit) units.get(key)?.push(unit);
    const word = wordOf(node);
    if (word !== undefined) unit.push({ node, word });
    else
      for (const child of codeIn(node))
        if (!isTyping(child) && (child.isNamed || !node.is('block'))) visit(child, key, unit);
  };
  visit(root, '', []);
  return new Map([...units].map(([key, all]) => [key, all.filter((unit) => unit.length > 0)]));
}

const textOf = (unit: Unit): string => unit.map(({ word }) => word).join('\0');

/** A diff takes time as the square of this. Past it, all counts as different. */
const MAX_EDITS = 600;

interface Difference<A> {
  readonly removed: A[];
  readonly added: A[];
  /** What stands beside a place where something was only taken out. */
  readonly beside: A[];
}

function differenceOf<A>(old: A[], now: A[], text: (item: A) => string): Difference<A> {
  const runs = old.length && diffArrays(old.map(text), now.map(text), { maxEditLength: MAX_EDITS });
  if (!runs) return { removed: old, added: now, beside: [] };
  const [removed, added, beside]: [A[][], A[][], A[][]] = [[], [], []];
  let [from, to] = [0, 0];
  for (const [at, run] of runs.entries()) {
    if (run.added) added.push(now.slice(to, to + run.count));
    if (run.removed) removed.push(old.slice(from, from + run.count));
    if (run.removed && !runs[at + 1]?.added) beside.push(now.slice(Math.max(0, to - 1), to + 1));
    if (!run.added) from += run.count;
    if (!run.removed) to += run.count;
  }
  return { removed: removed.flat(), added: added.flat(), beside: beside.flat() };
}

/** The tokens of `after` that the change wrote. A statement that was only moved, even to another function, has none. */
export function newTokensOf(before: Node | undefined, after: Node): Node[] {
  const [old, now] = [unitsOf(before), unitsOf(after)];
  const differences = [...new Set([...old.keys(), ...now.keys()])].map((key) =>
    differenceOf(old.get(key) ?? [], now.get(key) ?? [], textOf),
  );
  const gone = new Map<string, Unit[]>();
  for (const unit of differences.flatMap(({ removed }) => removed)) {
    const text = textOf(unit);
    if (!gone.get(text)?.push(unit)) gone.set(text, [unit]);
  }
  const moved = new Set<Unit>();
  for (const unit of differences.flatMap(({ added }) => added)) {
    const origin = gone.get(textOf(unit))?.pop();
    if (origin) moved.add(origin).add(unit);
  }
  return differences.flatMap((difference) => {
    const [removed = [], added = []] = [difference.removed, difference.added].map((all) =>
      all.filter((it) => !moved.has(it)),
    );
    const tokens = differenceOf(removed.flat(), added.flat(), ({ word }) => word);
    const written = new Set([...tokens.added, ...tokens.beside]);
    return added.flatMap((unit) => {
      const own = unit.filter((token) => written.has(token));
      return (own.length ? own : unit).map(({ node }) => node);
    });
  });
}
