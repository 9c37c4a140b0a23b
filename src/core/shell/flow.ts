import type { AndOr, CompoundList, Statement, SyntaxNode } from 'unbash';
import type { FailureEffect } from './invocation.ts';

/** How a part of a line bears on the line's exit status. */
export interface Flow {
  /** What becomes of this part's failure. */
  readonly status: FailureEffect;
  /** What becomes of a failing `exit` of the shell that runs it. */
  readonly exit: FailureEffect;
  /** It is a condition, on which `set -e` does not act. */
  readonly tested: boolean;
  readonly certain: boolean;
  /** Its output goes into a pipe or a substitution. */
  readonly captured?: boolean;
}

export const WHOLE_LINE: Flow = { status: 'decides', exit: 'decides', tested: false, certain: true };

const RANK = { lost: 0, piped: 1, decides: 2 } as const;

export const weaker = (one: FailureEffect, other: FailureEffect): FailureEffect =>
  RANK[one] < RANK[other] ? one : other;
const stronger = (one: FailureEffect, other: FailureEffect): FailureEffect => (RANK[one] > RANK[other] ? one : other);

export const statusIn = (flow: Flow, errexit: boolean): FailureEffect =>
  errexit && !flow.tested ? stronger(flow.status, flow.exit) : flow.status;

export const ownShell = (flow: Flow, status: FailureEffect): Flow => ({ ...flow, status, exit: status });
export const asCondition = (flow: Flow): Flow => ({ ...flow, status: 'lost', tested: true });
export const perhaps = (flow: Flow): Flow => ({ ...flow, certain: false });

function plainWords(node: SyntaxNode | undefined): ReadonlyArray<string> {
  if (node?.type === 'Statement') return node.background ? [] : plainWords(node.command);
  return node?.type === 'Command' && node.name ? [node.name.value, ...node.args.map(wordOf)] : [];
}

const wordOf = (node: SyntaxNode): string => (node.type === 'Word' ? node.value : '');

/** What becomes of a failure to which `handler` responds, as in `npm test || exit 1`. */
export function handledBy(handler: SyntaxNode | undefined, flow: Flow, first = true): FailureEffect {
  if (handler?.type === 'BraceGroup') return handledBy(handler.body, flow, first);
  if (handler?.type === 'Subshell') return handledBy(handler.body, ownShell(flow, flow.status), first);
  if (handler?.type === 'CompoundList')
    return handledBy(handler.commands.at(-1), flow, first && handler.commands.length === 1);
  const [name, code = '$?'] = plainWords(handler);
  if (name === 'false') return flow.status;
  return name === 'exit' && (code === '$?' ? first : /^[1-9]\d?$/.test(code)) ? flow.exit : 'lost';
}

/** `status=$?` keeps the status, if the list ends with `exit $status`. */
function isKeptFor(next: Statement | undefined, last: Statement | undefined): boolean {
  const [saved] = next?.command.type === 'Command' && !next.command.name ? next.command.prefix : [];
  if (saved?.type !== 'Assignment' || wordOf(saved.value) !== '$?') return false;
  const [name, code] = plainWords(last);
  return name === 'exit' && code?.replace(/[{}]/g, '') === `$${saved.name}`;
}

export function flowOfStatement({ commands }: Pick<CompoundList, 'commands'>, at: number, flow: Flow): Flow {
  if (commands[at]?.background) return ownShell(flow, 'lost');
  if (at === commands.length - 1) return flow;
  const [name, code = '$?'] = plainWords(commands[at + 1]);
  const handedOn = (name === 'exit' && code === '$?') || isKeptFor(commands[at + 1], commands.at(-1));
  return { ...flow, status: handedOn ? flow.exit : 'lost' };
}

/** One for each command of an `&&` and `||` list. */
export function flowsOfChain({ commands, operators }: AndOr, flow: Flow): ReadonlyArray<Flow> {
  const flows: Flow[] = [];
  // A failure skips ahead to the next `||`, or ends the list.
  let status = flow.status;
  for (let at = commands.length - 1; at >= 0; at--) {
    if (operators[at] === '||') status = handledBy(commands[at + 1], { ...flow, status });
    const certain = flow.certain && (at === 0 || (operators[at - 1] === '&&' && status === 'decides'));
    flows.push({ ...flow, status, certain, tested: flow.tested || at < commands.length - 1 });
  }
  return flows.reverse();
}
