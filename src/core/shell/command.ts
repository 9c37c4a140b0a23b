import { type Assignment, type Command, parse, type Redirection, type SyntaxNode } from 'unbash';
import { type Flow, ownShell, perhaps, statusIn } from './flow.ts';
import type { Invocation, Output } from './invocation.ts';
import { type Inner, programOf, splitAssignments } from './launchers.ts';
import { absolute, UNKNOWN } from './paths.ts';
import { printedBy } from './printed.ts';
import { LEAST_COST, type Printed, type Reading, together } from './reading.ts';
import { applyBuiltin, assign, type Scope, setOptions } from './scope.ts';
import { type Expanding, fieldsOf, joined, textOf } from './words.ts';
import { startedBy, wrappedBy } from './wrappers.ts';

type Streams = Pick<Invocation, 'outputs' | 'input'>;

/** A command on its way through its wrappers. */
interface Launch extends Streams, Pick<Invocation, 'via'> {
  readonly argv: ReadonlyArray<string>;
  /** The shell that a builtin would change. */
  readonly shell: Scope;
  /** What the program inherits. */
  readonly own: Scope;
  readonly flow: Flow;
}

const MOST_WRAPPERS = 32;
const CHARS_PER_WORD = 100;

export function streamsOf(redirects: ReadonlyArray<Redirection>, context: Expanding): Streams {
  const outputs: Output[] = [];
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
    else if (operator === '<') input = null;
    else if (target && operator !== '<&' && !(operator === '>&' && /^(\d+-?|-)$/.test(target)))
      outputs.push({ path: target, appends: operator.endsWith('>>') || operator === '<>', cwd: context.scope.cwd });
  }
  return { outputs, input };
}

/** Notes redirections that belong to no one program. */
export function noteOutputs(reading: Reading, outputs: ReadonlyArray<Output>, { cwd, doubt }: Scope, flow: Flow): void {
  const blank = { program: '', path: '', words: [], via: [], input: null, doubt };
  if (outputs.length) reading.found.push({ ...blank, cwd, outputs, status: 'lost', certain: flow.certain });
}

function perform({ name, value, text }: Assignment, target: Scope, context: Expanding): string {
  const values =
    value.type === 'Word' ? [textOf(value, context)] : value.elements.flatMap((word) => fieldsOf(word, context));
  assign(target, name, text.startsWith(`${name}=`) ? values : [UNKNOWN]);
  return `${name}=${values.join(' ')}`;
}

export function visitCommand(reading: Reading, node: Command, shell: Scope, flow: Flow): Printed {
  const context = reading.expanding(shell, flow);
  reading.count(node.prefix.length + node.redirects.length);
  const argv = (node.name ? [node.name, ...node.args] : []).flatMap((word) =>
    word.type === 'Word' ? fieldsOf(word, context) : [perform(word, shell, context)],
  );
  const own = node.name ? { ...shell } : shell;
  // `out=$(npm test)` has the status of its substitution.
  const assigning = node.name ? context : reading.expanding(shell, flow, statusIn(flow, shell.errexit));
  for (const item of node.prefix) if (item.type === 'Assignment') perform(item, own, assigning);
  return launch(reading, { argv, via: [], ...streamsOf(node.redirects, context), shell, own, flow });
}

function launch(reading: Reading, call: Launch): Printed {
  const { argv, via, outputs, input, shell, own, flow } = call;
  const [path, ...words] = argv;
  reading.count(argv.length + (input?.length ?? 0) / CHARS_PER_WORD);
  if (path === undefined) {
    noteOutputs(reading, outputs, shell, flow);
    return '';
  }
  if (via.length > MOST_WRAPPERS) throw new RangeError('The line has too many wrappers to read.');
  const body = via.length ? undefined : shell.functions.get(path);
  if (body) return callFunction(reading, body, call);
  const fileText = (file = ''): Printed =>
    file === '/dev/stdin' ? input : (reading.files.get(absolute(own.cwd, file) ?? '') ?? null);
  const sourced = path === 'eval' ? words.join(' ') : path === 'source' || path === '.' ? fileText(words[0]) : null;
  if (sourced !== null)
    return reading.afford(sourced.length + LEAST_COST) ? inShell(reading, parse(sourced), call) : null;

  const run = { program: programOf(path), words, cwd: own.cwd, input };
  const status = statusIn(flow, shell.errexit);
  const inside = (inner: Inner): Printed => enter(reading, inner, { ...call, flow: ownShell(flow, status) });
  const wrapped = wrappedBy({ ...run, path }, own.doubt ? () => null : fileText);
  if (wrapped.some(({ doubt }) => !doubt)) return together(wrapped.map(inside));

  reading.found.push({ ...run, path, via, outputs, status, certain: flow.certain && !shell.left, doubt: own.doubt });
  applyBuiltin(shell, path, words);
  if (path === 'exit' || path === 'return') shell.left ||= flow.exit !== 'decides' || !/^[1-9]/.test(words[0] ?? '');
  for (const inner of [...wrapped, ...startedBy(run)]) enter(reading, inner, { ...call, outputs: [] });
  const printed = printedBy(run, reading.place);
  for (const { path: file, appends, cwd } of outputs) {
    const target = absolute(cwd, file);
    if (target && own.doubt !== 'elsewhere')
      reading.files.set(target, appends ? together([reading.files.get(target) ?? '', printed]) : printed);
  }
  return printed;
}

function inShell(reading: Reading, node: SyntaxNode, { outputs, input, shell, flow }: Launch): Printed {
  const outer = shell.input;
  noteOutputs(reading, outputs, shell, flow);
  shell.input = input;
  const printed = reading.visit(node, shell, flow);
  shell.input = outer;
  return printed;
}

/** A function is hidden from its own body: an alias needs that, and a recursion shows nothing new. */
function callFunction(reading: Reading, body: SyntaxNode, call: Launch): Printed {
  const { shell, argv } = call;
  const { functions, positional } = shell;
  if (!reading.afford(body.end - body.pos + LEAST_COST)) return null;
  Object.assign(shell, { functions: new Map([...functions].filter(([name]) => name !== argv[0])), positional: argv });
  const printed = inShell(reading, body, call);
  Object.assign(shell, { functions, positional });
  return printed;
}

function enter(reading: Reading, inner: Inner, outer: Launch): Printed {
  const cwd = inner.folder ? absolute(outer.own.cwd, inner.folder) : outer.own.cwd;
  const doubt = outer.own.doubt === 'elsewhere' ? outer.own.doubt : (inner.doubt ?? outer.own.doubt);
  const own = { ...outer.own, cwd, doubt };
  const flow = inner.loose ? perhaps(ownShell(outer.flow, 'lost')) : outer.flow;
  if ('command' in inner) {
    const [pairs, argv] = splitAssignments(inner.command);
    for (const pair of pairs) assign(own, pair.slice(0, pair.indexOf('=')), [pair.slice(pair.indexOf('=') + 1)]);
    const shell = /^(builtin|command)$/.test(outer.argv[0] ?? '') ? outer.shell : { ...own, errexit: false };
    return launch(reading, { ...outer, argv, via: [...outer.via, outer.argv], shell, own, flow });
  }
  noteOutputs(reading, outer.outputs, outer.shell, flow);
  if (!reading.afford(inner.script.length + LEAST_COST)) return null;
  const input = inner.script === outer.input ? null : outer.input;
  const shell = { ...own, input, positional: inner.positional ?? null, errexit: false, pipefail: false };
  setOptions(shell, inner.options ?? []);
  return reading.visit(parse(inner.script), shell, { ...flow, tested: false });
}
