// A name that is given to other code, such as `exports.f = Number`, has no line to put a fault in. Its calls get one.
import { kindOf } from './kinds.ts';
import { isDynamic, isScript } from './languages.ts';
import { plainValue } from './literals.ts';
import { argumentsOf, cached, calleeOf, groupNodes, isCallable, lastWord, type Node, rootOf, sidesOf } from './node.ts';
import type { Mutant } from './source-change.ts';
import { changedCalls, changedGoCalls } from './values.ts';

export interface Alias {
  readonly node: Node;
  readonly name: string;
  /** The name of what it stands for. */
  readonly target: string;
  /** It hands on the project's own code under the name that this has, as an import does. */
  readonly isImport: boolean;
  readonly edit: Pick<Mutant, 'start' | 'end' | 'replacement'>;
}

type Edit = Alias['edit'];

const replacing = ({ start, end }: Node, replacement: string): Edit => ({ start, end, replacement });

/** Replaces a node, and adds a line at the end of its file. */
const withLastLine = ({ start, end, source: { text } }: Node, replacement: string, line: string): Edit => ({
  start,
  end: text.length,
  replacement: `${replacement}${text.slice(end)}\n${line}\n`,
});

export const wordsIn = (node: Node): Node[] =>
  node.all().filter((it) => !it.children.length && it.type.includes('identifier'));

const usesIn = cached((root) => groupNodes(wordsIn(root), ({ text }) => text));

const otherUsesOf = (name: string, node: Node): Node[] =>
  (usesIn(rootOf(node)).get(name) ?? []).filter((it) => !node.holds(it));

const isOwnModule = (path: Node | undefined): boolean => /^(\.|[#~]|@\/)/.test((path && plainValue(path)) ?? '');

/** The path in `require('a')` or `require('a').b`. */
const requiredBy = (value: Node | undefined): Node | undefined =>
  value?.is('member')
    ? requiredBy(value.parts[0])
    : value && calleeOf(value) === 'require'
      ? argumentsOf(value)[0]
      : undefined;

/** Whether a script defines a name, or has it from a file of the project that calls it the same. */
function isOwnName(name: string, node: Node): boolean {
  return otherUsesOf(name, node).some((use) => {
    const holder = use.above((it) => it.is('declare', 'function', 'class', 'declaration', 'block'));
    if (!holder || holder.is('block') || holder.type === 'export_clause') return false;
    const from = holder.get('source') ?? (holder.is('declare') ? requiredBy(sidesOf(holder)[1]) : undefined);
    if (!from) return holder.get('name')?.holds(use) === true;
    return isOwnModule(from) && use.field !== 'alias' && use.parent?.type !== 'pair_pattern';
  });
}

function exportOf(node: Node): Alias | undefined {
  const [statement, target] = [node.parent?.parent, node.get('name')?.text];
  if (!statement || !target || /^(export\s+)?type\s/.test(node.text) || /^export\s+type\b/.test(statement.text))
    return undefined;
  const [name, from] = [node.get('alias')?.text ?? target, statement.get('source')];
  const isSame = name === target || name === 'default' || target === 'default';
  const [imported, value] = from ? [`import { ${target} as old$ } from ${from.text}; `, 'old$'] : ['', target];
  const line = `${imported}const new$ = ${changedCalls(value, node)}; export { new$ as ${name} };`;
  const isImport = isSame && (from ? isOwnModule(from) : isOwnName(target, node));
  return { node, name, target, isImport, edit: withLastLine(node, `${target} as was$`, line) };
}

/** In Python, a name that a file imports and never uses is there for others. */
function pythonExportOf(node: Node, path: string): Alias | undefined {
  const [statement, from = ''] = [node.parent, node.parent?.get('module_name')?.text];
  const target = (node.get('name') ?? node).text;
  const name = node.get('alias')?.text ?? target;
  if (!statement || /^typing/.test(from) || otherUsesOf(name, statement).length) return undefined;
  const [first = ''] = from.split('.');
  const isImport = name === target && (!first || path.split('/').includes(first));
  const edit = replacing(statement, `${statement.text}; ${name} = ${changedCalls(name, node)}`);
  return { node, name, target, isImport, edit };
}

/** Rust shows no types here. An empty function compiles in its place only if nothing is done with it. */
function rustExportOf(node: Node): Alias | undefined {
  const statement = node.above(({ type }) => type === 'use_declaration');
  const target = lastWord((node.get('path') ?? node).text);
  const name = node.get('alias')?.text ?? target;
  if (!statement?.text.startsWith('pub ') || name === '_') return undefined;
  const isImport = name === target && !/^pub use (std|core|alloc)::/.test(statement.text);
  const { start, end, source } = statement;
  const kept = `${source.text.slice(start, node.start)}${(node.get('path') ?? node).text} as _${source.text.slice(node.end, end)}`;
  return { node, name, target, isImport, edit: replacing(statement, `#[allow(unused)] ${kept} pub fn ${name}() {}`) };
}

const isExports = (node: Node | undefined): boolean =>
  node?.type === 'export_statement' ||
  (!!node?.is('assign') && /^(module\.)?exports$/.test(sidesOf(node)[0]?.text ?? ''));

/** What a value stands for, if it has no code of its own. */
function targetOf(value: Node): string | undefined {
  if (value.is('name', 'member')) return /^(opaque|unknown)$/.test(kindOf(value)) ? lastWord(value.text) : undefined;
  const [callee, [first]] = [calleeOf(value), argumentsOf(value)];
  if (callee === 'require') return first && lastWord((plainValue(first) ?? '').replace(/\.[cm]?js$/, ''));
  if (callee.endsWith('.bind')) return lastWord(callee.slice(0, -'.bind'.length));
  return first?.is('name', 'member') && /\b(partial|promisify|staticmethod)$/.test(callee)
    ? lastWord(first.text)
    : undefined;
}

function bindingOf(node: Node): Alias | undefined {
  const isShort = node.type === 'shorthand_property_identifier';
  const [left, value] = isShort ? [node, node] : sidesOf(node);
  if (!left || !value || ((isShort || node.is('pair')) && !isExports(node.parent?.parent))) return undefined;
  const target = isShort ? node.text : targetOf(value);
  const name = isExports(node) ? target : (plainValue(left) ?? lastWord(left.text));
  if (!target || !name || name === '_') return undefined;
  if (node.language === 'Go') {
    const head = rootOf(node).parts.find(({ type }) => type === 'package_clause');
    if (!head || node.type !== 'var_spec' || /^[eE]rr/.test(name)) return undefined;
    const edit = withLastLine(head, `${head.text}; import mutant "reflect"`, changedGoCalls(name));
    return { node, name, target, isImport: false, edit };
  }
  if (!isDynamic(node.language)) return undefined;
  const from = requiredBy(value);
  const isOwn = (): boolean => (from ? isOwnModule(from) : !value.is('member') && isOwnName(target, node));
  const isLocal = node.is('declare') && !isExports(node.parent?.parent);
  const isImport = isScript(node.language) && ((!!from && isLocal) || (name === target && isOwn()));
  const changed = changedCalls(value.text, node);
  return { node, name, target, isImport, edit: replacing(value, isShort ? `${name}: ${changed}` : changed) };
}

function aliasOf(node: Node, path: string): Alias | undefined {
  const { type, field, parent } = node;
  if (type === 'export_specifier') return exportOf(node);
  if (parent?.type === 'import_from_statement') return field === 'name' ? pythonExportOf(node, path) : undefined;
  if (type === 'use_as_clause' || (type === 'scoped_identifier' && parent?.type === 'use_declaration'))
    return rustExportOf(node);
  return node.is('declare', 'assign', 'pair') || type === 'shorthand_property_identifier' ? bindingOf(node) : undefined;
}

/** The aliases and re-exports outside functions, among the nodes that a change `touches`. */
export const aliasesIn = (path: string, root: Node, touches: (node: Node) => boolean): Alias[] =>
  root.all((it) => !it.isNamed || isCallable(it) || !touches(it)).flatMap((it) => aliasOf(it, path) ?? []);
