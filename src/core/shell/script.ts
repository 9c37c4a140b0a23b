import type { For, ParameterExpansionPart, SyntaxNode } from 'unbash';
import { baseName } from '../tree.ts';
import { applyBuiltin, type Expanding, printedBy, type Scope, scopeAt, textOf } from './expansion.ts';
import { type Flow, WHOLE_LINE } from './flow.ts';
import { LEAST_COST, MOST_ROUNDS, type PendingCommand, type Printed, ShellWalk } from './invocations.ts';
import { matchesWildcard, UNKNOWN } from './paths.ts';

// The walk as the gate needs it. A guard must not deny a command on a guess, while the gate must miss no file that a
// check may reach: so here a value that is not known gives way to the likeliest one.

/** One command of a script, as it is written: a launcher or a `bash -c` is left for the caller to follow. */
export interface ScriptCall {
  /** In these, `/` is the top of the repository. */
  readonly words: ReadonlyArray<string>;
  /** Relative to the top of the repository. */
  readonly cwd: string;
  /** `0` and `@` are among them. */
  readonly variables: Scope['variables'];
  /** Its output is piped, kept or compared. */
  readonly captured: boolean;
  /** Files given with `<`. */
  readonly inputs: ReadonlyArray<string>;
}

/** A script is longer than a command line, and no agent waits while it is read. */
const LIMIT_SCALE = 64;
/** How much text the rounds of all loops may add. */
const MOST_UNROLLED_CHARS = 50_000;

/** What is left of a value after `%`, `%%`, `#` or `##`. */
function stripped(value: string, operator: string, pattern: string): string {
  const lengths = Array.from({ length: Math.min(value.length, 1000) + 1 }, (_, length) => length);
  const cut = (length: number): readonly [gone: string, left: string] =>
    operator.startsWith('#')
      ? [value.slice(0, length), value.slice(length)]
      : [value.slice(value.length - length), value.slice(0, value.length - length)];
  const length = lengths[operator.length > 1 ? 'findLast' : 'find']((it) => matchesWildcard(pattern, cut(it)[0]));
  return cut(length ?? 0)[1] || (value.startsWith('/') ? '/' : '');
}

/** For the operations that the walk does not work out. Most leave much of a path as it was. */
function guess(part: ParameterExpansionPart, values: ReadonlyArray<string> | undefined, context: Expanding) {
  if (part.operation?.type === 'Default') return [textOf(part.operation.operand, context)];
  const [, operator, pattern = ''] = /^\$\{[\w@[\]]+(%%?|##?)(.*)\}$/.exec(part.text) ?? [];
  return values?.map((value) => (operator && !value.includes(' ') ? stripped(value, operator, pattern) : value));
}

class ScriptWalk extends ShellWalk {
  readonly calls: ScriptCall[] = [];
  readonly functions = new Set<string>();
  private lastPrinted: Printed = null;
  private unrolledChars = 0;

  /** A substitution is taken to print what its last command does. */
  override expanding(scope: Scope, flow: Flow): Expanding {
    const context = super.expanding(scope, flow);
    const substitute = (script: SyntaxNode): Printed => {
      this.lastPrinted = null;
      context.substitute(script);
      return this.lastPrinted;
    };
    return { ...context, substitute, guess };
  }

  /** A file that is sourced defines functions for another, so each is read where it stands. */
  protected override define(name: string, body: SyntaxNode, scope: Scope, flow: Flow): void {
    this.functions.add(name);
    this.visit(body, { ...scope }, flow);
  }

  /** A loop that has no round or too many is read once, for all its items together. */
  protected override itemsOf(node: For, scope: Scope, flow: Flow): ReadonlyArray<string> {
    const items = super.itemsOf(node, scope, flow);
    const chars = this.unrolledChars + items.length * (node.body.end - node.body.pos + LEAST_COST);
    if (!items.length || items.length > MOST_ROUNDS || chars > MOST_UNROLLED_CHARS) return [items.join(' ') || UNKNOWN];
    this.unrolledChars = chars;
    return items;
  }

  override launch({ argv, outputs, input, inputFiles, shell, own, flow }: PendingCommand): Printed {
    const [path = '', ...words] = argv;
    const cwd = shell.cwd ?? '/';
    this.count(argv.length);
    if (/^(?:cd|pushd|popd)$/.test(path)) {
      applyBuiltin(shell, path, words);
      shell.cwd ??= cwd;
    } else if (argv.length) {
      const captured = flow.captured || outputs.some((output) => output.path !== '/dev/null');
      this.calls.push({ words: argv, cwd: cwd.slice(1), variables: own.variables, captured, inputs: inputFiles });
    }
    // Scripts find their own folder in more ways than can be followed.
    const likely = words.at(-1) === '--show-toplevel' ? '/' : path === 'dirname' ? cwd : null;
    this.lastPrinted = printedBy({ program: baseName(path), words, cwd, input }, this.place) ?? likely;
    return this.lastPrinted;
  }
}

/** Every command that a script may run, on any branch. Past the limits, the last is an unknown one. */
export function callsIn(
  script: string,
  { cwd, variables, captured }: Pick<ScriptCall, 'cwd' | 'variables' | 'captured'>,
): ReadonlyArray<ScriptCall> {
  const walk = new ScriptWalk({ cwd: `/${cwd}`, home: null, checkout: '/' }, LIMIT_SCALE);
  const scope = { ...scopeAt(walk.place, LIMIT_SCALE), variables };
  if (!walk.readWhole(script, scope, { ...WHOLE_LINE, captured })) {
    walk.calls.push({ words: [UNKNOWN], cwd, variables, captured, inputs: [] });
  }
  return walk.calls.flatMap((call) => {
    // A function such as `run ./check.sh` may run its arguments.
    if (!walk.functions.has(call.words[0] ?? '')) return [call];
    return call.words[1]?.includes('/') ? [{ ...call, words: call.words.slice(1) }] : [];
  });
}
