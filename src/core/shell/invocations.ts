import {
  type Assignment,
  type Command,
  type For,
  type If,
  type Pipeline,
  parse,
  type Redirection,
  type SyntaxNode,
} from 'unbash';
import {
  applyBuiltin,
  assign,
  type Expanding,
  fieldsOf,
  joined,
  printedBy,
  remembering,
  type Scope,
  scopeAt,
  setOptions,
  substitutionsIn,
  textOf,
} from './expansion.ts';
import {
  asCondition,
  type Flow,
  flowOfStatement,
  flowsOfChain,
  handledBy,
  ownShell,
  perhaps,
  statusIn,
  WHOLE_LINE,
  weaker,
} from './flow.ts';
import type { FailureEffect, Invocation, OutputFile, ShellPlace } from './invocation.ts';
import { type Inner, programOf, splitAssignments, startedBy, wrappedBy } from './launchers.ts';
import { absolute, UNKNOWN } from './paths.ts';

/** What some commands print. `null` if it is not known. */
export type Printed = string | null;

/** Reading even a short text again takes about as long as so many characters. */
export const LEAST_COST = 40;

const together = (parts: ReadonlyArray<Printed>): Printed => (parts.includes(null) ? null : parts.join(''));

const FIRST_ALLOWANCE = 100_000;
/** What each command of the line adds for each of its characters, so that none can starve those after it. */
const ALLOWANCE_PER_CHAR = 6;
const MOST_STEPS = 60_000;
const DEEPEST = 200;
export const MOST_ROUNDS = 64;
const PIPE_FILE = '/dev/fd/63';

/** Walks a syntax tree as the shell would, but down every branch. Past its limits it throws a `RangeError`. */
export class ShellWalk {
  readonly found: Invocation[] = [];
  /** The text of the files that the line has written, by absolute path. */
  readonly files = new Map<string, Printed>();
  private allowance: number;
  private depth = 0;
  private stepsLeft: number;

  /** `scale` multiplies the limits. */
  constructor(
    readonly place: ShellPlace,
    scale = 1,
  ) {
    this.allowance = FIRST_ALLOWANCE * scale;
    this.stepsLeft = MOST_STEPS * scale;
  }

  /** False if the text is past a limit, and only its start was read. */
  readWhole(text: string, scope: Scope, flow: Flow): boolean {
    try {
      this.visit(parse(text), scope, flow);
      return true;
    } catch (error) {
      if (error instanceof RangeError) return false;
      throw error;
    }
  }

  /** Loops, functions and variables multiply text. They draw on one allowance, so that no line takes long. */
  readonly afford = (chars: number): boolean => {
    this.allowance -= chars;
    return this.allowance >= 0;
  };

  /** Counts words and input, which every later step reads. */
  count(words: number): void {
    this.stepsLeft -= words;
    if (this.stepsLeft < 0) throw new RangeError('The line is too large to read.');
  }

  /** `status` is what becomes of a substitution's failure. */
  expanding(scope: Scope, flow: Flow, status: FailureEffect = 'lost'): Expanding {
    const substitute = (script: SyntaxNode): Printed =>
      this.visit(script, { ...scope, errexit: false }, { ...ownShell(flow, status), captured: true });
    const asFile = (text: Printed): string => {
      this.files.set(PIPE_FILE, text);
      return PIPE_FILE;
    };
    return { scope, substitute, asFile, afford: this.afford };
  }

  visit(node: SyntaxNode, scope: Scope, flow: Flow): Printed {
    this.count(this.depth < DEEPEST ? 1 : Infinity);
    if (this.depth === 1) this.allowance = Math.max(this.allowance, 0) + (node.end - node.pos) * ALLOWANCE_PER_CHAR;
    this.depth++;
    const printed = this.read(node, scope, flow);
    this.depth--;
    return printed;
  }

  launch(call: PendingCommand): Printed {
    return launch(this, call);
  }

  protected define(name: string, body: SyntaxNode, scope: Scope, _: Flow): void {
    scope.functions = remembering(scope.functions, name, body);
  }

  protected itemsOf({ wordlist }: For, scope: Scope, flow: Flow): ReadonlyArray<string> {
    const context = this.expanding(scope, flow);
    return wordlist?.flatMap((word) => fieldsOf(word, context)) ?? scope.positional?.slice(1) ?? [UNKNOWN];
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
        this.define(node.name.value, node.body, scope, flow);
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
      const isLast = at === commands.length - 1;
      const own = ownShell(flow, scope.pipefail || isLast ? status : weaker(status, 'piped'));
      return this.visit(command, { ...scope, input }, isLast ? own : { ...own, captured: true });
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

  private rounds(node: For, scope: Scope, flow: Flow): void {
    const { name, body } = node;
    const items = this.itemsOf(node, scope, flow);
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

type Streams = Pick<Invocation, 'outputs' | 'input'> & { readonly inputFiles: ReadonlyArray<string> };

/** A command on its way through its wrappers. */
export interface PendingCommand extends Streams, Pick<Invocation, 'via'> {
  readonly argv: ReadonlyArray<string>;
  /** The shell that a builtin would change. */
  readonly shell: Scope;
  /** What the program inherits. */
  readonly own: Scope;
  readonly flow: Flow;
}

const MOST_WRAPPERS = 32;
const CHARS_PER_WORD = 100;

function streamsOf(redirects: ReadonlyArray<Redirection>, context: Expanding): Streams {
  const outputs: OutputFile[] = [];
  const inputFiles: string[] = [];
  let { input } = context.scope;
  for (const redirect of redirects) {
    if (redirect.type === 'HereDoc') {
      const text = redirect.body.parts ? joined(redirect.body.parts, context) : redirect.body.text;
      input = redirect.operator === '<<-' ? text.replace(/^\t+/gm, '') : text;
      continue;
    }
    const target = redirect.target ? textOf(redirect.target, context) : '';
    const { operator } = redirect;
    if (operator === '<<<') input = `${target}\n`;
    else if (operator === '<') {
      input = null;
      inputFiles.push(target);
    } else if (target && operator !== '<&' && !(operator === '>&' && /^(\d+-?|-)$/.test(target)))
      outputs.push({ path: target, appends: operator.endsWith('>>') || operator === '<>', cwd: context.scope.cwd });
  }
  return { outputs, input, inputFiles };
}

/** Notes redirections that belong to no one program. */
function noteOutputs(
  walk: ShellWalk,
  outputs: ReadonlyArray<OutputFile>,
  { cwd, uncertainty }: Scope,
  flow: Flow,
): void {
  const blank = { program: '', path: '', words: [], via: [], input: null, uncertainty };
  if (outputs.length) walk.found.push({ ...blank, cwd, outputs, status: 'lost', certain: flow.certain });
}

function perform({ name, value, text }: Assignment, target: Scope, context: Expanding): string {
  const values =
    value.type === 'Word' ? [textOf(value, context)] : value.elements.flatMap((word) => fieldsOf(word, context));
  // `a+=b` and `a[1]=b` change only a part.
  const changed = context.guess ? [...(target.variables.get(name) ?? []), ...values] : [UNKNOWN];
  assign(target, name, text.startsWith(`${name}=`) ? values : changed);
  return `${name}=${values.join(' ')}`;
}

function visitCommand(walk: ShellWalk, node: Command, shell: Scope, flow: Flow): Printed {
  const context = walk.expanding(shell, flow);
  walk.count(node.prefix.length + node.redirects.length);
  const argv = (node.name ? [node.name, ...node.args] : []).flatMap((word) =>
    word.type === 'Word' ? fieldsOf(word, context) : [perform(word, shell, context)],
  );
  const own = node.name ? { ...shell } : shell;
  // `out=$(npm test)` has the status of its substitution.
  const assigning = node.name ? context : walk.expanding(shell, flow, statusIn(flow, shell.errexit));
  for (const item of node.prefix) if (item.type === 'Assignment') perform(item, own, assigning);
  return walk.launch({ argv, via: [], ...streamsOf(node.redirects, context), shell, own, flow });
}

function launch(walk: ShellWalk, call: PendingCommand): Printed {
  const { argv, via, outputs, input, shell, own, flow } = call;
  const [path, ...words] = argv;
  walk.count(argv.length + (input?.length ?? 0) / CHARS_PER_WORD);
  if (path === undefined) {
    noteOutputs(walk, outputs, shell, flow);
    return '';
  }
  if (via.length > MOST_WRAPPERS) throw new RangeError('The line has too many wrappers to read.');
  const body = via.length ? undefined : shell.functions.get(path);
  if (body) return callFunction(walk, body, call);
  const fileText = (file = ''): Printed =>
    file === '/dev/stdin' ? input : (walk.files.get(absolute(own.cwd, file) ?? '') ?? null);
  const sourced = path === 'eval' ? words.join(' ') : path === 'source' || path === '.' ? fileText(words[0]) : null;
  if (sourced !== null) return walk.afford(sourced.length + LEAST_COST) ? inShell(walk, parse(sourced), call) : null;

  const run = { program: programOf(path), words, cwd: own.cwd, input };
  const status = statusIn(flow, shell.errexit);
  const inside = (inner: Inner): Printed => enter(walk, inner, { ...call, flow: ownShell(flow, status) });
  const wrapped = wrappedBy({ ...run, path }, own.uncertainty ? () => null : fileText);
  if (wrapped.some(({ uncertainty }) => !uncertainty)) return together(wrapped.map(inside));

  walk.found.push({
    ...run,
    path,
    via,
    outputs,
    status,
    certain: flow.certain && !shell.left,
    uncertainty: own.uncertainty,
  });
  applyBuiltin(shell, path, words);
  if (path === 'exit' || path === 'return') shell.left ||= flow.exit !== 'decides' || !/^[1-9]/.test(words[0] ?? '');
  for (const inner of [...wrapped, ...startedBy(run)]) enter(walk, inner, { ...call, outputs: [] });
  const printed = printedBy(run, walk.place);
  for (const { path: file, appends, cwd } of outputs) {
    const target = absolute(cwd, file);
    if (target && own.uncertainty !== 'elsewhere')
      walk.files.set(target, appends ? together([walk.files.get(target) ?? '', printed]) : printed);
  }
  return printed;
}

function inShell(walk: ShellWalk, node: SyntaxNode, { outputs, input, shell, flow }: PendingCommand): Printed {
  const outer = shell.input;
  noteOutputs(walk, outputs, shell, flow);
  shell.input = input;
  const printed = walk.visit(node, shell, flow);
  shell.input = outer;
  return printed;
}

/** A function is hidden from its own body: an alias needs that, and a recursion shows nothing new. */
function callFunction(walk: ShellWalk, body: SyntaxNode, call: PendingCommand): Printed {
  const { shell, argv } = call;
  const { functions, positional } = shell;
  if (!walk.afford(body.end - body.pos + LEAST_COST)) return null;
  Object.assign(shell, { functions: new Map([...functions].filter(([name]) => name !== argv[0])), positional: argv });
  const printed = inShell(walk, body, call);
  Object.assign(shell, { functions, positional });
  return printed;
}

function enter(walk: ShellWalk, inner: Inner, outer: PendingCommand): Printed {
  const cwd = inner.folder ? absolute(outer.own.cwd, inner.folder) : outer.own.cwd;
  const uncertainty =
    outer.own.uncertainty === 'elsewhere' ? outer.own.uncertainty : (inner.uncertainty ?? outer.own.uncertainty);
  const own = { ...outer.own, cwd, uncertainty };
  const flow = inner.loose ? perhaps(ownShell(outer.flow, 'lost')) : outer.flow;
  if ('command' in inner) {
    const [pairs, argv] = splitAssignments(inner.command);
    for (const pair of pairs) assign(own, pair.slice(0, pair.indexOf('=')), [pair.slice(pair.indexOf('=') + 1)]);
    const shell = /^(builtin|command)$/.test(outer.argv[0] ?? '') ? outer.shell : { ...own, errexit: false };
    return launch(walk, { ...outer, argv, via: [...outer.via, outer.argv], shell, own, flow });
  }
  noteOutputs(walk, outer.outputs, outer.shell, flow);
  if (!walk.afford(inner.script.length + LEAST_COST)) return null;
  const input = inner.script === outer.input ? null : outer.input;
  const shell = { ...own, input, positional: inner.positional ?? null, errexit: false, pipefail: false };
  setOptions(shell, inner.options ?? []);
  return walk.visit(parse(inner.script), shell, { ...flow, tested: false });
}

export const LONGEST_LINE = 1_000_000;

/** The parser reads the rest of a line again for each `$(` that is open. */
const MOST_REREAD = 4_000_000;

function isTooLarge(line: string): boolean {
  if (line.length > LONGEST_LINE) return true;
  let open = 0;
  for (const { 0: mark, index } of line.matchAll(/[$<>]\(|\)/g)) {
    open = Math.max(0, open + (mark === ')' ? -1 : 1));
    if (open * (line.length - index) > MOST_REREAD) return true;
  }
  return false;
}

/** `whole` is false if the line is past a limit, and then `invocations` holds at most its start. */
export function readLine(line: string, place: ShellPlace): { invocations: ReadonlyArray<Invocation>; whole: boolean } {
  if (isTooLarge(line)) return { invocations: [], whole: false };
  const walk = new ShellWalk(place);
  return { whole: walk.readWhole(line, scopeAt(place), WHOLE_LINE), invocations: walk.found };
}

/**
 * The programs that a line may run, in order and on any branch. Wrappers such as `sudo`, `xargs`, `npx` and `bash -c`
 * give way to what they run. Of a line with broken syntax, it gives what can be made out. Those with a
 * doubt are left out: only a guard must reckon with them.
 */
export const invocationsIn = (line: string, place: ShellPlace): ReadonlyArray<Invocation> =>
  readLine(line, place).invocations.filter(({ uncertainty }) => !uncertainty);
