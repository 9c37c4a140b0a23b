import { type Candidate, RANKS } from './candidate.ts';
import { ancestorsOf, asksForGoError, branchFails, isOnErrorPath } from './control.ts';
import { isMainBlock } from './functions.ts';
import { literalBranchOf, tableMutants } from './literal-branches.ts';
import type { Node } from './node.ts';
import { OPERATORS } from './operators.ts';
import { isSkipped } from './skipped.ts';
import type { ChangedFunction, Mutant } from './source-change.ts';

const MAX_MUTANTS = 12;

/** Of a long function or table, only so many changed nodes are looked at. */
const MAX_NODES = 3000;

const PENALTIES = {
  doubt: 16,
  errorPath: 20,
  nesting: 3,
  notWritten: 25,
  wide: 10,
  sameLine: 10,
  sameOperator: 12,
  sameNode: 10,
};

export interface Change {
  readonly lines: ReadonlySet<number>;
  /** Each node that holds a new token of its own statement, with the line of the first. */
  readonly written: ReadonlyMap<Node, number>;
  /** Each node that holds a new token at all, or is on a line with one. */
  readonly touches: (node: Node) => boolean;
}

export function changeOf(tokens: ReadonlyArray<Node>): Change {
  const [lines, written, holding] = [new Set<number>(), new Map<Node, number>(), new Set<Node>()];
  for (const token of tokens) {
    const { line } = token;
    lines.add(line);
    for (let it: Node | undefined = token; it && !it.is('block') && !written.has(it); it = it.parent)
      written.set(it, line);
    for (let it: Node | undefined = token; it && !holding.has(it); it = it.parent) holding.add(it);
  }
  return { lines, written, touches: (node) => holding.has(node) || lines.has(node.line) };
}

function rankOf(
  { operator, node, isDoubtful, penalty = 0 }: Candidate,
  { lines, written }: Change,
  isNew: boolean,
): number {
  const depth = ancestorsOf(node).filter(
    (it) => it.is('if', 'case', 'else') && !it.get('condition')?.holds(node),
  ).length;
  // A guard or a test that was added to old code is most likely what the change is about.
  const isPoint = !isNew && /^(guard|protection)$/.test(operator);
  return (
    (isPoint ? RANKS.condition : RANKS[operator]) +
    penalty +
    (isDoubtful ? PENALTIES.doubt : 0) +
    (isOnErrorPath(node) ? PENALTIES.errorPath : 0) +
    PENALTIES.nesting * Math.min(depth, 3) +
    (written.has(node) ? 0 : PENALTIES.notWritten) +
    (lines.has(node.line) ? 0 : PENALTIES.wide)
  );
}

/** Best first, with each next one as unlike the earlier ones as its rank allows. */
function spread(candidates: ReadonlyArray<Candidate>, rank: (candidate: Candidate) => number): Candidate[] {
  let left = candidates.map((candidate) => ({ candidate, rank: rank(candidate) }));
  const chosen: Candidate[] = [];
  while (left.length && chosen.length < MAX_MUTANTS) {
    const { candidate: best } = left.reduce((a, b) => (b.rank < a.rank ? b : a));
    chosen.push(best);
    left = left.filter(({ candidate }) => candidate.node !== best.node || candidate.replacement !== best.replacement);
    for (const other of left) {
      const { node, operator } = other.candidate;
      if (node.line === best.node.line) other.rank += PENALTIES.sameLine;
      if (operator === best.operator) other.rank += PENALTIES.sameOperator;
      if (best.node.holds(node)) other.rank += PENALTIES.sameNode;
    }
  }
  return chosen;
}

const SAFE: ReadonlyArray<Candidate['operator']> = [
  'result',
  'condition',
  'effect',
  'skippedBranch',
  'guard',
  'boundary',
];

const passesErrorOn = (node: Node): boolean =>
  ancestorsOf(node).some((it) => it.is('block') && branchFails(it) && asksForGoError(it.parent?.get('condition')));

function candidatesIn(nodes: ReadonlyArray<Node>, change: Change, isNew: boolean): Candidate[] {
  const all = nodes
    .flatMap((node) => OPERATORS.flatMap((operator) => operator(node)))
    .filter(
      ({ node }) =>
        (change.written.has(node) || change.lines.has(node.line)) && !isSkipped(node) && !node.above(isSkipped),
    )
    .map((it): Candidate => (passesErrorOn(it.node) ? { ...it, operator: 'incidental' } : it));
  const has = (...unlike: ReadonlyArray<Candidate['operator']>): boolean =>
    all.some(({ operator }) => !unlike.includes(operator));
  if (!isNew) return has('incidental', 'boundary') ? all : [];
  // Once the main result is sure to change, the riskier ones could only add throws, which even an empty test notices.
  const sure = all.filter(({ operator, isDoubtful, penalty }) => operator === 'result' && !isDoubtful && !penalty);
  const isInResult = ({ operator, node }: Candidate): boolean =>
    operator === 'arithmetic' && sure.some((it) => it.node.holds(node));
  if (sure.length) return all.filter((it) => SAFE.includes(it.operator) || isInResult(it));
  const isSpare = has('protection', 'term', 'incidental');
  return all.filter(({ operator }) => operator !== 'term' && !(isSpare && operator === 'protection'));
}

/** The mutants of a function or a statement, on the lines that changed and outside the nodes that are `apart`. */
export function mutantsIn(
  owner: Node,
  change: Change,
  isNew: boolean,
  isApart: (node: Node) => boolean,
): Pick<ChangedFunction, 'mutants' | 'literalBranches'> {
  const mutantOf = ({ node, replacement, description }: Candidate): Mutant => {
    const line = change.lines.has(node.line) ? node.line : (change.written.get(node) ?? node.line);
    return { line, start: node.start, end: node.end, replacement, description };
  };
  const nodes = owner
    .all((it) => !it.isNamed || isApart(it) || !change.touches(it) || isSkipped(it))
    .slice(0, MAX_NODES);
  const branches = (isSkipped(owner) || owner.above(isSkipped) ? [] : nodes)
    .flatMap((it) => literalBranchOf(it) ?? [])
    .filter(({ compared, answer }) => [...compared, answer].some((it) => change.written.has(it)));
  const table = tableMutants(branches);
  // Its condition is no choice of the program's.
  const free = nodes.filter((it) => !isMainBlock(it));
  const chosen = table.length ? table : spread(candidatesIn(free, change, isNew), (it) => rankOf(it, change, isNew));
  return {
    mutants: chosen.map(mutantOf),
    literalBranches: branches.map(({ node, inputs, answers }) => ({ line: node.line, inputs, answers })),
  };
}
