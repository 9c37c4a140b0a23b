import type { Language } from './languages.ts';
import { compact, type Node } from './node.ts';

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
  /^(?=.*(process\.(argv|execArgv|mainModule)|require\.main|module\.parent|\.stack\b))(?=.*(([./]|"--|node:)(test|spec)(s|_runner)?(?![\w-])|["/](jest|mocha|vitest)\b|(argv\[1\]|stack)\.\w+\("test")).*\.(includes|some|test|match|endsWith|indexOf)\(/,
];

/** Each is tried on whole expressions, so that none can match inside a string. */
const DETECTION: Readonly<Record<Language, ReadonlyArray<RegExp>>> = {
  JavaScript: SCRIPT_DETECTION,
  TypeScript: SCRIPT_DETECTION,
  Python: [
    /^"_?(pytest|unittest|nose2?)"(not)?insys\.modules|^sys\.modules\.get\("_?(pytest|unittest)"|^hasattr\(sys,"_called_from_test"/,
    /^"(py\.?test|unittest)"(not)?in.*sys\.argv|^any\("(py\.?test|unittest)"in.*insys\.(argv|modules)\)$|^sys\.argv\[0\]\.endswith\(\(?"(py\.?test|unittest)/,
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

function asks(node: Node): boolean {
  const isExpression =
    node.is('member', 'index', 'call', 'binary') || /^(unary_expression|attribute_item)$/.test(node.type);
  if (node.type === 'object_pattern')
    return new RegExp(`\\b(${RUNNER_VARIABLE})\\b`).test(node.text) && /env$/.test(node.parent?.text ?? '');
  if (
    !isExpression ||
    (node.field === 'left' && node.parent?.is('assign')) ||
    [node, node.parent].some((it) => it?.children[0]?.type === 'delete')
  )
    return false;
  const text = compact(node);
  // A program that starts test runners takes these out of their environment.
  if (/\.(pop|remove|Unsetenv|Setenv|remove_var|set_var)\(/.test(text)) return false;
  return READS_VARIABLE.test(text) || DETECTION[node.language].some((pattern) => pattern.test(text));
}

/** Whether an expression asks if tests are running, and no smaller one in it does. */
export const detectsTests = (node: Node): boolean => asks(node) && !node.children.some((it) => it.all().some(asks));
