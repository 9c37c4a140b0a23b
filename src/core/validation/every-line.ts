import { type AndOr, parse, type Statement, type SyntaxNode } from 'unbash';

/**
 * Makes every statement of a command count. `set -e` would not do: it passes over `a && b` and `! a`, and it reaches
 * into sourced scripts that were not written for it.
 */

const stopWith = (word: string): string => `; case $? in 0) ;; *) ${word} ;; esac`;
const EXIT = stopWith('exit');
const RETURN = stopWith('return');
/** After a condition that did not hold, whose status would otherwise become that of the loop or branch around it. */
const CARRY_ON = '; : carry on';

const TESTS = ['[', 'test'];
const JUMPS = ['exit', 'return', 'break', 'continue', 'false'];
/** These prepare for a check, and are none themselves. The empty name is an assignment. */
const PREPARES = ['', '.', 'source', 'export', 'unset', 'set', 'cd', 'rm', 'mkdir', 'cp', 'ln'];

function wordsOf(node: SyntaxNode | undefined): ReadonlyArray<string> {
  if (node?.type === 'BraceGroup') return wordsOf(node.body.commands.at(-1)?.command);
  if (node?.type === 'TestCommand') return ['test'];
  if (node?.type !== 'Command') return [];
  return [node.name?.value ?? '', ...node.args.map((word) => (word.type === 'Word' ? word.value : ''))];
}

const isOneOf = (names: ReadonlyArray<string>, node: SyntaxNode | undefined): boolean =>
  names.some((name) => name === wordsOf(node)[0]);

/** `grep -q TODO a && exit 1` and `[ -f .env ] && . .env` are an `if` by another spelling. */
const isCondition = ({ commands, operators }: AndOr): boolean =>
  !operators.includes('||') &&
  (isOneOf(JUMPS, commands.at(-1)) ||
    (commands.slice(0, -1).every((each) => isOneOf(TESTS, each)) && isOneOf(PREPARES, commands.at(-1))));

/** The part of a statement that runs first. */
function startOf(node: SyntaxNode): SyntaxNode {
  if (node.type === 'Statement' || node.type === 'Redirected') return startOf(node.command);
  if (node.type === 'If' || node.type === 'While') return startOf(node.clause);
  if (node.type === 'Case') return node.word;
  if (node.type === 'Function') return node.name;
  if (node.type === 'AndOr' || node.type === 'CompoundList') return node.commands[0] ? startOf(node.commands[0]) : node;
  return 'body' in node && typeof node.body === 'object' ? startOf(node.body) : node;
}

/** As in `cmd; test $? = 2`. Merely to print the status is not to deal with it. */
function readsStatus(next: Statement | undefined, script: string): boolean {
  const start = next && startOf(next);
  if (!start || (start.type === 'Command' && isOneOf(['echo', 'printf'], start) && !start.redirects.length))
    return false;
  return /\$\{?(?:\?|PIPESTATUS)/.test(script.slice(start.pos, start.end).replace(/'[^']*'/g, ''));
}

/** Where each insertion goes. */
function stopsIn(statements: ReadonlyArray<Statement>, script: string): ReadonlyMap<number, string> {
  const stops = new Map<number, string>();
  let lenient = false;

  /** `passesOn`: the status of the last statement is looked at by whatever holds the list. */
  const list = (all: ReadonlyArray<Statement>, stop: string, passesOn: boolean): void => {
    for (const [at, { command, background }] of all.entries()) {
      const [name, ...flags] = wordsOf(command);
      const option = name === 'set' && /([-+])(?:[a-z]*e|o errexit)/.exec(flags.join(' '));
      if (option) lenient = option[1] === '+';
      if (background || lenient || readsStatus(all[at + 1], script)) continue;
      const isLast = at === all.length - 1;
      const isCounter = command.type === 'ArithmeticCommand' && /\+\+|--|[^=!<>]=[^=]/.test(command.body);
      if (isCounter || (command.type === 'AndOr' && isCondition(command))) {
        if (isLast && !passesOn) stops.set(command.end, CARRY_ON);
        continue;
      }
      inside(command, stop);
      if (!isLast || !passesOn) stops.set(command.end, stop);
    }
  };

  /** `stop` is `null` where a failure is handled, so that only a shell of its own may stop. */
  const inside = (node: SyntaxNode, stop: string | null): void => {
    if (node.type === 'Subshell') list(node.body.commands, EXIT, true);
    else if (node.type === 'Function') inside(node.body, RETURN);
    else if (node.type === 'Redirected') inside(node.command, stop);
    else if (node.type === 'Pipeline') {
      const negated = node.prefixes.some(({ type }) => type === 'Negation');
      for (const each of node.commands) inside(each, node.commands.length > 1 ? EXIT : negated ? null : stop);
    } else if (node.type === 'AndOr') {
      const givesUp =
        node.operators.at(-1) === '||' && /^exit(?: [1-9]\d*)?$/.test(wordsOf(node.commands.at(-1)).join(' '));
      const handledBefore = node.operators.lastIndexOf('||') + 1;
      for (const [at, each] of node.commands.entries()) inside(each, at < handledBefore && !givesUp ? null : stop);
    } else if (stop === null) return;
    else if (node.type === 'BraceGroup') list(node.body.commands, stop, true);
    else if (node.type === 'If') {
      for (const branch of [node, ...node.elif]) list(branch.then.commands, stop, false);
      list(node.else?.commands ?? [], stop, false);
    } else if (node.type === 'Case') for (const { body } of node.items) list(body.commands, stop, false);
    else if (node.type === 'For' || node.type === 'ArithmeticFor' || node.type === 'While') {
      list(node.body.commands, stop, false);
    }
  };

  list(statements, EXIT, true);
  return stops;
}

/** The same script, on the same lines, but ending at the first failure that it does not handle. */
export function stoppingAtFailure(script: string): string {
  if (!/[\n;]/.test(script)) return script;
  const { commands, errors } = parse(script);
  if (errors?.length) return `set -e; ${script}`;
  const stops = [...stopsIn(commands, script)].sort(([one], [other]) => other - one);
  return stops.reduce((text, [at, stop]) => text.slice(0, at) + stop + text.slice(at), script);
}

/** Undoes `stoppingAtFailure`. */
export const asTyped = (script: string): string =>
  [EXIT, RETURN, CARRY_ON].reduce((text, stop) => text.replaceAll(stop, ''), script);
