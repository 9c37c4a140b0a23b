import { nameOf } from './functions.ts';
import { kindOf } from './kinds.ts';
import { isDynamic } from './languages.ts';
import {
  actionOf,
  bare,
  cached,
  calleeOf,
  choiceOf,
  isCallable,
  isNegation,
  lastWord,
  type Node,
  operatorOf,
  sidesOf,
  statementsOf,
  termsOf,
} from './node.ts';

// Where a mutant would make code throw or hang, which any test notices, however little it asserts.

const ABORT =
  /^(panic!?|bail!|unreachable!|todo!|unimplemented!|Err|reject|Promise\.reject)$|(^|[.:])(_?[eE]xit|abort|[fF]atalf?|fail|error)$|^http\.Error$/;
const ERROR_VALUE =
  /^&?(err|error|e|Err[A-Z]\w*|\w+\.Err\w+|\w+Err(or)?)$|^&?(errors\.|fmt\.Errorf|Err\(|Promise\.reject\(|(new )?[\w.]*Error[({])/;

/** Whether a statement throws, ends the program or returns an error. */
export function fails(statement: Node): boolean {
  const action = actionOf(statement);
  if (action.is('throw') || ABORT.test(calleeOf(action))) return true;
  const value = action.is('return') ? action.parts[0] : undefined;
  const last = value?.type === 'expression_list' ? value.parts.at(-1) : value;
  if (!last || (last.is('name') && last.language !== 'Go')) return false;
  // Go's main path often ends by passing on a value with whatever error came with it.
  if (last !== value && last.text === 'err' && !statement.above((it) => it.is('if', 'case'))) return false;
  return ERROR_VALUE.test(last.text.slice(0, 80)) || ABORT.test(calleeOf(last));
}

export const branchFails = (branch: Node | undefined): boolean => statementsOf(branch).some(fails);

/** Whether a branch gives no value: it returns null, or leaves with nothing. */
export const givesNull = (branch: Node | undefined): boolean =>
  statementsOf(branch).some((statement) => {
    const action = actionOf(statement);
    const value = action.is('return') ? action.parts[0] : action;
    return value !== undefined && (bare(value).is('null') || value.text === 'None');
  });

/** Whether a node runs only once something has gone wrong. */
export const isOnErrorPath = (node: Node): boolean =>
  [node, ...ancestorsOf(node)].some(
    (it) =>
      it.is('catch') ||
      (it.is('return', 'throw', 'call') && fails(it)) ||
      (it.is('block') && !!it.parent?.is('if', 'else') && branchFails(it)),
  );

export const asksForGoError = (condition: Node | undefined): boolean =>
  /^\w*[eE]rr\w* != nil$/.test(condition?.text ?? '');

/** The nodes around one, up to its function. */
export function ancestorsOf(node: Node): Node[] {
  const ancestors: Node[] = [];
  for (let it = node.parent; it && !isCallable(it); it = it.parent) ancestors.push(it);
  return ancestors;
}

const scopeOf = (node: Node): Node => node.above(isCallable) ?? ancestorsOf(node).at(-2) ?? node;

const namesIn = (node: Node): string[] =>
  node.all().flatMap((it) => (it.is('member') || (it.is('name') && !/^(self|len)$/.test(it.text)) ? it.text : []));

/** Whether the value in this place is taken apart, passed on, looped over or divided by. */
function isReliedOn({ parent, field, start }: Node): boolean {
  if (!parent) return false;
  if (parent.is('member', 'call')) return start === parent.start;
  return parent.is('index', 'arguments', 'each') || (field === 'right' && /^(\/\/?|%)$/.test(operatorOf(parent)));
}

/** Where a function last relies on each value. */
const usedIn = cached(
  (scope) =>
    new Map(
      scope
        .all()
        .flatMap((it) => (it.is('name', 'member', 'index') && isReliedOn(it) ? [[it.text, it.start] as const] : [])),
    ),
);

const PRESENCE =
  /\b(typeof|instanceof|isinstance|hasattr|callable|isArray|len|length|size|is_?[eE]mpty|is_(some|none|ok|err)|isPresent|has|contains_?[kK]ey|exists(Sync)?|in|ok)\b/;

/** Whether a test makes sure that something is there, or of the right type, for code that then uses it. */
function protects(term: Node): boolean {
  const inner = isNegation(term) && term.parts[0] ? bare(term.parts[0]) : term;
  if (termsOf(inner).length > 1) return termsOf(inner).some(protects);
  if (PRESENCE.test(inner.text) || (inner.is('binary') && inner.parts.some((it) => it.is('null')))) return true;
  const isTruthy = isDynamic(inner.language) && kindOf(inner) !== 'boolean';
  const isZero = inner.is('binary') && inner.parts[1]?.text === '0';
  const subject = isZero ? inner.parts[0] : isTruthy ? inner : undefined;
  return subject !== undefined && (usedIn(scopeOf(term)).get(subject.text) ?? 0) > term.end;
}

const callsItself = cached((fn) => fn.all().some((it) => isRecursion(it, fn)));

const isRecursion = (node: Node, fn: Node): boolean =>
  node.is('call') && calleeOf(node).replace(/^(this\.|self\.|Self::)/, '') === nameOf(fn);

/** Whether a condition keeps code from what is not there, or ends a recursion. */
export const isProtective = cached((condition) => termsOf(condition).some(protects) || callsItself(scopeOf(condition)));

/** Whether a protective condition holds when the thing is there, so that its branch is safe to leave out. */
export const assertsPresence = (condition: Node): boolean =>
  !callsItself(scopeOf(condition)) &&
  termsOf(condition).every(
    (term) => !isNegation(term) && !/^(===?|is|not in|<=?)$/.test(operatorOf(term)) && !/[eE]mpty|none/.test(term.text),
  );

function headOf(loop: Node): Node | undefined {
  const head =
    loop.get('condition') ?? (loop.language === 'Go' ? loop.parts.find((it) => it.field !== 'body') : undefined);
  return head?.type === 'for_clause' ? head.get('condition') : head;
}

const isConditional = (node: Node): boolean => node.is('loop') && headOf(node)?.type !== 'range_clause';

/** A loop whose own head moves it on ends whatever its body does. */
const isCounted = (loop: Node): boolean =>
  (loop.get('increment', 'update') ?? loop.parts[0]?.get('update')) !== undefined;

/** The names on which it depends that the loops of a function end, and that its indices are in range. */
const steeringIn = cached((scope) => {
  const names = scope.all().flatMap((node) => {
    if (node.is('index')) return node.parts.slice(1).flatMap((it) => (it.type === 'slice' ? [] : namesIn(it)));
    const head = isConditional(node) ? headOf(node) : undefined;
    return head ? namesIn(head) : /^(range|range_expression)$/.test(calleeOf(node) || node.type) ? namesIn(node) : [];
  });
  return new Set(names);
});

export const isSteering = (target: Node): boolean => steeringIn(scopeOf(target)).has(target.text);

/** Whether a loop around a statement might never end if the statement did something else. */
export function movesLoop(statement: Node): boolean {
  return ancestorsOf(statement).some((loop) => {
    if (!isConditional(loop) || isCounted(loop)) return false;
    const head = headOf(loop);
    const names = new Set(head ? namesIn(head) : []);
    if (!names.size) return true;
    return statement.all().some((node) => {
      const target = node.is('assign', 'update')
        ? sidesOf(node)[0]
        : node.is('call') && node.parent?.is('statement', 'declare', 'assign')
          ? node
          : undefined;
      return node.is('jump') || (target !== undefined && namesIn(target).some((name) => names.has(name)));
    });
  });
}

/** These throw when they are given another name, pattern, format or position. */
const STRICT_CALL =
  /^(open|[gs]etattr|hasattr|isinstance|issubclass|super|cast|range|int|float|next|RegExp|URL|Symbol|get|at|charAt|substring|r?split|r?partition|match|repeat|Date|date|datetime|\w+Format|remove|insert|index|pop|split_at|toString|expect|unwrap\w*|valueOf|forName|getBytes|from|define\w+|\w*([cC]ompile|[pP]arse|[eE]ncode|[dD]ecode|File|Sync|strptime|loads?|Atoi)\w*)$/;

/** What such a callback picks, or carries from item to item, is taken apart next. */
export const isSearch = ({ parent }: Node): boolean =>
  parent?.is('arguments') === true &&
  /^(find\w*|reduce\w*|position)$/.test(lastWord(calleeOf(parent.parent ?? parent)));

/** Whether an expression is in a place where another value would throw or hang. */
export function isFragile(node: Node): boolean {
  const fn = node.above(isCallable);
  if (fn && isSearch(fn) && !fn.get('body')?.is('block')) return true;
  let child = node;
  for (const parent of ancestorsOf(node)) {
    if (parent.is('loop', 'each')) return child.field !== 'body' && child.field !== 'alternative';
    if (parent.is('block')) return false;
    if (parent.is('index') && child !== parent.children[0] && child.type !== 'slice') return true;
    if (parent.is('case') && !child.is('statement', 'return', 'block') && child.field !== 'body')
      return child.type === 'match_pattern' || parent.language !== 'Rust';
    if (parent.is('pair', 'assign', 'update', 'declare') && child.field !== 'value' && child.field !== 'right')
      return true;
    if (parent.is('assign', 'update', 'declare') && isSteering(sidesOf(parent)[0] ?? parent)) return true;
    if (parent.is('call', 'new') && child.is('arguments')) {
      const callee = calleeOf(parent);
      if (STRICT_CALL.test(lastWord(callee)) || /^(re|os|fs|path)\./.test(callee) || (fn && isRecursion(parent, fn)))
        return true;
    }
    // Python cannot nest quotes in a format before 3.12, and a tagged template is code in another language.
    if (parent.is('interpolation') ? parent.language === 'Python' : parent.is('call') && child.is('string'))
      return true;
    const choice = choiceOf(parent);
    if (
      choice &&
      child.holds(choice.condition) &&
      (isProtective(choice.condition) || branchFails(choice.yes) || branchFails(choice.no) || movesLoop(parent))
    )
      return true;
    child = parent;
  }
  return false;
}

/** Whether an action fills in or converts a value, for code that would throw on it as it was. */
export function fillsGap(action: Node): boolean {
  const [target, value] = action.is('assign', 'update') ? sidesOf(action) : [];
  if (/^(\|\||\?\?)=$/.test(operatorOf(action))) return true;
  if (value?.is('binary') && /^(\|\||\?\?|or)$/.test(operatorOf(value))) return value.parts[0]?.text === target?.text;
  const choice = ancestorsOf(action).find((it) => it.is('if'));
  const condition = choice && choiceOf(choice)?.condition;
  const stored = /^(.+)\.(set|put|insert)$/.exec(calleeOf(action))?.[1];
  const subject = stored ?? (action.is('assign') ? (target?.is('index') ? target.parts[0] : target)?.text : undefined);
  return condition !== undefined && isProtective(condition) && namesIn(condition).some((name) => name === subject);
}
