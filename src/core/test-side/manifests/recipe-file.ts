/** A piece of a makefile or a justfile. The pieces' texts, joined, are the file. */
export interface Piece {
  /** A `directive` acts on the whole file. `layout` is comments, blank lines and the lines of conditionals. */
  readonly kind: 'rule' | 'variable' | 'directive' | 'layout';
  /** A rule's targets or a variable's name, as written. */
  readonly name: string;
  /** A rule's prerequisites, a variable's value or a directive's words. */
  readonly value: string;
  readonly commands: ReadonlyArray<string>;
  /** The lines that open each conditional around it. */
  readonly conditions: ReadonlyArray<string>;
  readonly text: string;
}

/** Lines with their ends, a continued line as one. */
const linesOf = (text: string): ReadonlyArray<string> => text.match(/(?:\\\r?\n|[^\n])*\n|(?:\\\r?\n|[^\n])+$/g) ?? [];
const joined = (line: string): string => line.replace(/\\\r?\n\s*/g, ' ').trim();
const isBlank = (line: string): boolean => /^\s*(?:#|$)/.test(line);
const nesting = (line: string): number => (/^ *if(?:n?eq|n?def)\b/.test(line) ? 1 : /^ *endif\b/.test(line) ? -1 : 0);
const isConditional = (line: string): boolean => nesting(line) !== 0 || /^ *else\b/.test(line);

/** Where the commands that start at a line end. Conditionals that open and close among them are part of them. */
function endOfCommands(lines: ReadonlyArray<string>, start: number, indent: RegExp): number {
  let [end, depth, hasCommand] = [start, 0, false];
  for (let at = start; at < lines.length; at++) {
    const line = lines[at] ?? '';
    if (indent.test(line) && line.trim()) hasCommand = true;
    else if (isConditional(line) && (depth > 0 || nesting(line) > 0)) depth += nesting(line);
    else if (!isBlank(line)) break;
    if (depth === 0 && hasCommand) [end, hasCommand] = [at + 1, false];
  }
  return end;
}

const SYNTAX = {
  make: {
    variable: /^(?:(?:export|override)\s+)*(?:define\s+(\S+).*|([^\s:=]+?)\s*(?::{1,3}|[?+!])?=\s*(.*))$/,
    rule: /^(?!-?s?include\s)((?:\$\([^)]*\)|[^:=$]|\$(?!\())+?)\s*::?\s*([^;]*)(?:;(.*))?$/,
    indent: /^\t/,
  },
  just: {
    variable: /^(?:export\s+)?()([\w-]+)\s*:=\s*(.*)$/,
    rule: /^(?!(?:set|alias)\s.*:=)@?([\w-]+)(?:\s(?:"[^"]*"|'[^']*'|[^:'"])*)?:(.*)$/,
    indent: /^[ \t]/,
  },
};

export function piecesOf(text: string, dialect: keyof typeof SYNTAX): ReadonlyArray<Piece> {
  const syntax = SYNTAX[dialect];
  const lines = linesOf(text === '' || text.endsWith('\n') ? text : `${text}\n`);
  const pieces: Piece[] = [];
  let conditions: ReadonlyArray<string> = [];
  for (let at = 0, end = 1; at < lines.length; at = end++) {
    const line = joined(lines[at] ?? '').replace(/(?:^|\s+)#.*/, '');
    const add = (kind: Piece['kind'], name = '', value = '', commands: ReadonlyArray<string> = []): void => {
      pieces.push({ kind, name, value, commands, conditions, text: lines.slice(at, end).join('') });
    };
    const [variable, rule] = [syntax.variable.exec(line), syntax.rule.exec(line)];
    if (line === '') add('layout');
    else if (isConditional(line)) {
      const branch = nesting(line) === 0 ? [`${conditions.at(-1)}\n${line}`] : [];
      conditions = nesting(line) > 0 ? [...conditions, line] : [...conditions.slice(0, -1), ...branch];
      add('layout');
    } else if (variable?.[1]) {
      while (end < lines.length && !/^\s*endef\b/.test(lines[end - 1] ?? '')) end++;
      add('variable', variable[1], lines.slice(at + 1, end - 1).join(''));
    } else if (variable) add('variable', variable[2], variable[3]);
    else if (rule) {
      end = endOfCommands(lines, end, syntax.indent);
      const body = lines.slice(at + 1, end).filter((it) => syntax.indent.test(it));
      add('rule', rule[1], rule[2], [...(rule[3] ? [rule[3]] : []), ...body].map(joined));
    } else add('directive', '', line);
  }
  return pieces;
}

export const wordsOf = (text: string): ReadonlyArray<string> => text.split(/\s+/).filter(Boolean);

export const firstGoal = (pieces: ReadonlyArray<Piece>): string | undefined =>
  pieces.findLast(({ name }) => name === '.DEFAULT_GOAL')?.value ??
  pieces.find(({ kind, name }) => kind === 'rule' && !/^\.\w|%/.test(name))?.name;

const REFERENCE = /\$[({]([\w.-]+)(?::([^=(){}]*)=([^(){}]*))?[)}]|\{\{\s*([\w-]+)\s*\}\}/g;
const MAX_EXPANDED_CHARS = 100_000;

/** Fills in the variables that the pieces define, as far as that needs no function. */
export function expand(text: string, pieces: ReadonlyArray<Piece>, within: ReadonlyArray<string> = []): string {
  let room = MAX_EXPANDED_CHARS;
  return text.replace(REFERENCE, (written, make?: string, from?: string, to?: string, just?: string) => {
    const name = make ?? just ?? '';
    const settings = pieces.filter((piece) => piece.kind === 'variable' && piece.name === name);
    if (settings.length === 0 || within.includes(name) || within.length > 8 || room < 0) return written;
    const start = Math.max(
      0,
      settings.findLastIndex((piece) => !/^[^=]*\+=/.test(piece.text)),
    );
    const value = expand(
      settings
        .slice(start)
        .map((it) => it.value)
        .join(' '),
      pieces,
      [...within, name],
    );
    room -= value.length;
    if (just) return value.replace(/^(['"])(.*)\1$/, '$2');
    return from ? value.replaceAll(from.replace('%', ''), () => to?.replace('%', '') ?? '') : value;
  });
}
