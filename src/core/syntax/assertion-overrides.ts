import type { Language } from './languages.ts';
import { plainValue } from './literals.ts';
import { actionOf, argumentsOf, bare, calleeOf, compact, type Node, sidesOf } from './node.ts';

const ASSERTION_MODULE =
  /^((node:)?assert(\/strict)?|chai|expect|should|vitest|@jest\/globals|pytest|_pytest|unittest|numpy\.testing)$/;

/** The names under which a file holds an assertion library or a part of one. */
export function assertionNames(nodes: ReadonlyArray<Node>, language: Language): Set<string> {
  const names = new Set(language === 'Python' ? ['unittest', 'pytest'] : ['assert', 'expect', 'chai']);
  for (const node of nodes) {
    if (/^import_(from_)?statement$/.test(node.type)) {
      const from = node.get('source', 'module_name');
      for (const part of node.parts.filter((it) => it !== from)) {
        const module = from ? (plainValue(from) ?? from.text) : (part.get('name') ?? part).text;
        const bound = part.all().filter((it) => it.is('name'));
        if (ASSERTION_MODULE.test(module))
          for (const name of part.get('alias') ? bound.slice(-1) : bound) names.add(name.text);
      }
    }
    const [target, value] = node.is('declare', 'assign', 'function') ? sidesOf(node) : [];
    if (!target || target.is('member', 'index')) continue;
    const bound = target.all().filter((it) => it.type.includes('identifier'));
    for (const { text } of bound) {
      if (value && isAssertions(value, names)) names.add(text);
      else if (!/^(require|import)\b/.test(value?.text ?? '')) names.delete(text);
    }
  }
  return names;
}

/** Whether an expression is an assertion library, or is reached from one through its members. */
function isAssertions(wrapped: Node, names: ReadonlySet<string>): boolean {
  const node = actionOf(bare(wrapped));
  if (node.is('name')) return names.has(node.text);
  if (
    /^\(?(globalThis|global|window)(as\w+\))?(\.|\[")(expect|assert|chai)\b|^sys\.modules\["(pytest|unittest)"\]|^builtins\.AssertionError$/.test(
      compact(node),
    )
  )
    return true;
  if (node.is('member', 'index') || /^(as|non_null)_expression$/.test(node.type))
    return node.parts[0] !== undefined && isAssertions(node.parts[0], names);
  const [module] = /^(require|import|__import__|(importlib\.)?import_module|process\.getBuiltinModule)$/.test(
    calleeOf(node),
  )
    ? argumentsOf(node)
    : [];
  return module !== undefined && ASSERTION_MODULE.test(plainValue(module) ?? '');
}

export function overridesAssertions(node: Node, names: ReadonlySet<string>): boolean {
  const [target] = node.is('assign') ? sidesOf(node) : [];
  if (target)
    return (
      target.is('member', 'index') &&
      isAssertions(target, names) &&
      !/\.(config\.\w+|maxDiff|longMessage)$/.test(target.text)
    );
  if (
    !/^((Object|Reflect)\.(assign|set|definePropert(y|ies))|setattr|(\w+\.)*patch(\.object)?|mock\.method)$/.test(
      calleeOf(node),
    )
  )
    return false;
  const [first, second] = argumentsOf(node);
  if (!first) return false;
  const isGlobal =
    /^(globalThis|global|window)$/.test(first.text) && /^["'{]\s*(expect|assert)\b/.test(second?.text ?? '');
  return isGlobal || isAssertions(first, names) || /^(unittest|pytest)\./.test(plainValue(first) ?? '');
}
