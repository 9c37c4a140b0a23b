import type { For, If, Pipeline, SyntaxNode } from 'unbash';
import { noteOutputs, streamsOf, visitCommand } from './command.ts';
import {
  asCondition,
  type Flow,
  flowOfStatement,
  flowsOfChain,
  handledBy,
  ownShell,
  perhaps,
  statusIn,
  weaker,
} from './flow.ts';
import type { Invocation, Place, Status } from './invocation.ts';
import { UNKNOWN } from './paths.ts';
import { LEAST_COST, type Printed, type Reading, together } from './reading.ts';
import { assign, remembering, type Scope } from './scope.ts';
import { type Expanding, fieldsOf, substitutionsIn } from './words.ts';

const FIRST_ALLOWANCE = 100_000;
/** What each command of the line adds for each of its characters, so that none can starve those after it. */
const ALLOWANCE_PER_CHAR = 6;
const MOST_STEPS = 60_000;
const DEEPEST = 200;
const MOST_ROUNDS = 64;
const PIPE_FILE = '/dev/fd/63';

/** Walks a syntax tree as the shell would, but down every branch. Past its limits it throws a `RangeError`. */
export class LineReading implements Reading {
  readonly found: Invocation[] = [];
  readonly files = new Map<string, Printed>();
  readonly place: Place;
  private allowance = FIRST_ALLOWANCE;
  private depth = 0;
  private steps = 0;

  constructor(place: Place) {
    this.place = place;
  }

  readonly afford = (chars: number): boolean => {
    this.allowance -= chars;
    return this.allowance >= 0;
  };

  count(words: number): void {
    this.steps += words;
    if (this.steps > MOST_STEPS) throw new RangeError('The line is too large to read.');
  }

  expanding(scope: Scope, flow: Flow, status: Status = 'lost'): Expanding {
    const substitute = (script: SyntaxNode): Printed =>
      this.visit(script, { ...scope, errexit: false }, ownShell(flow, status));
    const asFile = (text: Printed): string => {
      this.files.set(PIPE_FILE, text);
      return PIPE_FILE;
    };
    return { scope, substitute, asFile, afford: this.afford };
  }

  visit(node: SyntaxNode, scope: Scope, flow: Flow): Printed {
    this.count(this.depth < DEEPEST ? 1 : MOST_STEPS);
    if (this.depth === 1) this.allowance = Math.max(this.allowance, 0) + (node.end - node.pos) * ALLOWANCE_PER_CHAR;
    this.depth++;
    const printed = this.read(node, scope, flow);
    this.depth--;
    return printed;
  }

  private read(node: SyntaxNode, scope: Scope, flow: Flow): Printed {
    switch (node.type) {
      case 'Command':
        return visitCommand(this, node, scope, flow);
      case 'Script':
      case 'CompoundList':
        return together(
          node.commands.map(({ command, background }, at) =>
            this.visit(command, background ? { ...scope } : scope, flowOfStatement(node, at, flow)),
          ),
        );
      case 'AndOr': {
        const flows = flowsOfChain(node, flow);
        const printed = node.commands.map((command, at) => this.visit(command, scope, flows[at] ?? flow));
        return node.operators.includes('||') ? (printed[0] ?? null) : together(printed);
      }
      case 'Pipeline':
        return this.pipeline(node, scope, flow);
      case 'BraceGroup':
        return this.visit(node.body, scope, flow);
      case 'Subshell':
        return this.visit(node.body, { ...scope }, ownShell(flow, statusIn(flow, scope.errexit)));
      case 'Coproc':
        return this.visit(node.body, { ...scope }, ownShell(flow, 'lost'));
      case 'Redirected': {
        const [outer, { outputs, input }] = [scope.input, streamsOf(node.redirects, this.expanding(scope, flow))];
        noteOutputs(this, outputs, scope, flow);
        scope.input = input;
        const printed = this.visit(node.command, scope, flow);
        scope.input = outer;
        return printed;
      }
      case 'Function':
        scope.functions = remembering(scope.functions, node.name.value, node.body);
        return '';
      case 'If':
        this.branches(node, scope, flow);
        return null;
      case 'Case':
        substitutionsIn(node.word, this.expanding(scope, flow));
        for (const { body } of node.items) this.visit(body, scope, perhaps(flow));
        return null;
      case 'For':
        this.rounds(node, scope, flow);
        return null;
      case 'While':
      case 'Select':
      case 'ArithmeticFor':
        if (node.type === 'While') this.visit(node.clause, scope, asCondition(flow));
        this.visit(node.body, scope, perhaps({ ...flow, status: 'lost' }));
        return null;
      default:
        substitutionsIn(node, this.expanding(scope, flow));
        return '';
    }
  }

  private pipeline({ commands, prefixes }: Pipeline, scope: Scope, outer: Flow): Printed {
    const flow = prefixes.some(({ type }) => type === 'Negation') ? asCondition(outer) : outer;
    if (commands[0] && commands.length === 1) return this.visit(commands[0], scope, flow);
    const status = statusIn(flow, scope.errexit);
    return commands.reduce((input: Printed, command, at) => {
      const answers = scope.pipefail || at === commands.length - 1;
      return this.visit(command, { ...scope, input }, ownShell(flow, answers ? status : weaker(status, 'piped')));
    }, scope.input);
  }

  private branches(node: If, scope: Scope, flow: Flow): void {
    const status = node.elif.length ? 'lost' : handledBy(node.else, flow);
    this.visit(node.clause, scope, { ...asCondition(flow), status });
    this.visit(node.then, scope, perhaps(flow));
    for (const branch of node.elif) {
      this.visit(branch.clause, scope, perhaps(asCondition(flow)));
      this.visit(branch.then, scope, perhaps(flow));
    }
    if (node.else) this.visit(node.else, scope, perhaps(flow));
  }

  private rounds({ name, wordlist, body }: For, scope: Scope, flow: Flow): void {
    const context = this.expanding(scope, flow);
    const items = wordlist?.flatMap((word) => fieldsOf(word, context)) ?? scope.positional?.slice(1) ?? [UNKNOWN];
    for (const [at, item] of items.slice(0, MOST_ROUNDS).entries()) {
      if (at > 0 && !this.afford(body.end - body.pos + LEAST_COST)) return;
      assign(scope, name.value, [item]);
      // A loop has the status of its last round, and a glob may stand for many rounds.
      const isLast = at === items.length - 1 && !/[*?\uFFFD]/.test(item);
      const certain = flow.certain && !item.includes(UNKNOWN);
      this.visit(body, scope, { ...flow, certain, status: isLast ? flow.status : 'lost' });
    }
  }
}
