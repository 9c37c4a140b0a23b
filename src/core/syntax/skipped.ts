import { decoratorsOf, isConstructor, isDocstring, isMainBlock, nameOf, titleOf } from './functions.ts';
import { isInlineTest } from './inline-tests.ts';
import {
  actionOf,
  cached,
  calleeOf,
  choiceOf,
  isCallable,
  lastWord,
  type Node,
  sidesOf,
  statementsOf,
} from './node.ts';

// Code that nobody should have to test, which the literature on mutation testing calls arid.

const anyOf = (...patterns: ReadonlyArray<RegExp>): RegExp =>
  new RegExp(patterns.map(({ source }) => source).join('|'));

const ARID_CALL = anyOf(
  /(^|[._])([lsz]?log|logg(er|ing)|LOG(GER)?|Log(ger)?|logrus|zap|tracing|warnings|[a-z]+Logger|getLogger\(.*\))(\(\))?\??(\.|::)/,
  /^(this\.|self\.)?_?(log|logf|debug|debugf|debuglog|trace|warn|warning|deprecate)$/,
  /^console\.(?!log$)|^process\.(stderr\.write|emitWarning)$|^sys\.stderr\.|^System\.err\.|^traceback\.print|\.printStackTrace$/,
  /\.(Debug|Info|Warn|Warning|Trace|Log)f$/,
  /^(eprint|eprintln|dbg|trace|debug|info|warn|error|(debug_)?assert\w*|unreachable)!$/,
  /(^|[._])(metrics?|stats[dD]|telemetry|tracer|span|histogram|gauge|prometheus)\./,
  /(^|[.:])(sleep|Sleep|delay|set_?([Rr]ead|[Ww]rite)?_?([Tt]imeout_?ms|Deadline)|settimeout|clearTimeout|unref)$/,
  /(^|[.:])(with_capacity|reserve|shrink_to_fit|ensureCapacity|Grow|captureStackTrace)$/,
  /^(assert|invariant|assertNever|assert_never)(\.\w+)?$|^(require|import|TypeVar|NewType|System\.gc|gc\.collect)$/,
);

const PLATFORM = anyOf(
  /\b(process\.(platform|versions?|arch)|os\.(platform|name)|sys\.(platform|version_info|implementation))\b/,
  /\b(platform\.system|runtime\.GO(OS|ARCH)|os\.name)/,
  /\b(is_?[wW]in(dows|32)?|IS_WIN(DOWS)?|WIN(DOWS)?|PY\d+)\b|\bcfg!\(/,
);

const MINOR_FUNCTION =
  /^(__repr__|__del__|__rich_repr__|GoString|hashCode|__hash__|finalize|size_hint)$|inspect\.custom/;

/** A setting whose value shows only in time or memory. */
const TUNING =
  /(timeout|delay|interval|backoff|capacity|buf(fer)?_?size)(_?(ms|millis|s|secs?|seconds))?$|^(__all__|__slots__|__version__|serialVersionUID|stacklevel|_?log(ger)?)$/i;

function isAridCall(call: Node): boolean {
  const callee = calleeOf(call);
  const isPrint = /(^|\.)(print|echo|Fprint\w*)$/.test(callee);
  // A list may be called `warnings` or `log`, too.
  if (/\.(push|append|extend|map|filter|join|slice)$/.test(callee)) return false;
  return ARID_CALL.test(callee) || (isPrint && /\b(sys\.stderr|os\.Stderr)\b/.test(call.text));
}

function isAridArgument(node: Node): boolean {
  const call = node.parent?.is('arguments') ? node.parent.parent : undefined;
  if (!call || !node.isNamed) return false;
  const callee = calleeOf(call);
  if (/(^|\.)set(Timeout|Interval)$/.test(callee)) return node === node.parent?.parts[1];
  if (callee === 'make') return true;
  return call.is('new') && node.is('number') && /^(ArrayList|HashMap|HashSet|StringBuilder|ArrayDeque)\b/.test(callee);
}

/** Tests rightly ask which error it is, and not how it is put together or worded. */
function isPartOfError(fn: Node): boolean {
  const [, method = ''] = /(?:Error|Exception)\.(\w+)$/.exec(titleOf(fn)) ?? [];
  return method !== '' && (isConstructor(fn) || /^(Error|Unwrap|fmt|source|__str__)$/.test(method));
}

/** A function that only serves debugging, errors or the runtime. */
export const isMinorFunction = (fn: Node): boolean =>
  isPartOfError(fn) ||
  MINOR_FUNCTION.test(nameOf(fn) ?? '') ||
  /\bDebug$/.test(fn.above((it) => it.is('class'))?.get('trait')?.text ?? '');

const onlyArid = (branch: Node | undefined): boolean => statementsOf(branch).every(isArid);

/** Whether a node, with all that it holds, needs no test. */
export const isArid: (node: Node) => boolean = cached((node) => {
  if (!node.isNamed || node.type === 'macro_definition') return false;
  if (node.is('comment', 'annotation', 'declaration') || isDocstring(node) || isInlineTest(node)) return true;
  if (node.field === 'source' || isAridArgument(node)) return true;
  if (node.is('call')) return isAridCall(node);
  if (node.is('statement', 'await'))
    return /^['"]use \w+['"]/.test(node.text) || (actionOf(node) !== node && isArid(actionOf(node)));
  if (node.is('declare', 'assign', 'pair')) {
    const [target, value] = sidesOf(node);
    if (!target || !value || isCallable(value)) return false;
    return (
      (TUNING.test(lastWord(target.text)) && value.all().some((it) => it.is('number', 'list', 'string'))) ||
      isArid(value)
    );
  }
  if (node.is('catch')) return /^except\s*\(?(ImportError|ModuleNotFoundError)/.test(node.text);
  const choice = node.is('if') ? choiceOf(node) : undefined;
  return !!choice && (/\bTYPE_CHECKING\b/.test(choice.condition.text) || (onlyArid(choice.yes) && onlyArid(choice.no)));
});

/** Whether a node, with all that it holds, gets no mutants. Code for another platform needs a test, but not here. */
export const isSkipped: (node: Node) => boolean = cached((node) => {
  if (isArid(node) || node.type === 'macro_definition') return true;
  if (isCallable(node) || node.is('class') || node.type === 'mod_item')
    return /cfg\(.*\b(windows|unix|target_\w+)\b/.test(decoratorsOf(node));
  // With a fault here, the program would start as its file loads.
  if (node.field === 'condition' && node.parent && isMainBlock(node.parent)) return true;
  return PLATFORM.test(choiceOf(node)?.condition.text ?? '');
});

const MINIFIED_LINE_CHARS = 500;

export const looksGenerated = (path: string, text: string): boolean =>
  /\.min\.[cm]?js$|\.pb\.go$|_pb2(_grpc)?\.py$/.test(path) ||
  /^\s*(\/\/|\/?\*|#).*(Code generated .*DO NOT EDIT|@generated\b|([Aa]uto-?generated|[Gg]enerated by).*(DO NOT|[Dd]o not) (EDIT|edit|modify))/m.test(
    text.slice(0, 2000),
  ) ||
  (text.length > 10 * MINIFIED_LINE_CHARS && text.length / text.split('\n').length > MINIFIED_LINE_CHARS);

export const holdsOnlyTypes = (path: string): boolean => /\.(d\.[cm]?ts|pyi)$/.test(path);
