import { type Command, parse, type SyntaxNode, type Word, type WordPart } from 'unbash';
import { folderOf, resolve } from '../file-view.ts';

/** Stands for text that only running the script would give. */
export const UNKNOWN = '\uFFFD';

export interface Call {
  readonly words: ReadonlyArray<string>;
  readonly cwd: string;
  readonly variables: ReadonlyMap<string, string>;
  /** Its output is piped, kept or compared. */
  readonly captured: boolean;
  /** Files given with `<`. */
  readonly inputs: ReadonlyArray<string>;
}

interface Scope {
  cwd: string;
  readonly variables: Map<string, string>;
  readonly captured: boolean;
}

const fork = (scope: Scope, captured = scope.captured): Scope => ({
  cwd: scope.cwd,
  variables: new Map(scope.variables),
  captured,
});

/** Every command that a script may run, on any branch. In the words, `/` is the top of the repository. */
export function callsIn(script: string, from: Pick<Call, 'cwd' | 'variables' | 'captured'>): ReadonlyArray<Call> {
  const reader = new ScriptReader();
  reader.visit(parse(script), { ...from, variables: new Map(from.variables) });
  return reader.calls.flatMap((call) => {
    // A function such as `run ./check.sh` may run its arguments.
    if (!reader.functions.has(call.words[0] ?? '')) return [call];
    return call.words[1]?.includes('/') ? [{ ...call, words: call.words.slice(1) }] : [];
  });
}

class ScriptReader {
  readonly calls: Call[] = [];
  readonly functions = new Set<string>();

  visit(node: SyntaxNode, scope: Scope): void {
    switch (node.type) {
      case 'Command':
        this.command(node, scope);
        break;
      case 'Word':
        this.text(node, scope);
        break;
      case 'Subshell':
        this.visit(node.body, fork(scope));
        break;
      case 'Pipeline':
        for (const part of node.commands)
          this.visit(part, fork(scope, scope.captured || part !== node.commands.at(-1)));
        break;
      case 'For':
        scope.variables.set(node.name.value, (node.wordlist ?? []).map((word) => this.text(word, scope)).join(' '));
        this.visit(node.body, scope);
        break;
      case 'Function':
        this.functions.add(node.name.value);
        this.visit(node.body, fork(scope));
        break;
      default:
        for (const child of Object.values(node).flat()) if (isNode(child)) this.visit(child, scope);
    }
  }

  private command(node: Command, scope: Scope): void {
    const own = node.name ? fork(scope) : scope;
    for (const item of [...node.prefix, ...node.args]) {
      if (item.type !== 'Assignment') continue;
      const values = item.value.type === 'Word' ? [item.value] : item.value.elements;
      const target = node.prefix.includes(item) ? own : scope;
      target.variables.set(item.name, values.map((value) => this.text(value, scope)).join(' '));
    }
    if (!node.name) return;
    const words = [node.name, ...node.args].flatMap((word) => (word.type === 'Word' ? this.fields(word, scope) : []));
    const files = (...operators: ReadonlyArray<string>): ReadonlyArray<string> =>
      node.redirects.flatMap((redirect) =>
        redirect.type === 'Redirect' && redirect.target && operators.includes(redirect.operator)
          ? [this.text(redirect.target, scope)]
          : [],
      );
    const captured = scope.captured || files('>', '>>', '&>').some((file) => file !== '/dev/null');
    if (words[0] === 'cd' || words[0] === 'pushd') {
      const folder = words.slice(1).find((word) => !word.startsWith('-'));
      if (folder && !folder.includes(UNKNOWN)) scope.cwd = resolve(scope.cwd, folder);
    } else this.calls.push({ ...own, words, captured, inputs: files('<') });
  }

  private fields(word: Word, scope: Scope): ReadonlyArray<string> {
    const text = this.text(word, scope);
    const isSplit = /^(?:\$\w+|\$\{[^}]+\}|"\$(?:@|\{\w+\[@\]\})")$/.test(word.text);
    return isSplit ? text.split(/\s+/).filter(Boolean) : [text];
  }

  private text(word: Word, scope: Scope): string {
    return word.parts?.map((part) => this.part(part, scope)).join('') ?? word.value;
  }

  private part(part: WordPart, scope: Scope): string {
    switch (part.type) {
      case 'DoubleQuoted':
        return part.parts.map((inner) => this.part(inner, scope)).join('');
      case 'SimpleExpansion':
        return variable(part.text.slice(1), scope) ?? UNKNOWN;
      case 'ParameterExpansion': {
        const value = variable(part.parameter, scope);
        if (part.operation?.type === 'Default') return value ?? this.text(part.operation.operand, scope);
        return value !== undefined && part.text.endsWith('%/*}') ? folderOf(value) || '/' : (value ?? UNKNOWN);
      }
      case 'CommandExpansion':
      case 'ProcessSubstitution': {
        const inner = fork(scope, true);
        if (part.script) this.visit(part.script, inner);
        return part.script ? printedBy(this.calls.at(-1)) : UNKNOWN;
      }
      default:
        return 'value' in part ? part.value : part.text;
    }
  }
}

const isNode = (value: unknown): value is SyntaxNode => typeof value === 'object' && value !== null && 'type' in value;

const variable = (name: string, { cwd, variables }: Scope): string | undefined =>
  name === 'PWD' ? `/${cwd}` : variables.get(name === 'BASH_SOURCE' ? '0' : name);

/** The ways in which scripts find their own folder. */
function printedBy(call: Call | undefined): string {
  const last = call?.words.at(-1) ?? '';
  if (call?.words[0] === 'pwd') return `/${call.cwd}`;
  if (call?.words[0] === 'dirname') return `/${resolve(call.cwd, `${last}/..`)}`;
  if (call?.words[0] === 'realpath' || call?.words[0] === 'readlink') return last;
  return last === '--show-toplevel' ? '/' : UNKNOWN;
}
