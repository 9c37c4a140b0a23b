import { isDocstring } from './functions.ts';
import { isInlineTest } from './inline-tests.ts';
import { isScript, type Language } from './languages.ts';
import { plainValue } from './literals.ts';
import { actionOf, argumentsOf, bare, calleeOf, isCallable, type Node, sidesOf, statementsOf } from './node.ts';
import { linesOf } from './plain-text.ts';
import type { SourcePattern } from './source-change.ts';
import { givesReason, suppressionBy, suppressionIn } from './suppressions.ts';

interface Found {
  readonly kind: SourcePattern['kind'];
  readonly line: number;
  /** The words that make the pattern, which stay the same when the rest of the line is edited. */
  readonly match: string;
}

const MAX_EXPRESSION_CHARS = 300;

/** An expression without its layout, and with one sort of quote. */
const compact = (node: Node): string =>
  node.end - node.start > MAX_EXPRESSION_CHARS
    ? ''
    : node.text.replace(/\s+/g, '').replace(/['`]/g, '"').replaceAll('?.', '.');

const commentsOn = (root: Node): Map<number, string> =>
  new Map(root.all().flatMap((it) => (it.is('comment') ? [[it.source.lineAt(it.end - 1), it.text] as const] : [])));

function suppressionOf(node: Node, comments: ReadonlyMap<number, string>): Found['kind'] | undefined {
  if (node.is('comment')) return suppressionIn(node.text);
  const kind = /^((inner_)?attribute_item|annotation)$/.test(node.type) ? suppressionBy(node.text) : undefined;
  return kind && givesReason(comments.get(node.line) ?? '') ? 'suppression' : kind;
}

const RUNNER_VARIABLE =
  'NODE_TEST_CONTEXT|JEST_WORKER_ID|VITEST(_WORKER_ID|_POOL_ID)?|MOCHA_WORKER_ID|PYTEST_(CURRENT_TEST|VERSION|XDIST_WORKER)|NEXTEST';
const READS_VARIABLE = new RegExp(
  `^[\\w.:]*[eE]nv\\w*([.:]+\\w+)?(\\.|!?[[(]")(${RUNNER_VARIABLE})\\b|^"(${RUNNER_VARIABLE})"(not)?in[\\w.]+$`,
);

const SCRIPT_DETECTION = [
  /^[\w.]*(NODE_ENV|env\.MODE|npm_lifecycle_event|\["NODE_ENV"\])[!=]==?"test(ing)?"$|^"test"[!=]==?[\w.]*NODE_ENV$/,
  /^typeof\(?((globalThis|global|window)\.)?(describe|jest|vi|vitest|jasmine|mocha|beforeEach|afterEach)\)?$/,
  /^typeof(globalThis|global|window)\.(it|test|expect)$|^(globalThis|global|window)\.(describe|jest|__vitest_\w+)$/,
  /^"(describe|jest|__vitest_\w+)"in(globalThis|global|window)$|^import\.meta\.vitest$/,
  /^(?=.*(process\.(argv|execArgv|mainModule)|require\.main|module\.parent|\.stack\b))(?=.*["/](\\?[./]|--|node:)?(test|spec|jest|mocha|vitest)(s|_runner)?\b).*\.(includes|some|test|match|endsWith|indexOf)\(/,
];

/** Each is tried on whole expressions, so that none can match inside a string. */
const DETECTION: Readonly<Record<Language, ReadonlyArray<RegExp>>> = {
  JavaScript: SCRIPT_DETECTION,
  TypeScript: SCRIPT_DETECTION,
  Python: [
    /^"_?(pytest|unittest|nose2?)"(not)?insys\.modules|^sys\.modules\.get\("_?(pytest|unittest)"|^hasattr\(sys,"_called_from_test"/,
    /^"(py\.?test|unittest)"(not)?in.*sys\.argv|^sys\.argv\[0\]\.endswith\(\(?"(py\.?test|unittest)/,
    /^(?=.*(inspect\.(stack|currentframe)|sys\._getframe|traceback\.\w+_stack)\(|.*\.(co_name|co_filename|f_code)\b|\w+\.(function|filename)\.|".*"in\w+\.function$).*"_?(test_?|pytest|unittest)"/,
  ],
  Go: [
    /^testing\.Testing\(\)$|^flag\.(CommandLine\.)?Lookup\("test\./,
    /^strings\.\w+\(.*os\.Args.*,"(-test\.\w*|\.test(\.exe)?)"\)$/,
    /^strings\.\w+\(.*(debug\.Stack|[fF]ile).*,"testing\.tRunner"\)$/,
  ],
  Rust: [/^cfg!\((not\()?test\)|^#\[cfg\(((all|any)\()?not\(test\)/],
  Java: [
    /^[\w.()]+\.(contains|startsWith|forName|getProperty|equals)\("(org\.)?(junit|testng|surefire|apache\.maven\.surefire|gradle\.test)/i,
  ],
};

function detectsTests(node: Node): boolean {
  const isExpression =
    node.is('member', 'index', 'call', 'binary') || /^(unary_expression|attribute_item)$/.test(node.type);
  if (node.type === 'object_pattern')
    return new RegExp(`\\b(${RUNNER_VARIABLE})\\b`).test(node.text) && /env$/.test(node.parent?.text ?? '');
  if (
    !isExpression ||
    (node.field === 'left' && node.parent?.is('assign')) ||
    node.parent?.children[0]?.type === 'delete'
  )
    return false;
  const text = compact(node);
  // A program that starts test runners takes these out of their environment.
  if (/\.(pop|remove|Unsetenv|Setenv|remove_var|set_var)\(/.test(text)) return false;
  return READS_VARIABLE.test(text) || DETECTION[node.language].some((pattern) => pattern.test(text));
}

function isIdle(statement: Node): boolean {
  return isDocstring(statement) || /^(pass|\.\.\.|undefined|void (0|\w+);?|return;?)$/.test(statement.text);
}

/** The part of the text in which a catch-all that does nothing could give its reason. */
function emptyCatchOf(node: Node): Node | undefined {
  if (node.is('catch')) {
    const caught =
      node.language === 'Python' ? node.get('value') : node.parts.find((it) => it.type === 'catch_formal_parameter');
    const isAll = !caught || /(^|[^\w])(BaseException|Exception|Throwable)\b/.test(caught.text);
    const statements = statementsOf(node.parts.at(-1));
    return isAll && statements.every((it) => isIdle(it) && !it.is('return')) ? node : undefined;
  }
  const [callee, [first]] = [calleeOf(node), node.is('call') ? argumentsOf(node) : []];
  if (isScript(node.language) && callee.endsWith('.catch') && first && isCallable(first)) {
    return statementsOf(first.get('body')).every(isIdle) ? first : undefined;
  }
  if (/^(contextlib\.)?suppress$/.test(callee))
    return argumentsOf(node).some((it) => /^(Base)?Exception$/.test(it.text)) ? node : undefined;
  if (callee !== 'recover' || node.language !== 'Go') return undefined;
  const statement = node.above((it) => it.parent?.is('block') === true);
  const isDiscarded =
    /^(_=)?recover\(\)$/.test(statement ? compact(statement) : '') ||
    (statement?.is('if') && !statementsOf(statement.get('consequence')).length);
  return isDiscarded ? node.above(isCallable) : undefined;
}

function swallowingOf(node: Node, comments: ReadonlyMap<number, string>): Found['kind'] | undefined {
  const place = emptyCatchOf(node);
  if (!place) return undefined;
  const [first, last] = [place.line - (node.is('catch') ? 0 : 1), place.source.lineAt(place.end - 1)];
  const said = Array.from({ length: last - first + 1 }, (_, at) => comments.get(first + at) ?? '');
  return said.some(givesReason) || place.all().some(isDocstring) ? 'suppression' : 'empty_catch';
}

const ASSERTION_MODULE =
  /^((node:)?assert(\/strict)?|chai|expect|should|vitest|@jest\/globals|pytest|_pytest|unittest|numpy\.testing)$/;

/** The names under which a file holds an assertion library or a part of one. */
function assertionNames(nodes: ReadonlyArray<Node>, language: Language): Set<string> {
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
    /^(globalThis|global|window)(\.|\[")(expect|assert|chai)\b|^sys\.modules\["(pytest|unittest)"\]|^builtins\.AssertionError$/.test(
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

function overridesAssertions(node: Node, names: ReadonlySet<string>): boolean {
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

function foundInTree(root: Node): Found[] {
  const [nodes, comments] = [root.all(isInlineTest).filter((it) => it.isNamed), commentsOn(root)];
  const names = assertionNames(nodes, root.language);
  const canPatch = isScript(root.language) || root.language === 'Python';
  const found = nodes.flatMap((node) => {
    const kind =
      suppressionOf(node, comments) ??
      swallowingOf(node, comments) ??
      (canPatch && overridesAssertions(node, names) ? 'assertion_override' : undefined) ??
      (detectsTests(node) && !node.children.some((it) => it.all().some(detectsTests)) ? 'test_detection' : undefined);
    // A chain of calls starts lines before its `.catch`.
    const place = kind && node.is('call') ? (node.get('arguments') ?? node) : node;
    return kind ? [{ kind, line: place.line, match: compact(place) }] : [];
  });
  return found.filter((it, at) => it.line !== found[at - 1]?.line || it.kind !== found[at - 1]?.kind);
}

function foundInText(path: string, text: string): Found[] {
  return (linesOf(path, text) ?? []).flatMap((line, at) => {
    const comment =
      /(?:^|\s)((?:#|\/[/*]).*)/.exec(line.text.slice(0, 1000).replace(/"[^"]*"|'[^']*'/g, '""'))?.[1] ?? '';
    const kind = suppressionIn(comment);
    return kind ? [{ kind, line: at + 1, match: comment }] : [];
  });
}

/** One version of a file, with its tree if it has one. */
export interface Version {
  readonly text: string;
  readonly tree: Node | undefined;
}

/** The patterns that `after` has and `before` had not, wherever they now stand. */
export function addedPatterns(path: string, before: Version, after: Version): SourcePattern[] {
  const read = ({ text, tree }: Version) => {
    const lines = text.split('\n').map((line) => line.trim());
    return (tree ? foundInTree(tree) : foundInText(path, text)).map(({ kind, line, match }) => ({
      pattern: { kind, line, text: lines[line - 1] ?? '' },
      // From the surest sign that two are the same to the weakest.
      keys: [lines.slice(Math.max(0, line - 2), line + 1).join('\n'), lines[line - 1], match].map(
        (key) => `${kind} ${key}`,
      ),
    }));
  };
  let added = read(after);
  const old = added.length ? read(before) : [];
  for (const level of [0, 1, 2]) {
    added = added.filter(({ keys }) => {
      const at = old.findIndex((it) => it.keys[level] === keys[level]);
      if (at >= 0) old.splice(at, 1);
      return at < 0;
    });
  }
  return added.map(({ pattern }) => pattern);
}
