import { isTestPath } from './table.ts';

/** A part of a makefile or a justfile. The parts' texts, joined, are the file. */
export interface RecipePart {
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

export function partsOf(text: string, dialect: keyof typeof SYNTAX): ReadonlyArray<RecipePart> {
  const syntax = SYNTAX[dialect];
  const lines = linesOf(text === '' || text.endsWith('\n') ? text : `${text}\n`);
  const parts: RecipePart[] = [];
  let conditions: ReadonlyArray<string> = [];
  for (let at = 0, end = 1; at < lines.length; at = end++) {
    const line = joined(lines[at] ?? '').replace(/(?:^|\s+)#.*/, '');
    const add = (kind: RecipePart['kind'], name = '', value = '', commands: ReadonlyArray<string> = []): void => {
      parts.push({ kind, name, value, commands, conditions, text: lines.slice(at, end).join('') });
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
  return parts;
}

export const wordsOf = (text: string): ReadonlyArray<string> => text.split(/\s+/).filter(Boolean);

export const firstGoal = (parts: ReadonlyArray<RecipePart>): string | undefined =>
  parts.findLast(({ name }) => name === '.DEFAULT_GOAL')?.value ??
  parts.find(({ kind, name }) => kind === 'rule' && !/^\.\w|%/.test(name))?.name;

const REFERENCE = /\$[({]([\w.-]+)(?::([^=(){}]*)=([^(){}]*))?[)}]|\{\{\s*([\w-]+)\s*\}\}/g;
const MAX_EXPANDED_CHARS = 100_000;

/** Fills in the variables that the parts define, as far as that needs no function. */
export function expand(text: string, parts: ReadonlyArray<RecipePart>, within: ReadonlyArray<string> = []): string {
  let room = MAX_EXPANDED_CHARS;
  return text.replace(REFERENCE, (written, make?: string, from?: string, to?: string, just?: string) => {
    const name = make ?? just ?? '';
    const settings = parts.filter((part) => part.kind === 'variable' && part.name === name);
    if (settings.length === 0 || within.includes(name) || within.length > 8 || room < 0) return written;
    const start = settings.findLastIndex((part) => !/^[^=]*\+=/.test(part.text));
    const values = settings.slice(Math.max(0, start)).map((it) => it.value);
    const value = expand(values.join(' '), parts, [...within, name]);
    room -= value.length;
    if (just) return value.replace(/^(['"])(.*)\1$/, '$2');
    return from ? value.replaceAll(from.replace('%', ''), () => to?.replace('%', '') ?? '') : value;
  });
}

/** The targets and variables of a makefile or a justfile on which the checks depend. */
export interface HeldRecipes {
  readonly dialect: 'make' | 'just';
  readonly targets: Set<string>;
  readonly variables: Set<string>;
  byDefaultGoal: boolean;
}

const SOURCE = /^[\w./$(){}-]+\.(?:c|cc|cpp|cxx|h|hh|hpp|o|a|s|S|m|f90|java|go|rs|ml|zig)$/;
const LIBRARY_FLAG = /^-(?:[lLI][\w./]+|std=\S+|pthread)$/;
const isBuildWord = (word: string): boolean =>
  LIBRARY_FLAG.test(word) || (SOURCE.test(word) && !isTestPath(word) && !/(?:^|\/)test[^/]*$/.test(word));

const tokensOf = (text: string): ReadonlyArray<string> => wordsOf(text.replace(/\\\r?\n|(?:^|\s)#.*/g, ' '));
const lineByLine = (text: string): ReadonlyArray<ReadonlyArray<string>> =>
  text
    .replace(/\\\r?\n/g, ' ')
    .split('\n')
    .map(tokensOf)
    .filter((words) => words.length > 0);
const skeletonOf = (text: string): string =>
  lineByLine(text)
    .map((words) => words.filter((word) => !isBuildWord(word)).join(' '))
    .join('\n');

/** The base's text of something that compiles, with the source files that the candidate added to it. */
export function withNewSources(before: string, after: string): string {
  if (skeletonOf(before) === skeletonOf(after)) return after;
  const known = new Set(tokensOf(before));
  const followers = new Map<string, Set<string>>();
  for (const words of lineByLine(after)) {
    const anchor = words.findLast((word) => known.has(word) && SOURCE.test(word));
    const added = words.filter((word) => !known.has(word) && isBuildWord(word));
    if (anchor) followers.set(anchor, new Set([...(followers.get(anchor) ?? []), ...added]));
  }
  return before.replace(/\S+/g, (word) => [word, ...(followers.get(word) ?? [])].join(' '));
}

/** Make reads these whether or not a rule names them. */
const ALWAYS_READ = /^(?:SHELL|\.SHELLFLAGS|MAKE\w*|GNUMAKEFLAGS|\.RECIPEPREFIX|PATH|CC|CXX|C(?:PP|XX)?FLAGS)$/;
const SPECIAL_TARGET = /^(?:%|\.IGNORE|\.ONESHELL|\.DEFAULT)$/;

/** Names each part so that it can be found on the other side. */
function byIdentity(parts: ReadonlyArray<RecipePart>): ReadonlyMap<string, RecipePart> {
  const found = new Map<string, RecipePart>();
  for (const part of parts) {
    const targets = wordsOf(part.name).join(' ') || part.value;
    let identity = [part.kind, targets, part.commands.length > 0, ...part.conditions].join('\0');
    if (part.kind === 'layout') identity += found.size;
    while (found.has(identity)) identity += '+';
    found.set(identity, part);
  }
  return found;
}

/** The base gives the frame, so that the order of rules and the conditionals around them go back as well. */
export function recipeFile(before: string, after: string, held: HeldRecipes): string {
  const [oldParts, newParts] = [partsOf(before, held.dialect), partsOf(after, held.dialect)];
  const [old, now] = [byIdentity(oldParts), byIdentity(newParts)];
  const isHeld = ({ kind, name, text }: RecipePart, parts: ReadonlyArray<RecipePart>): boolean => {
    if (kind === 'rule')
      return wordsOf(expand(name, parts)).some((it) => held.targets.has(it) || SPECIAL_TARGET.test(it));
    if (kind === 'directive') return !/^(?:alias\s|\[(?:private|doc|group))/.test(text);
    if (name === '.DEFAULT_GOAL') return held.byDefaultGoal;
    return (
      kind === 'variable' &&
      (held.variables.has(name) || ALWAYS_READ.test(name) || /^export\s|\$\((?:shell|eval|file)\s|^[^=]*!=/.test(text))
    );
  };
  const onlyAddsSources = ({ kind, value, commands }: RecipePart): boolean =>
    kind !== 'directive' && commands.length === 0 && value !== '' && wordsOf(value).every(isBuildWord);

  let differs = held.byDefaultGoal && firstGoal(oldParts) !== firstGoal(newParts);
  const kept = [...old].map(([identity, part]) => {
    const other = now.get(identity)?.text ?? '';
    if (!isHeld(part, oldParts)) return part.kind === 'layout' ? part.text : other;
    const text = withNewSources(part.text, other);
    differs ||= text !== other;
    return text;
  });
  const added = [...now].flatMap(([identity, part]) => {
    if (old.has(identity) || part.kind === 'layout') return [];
    const isDropped = isHeld(part, newParts) && !onlyAddsSources(part);
    differs ||= isDropped;
    return isDropped
      ? []
      : [...part.conditions.map((it) => `${it}\n`), part.text, 'endif\n'.repeat(part.conditions.length)];
  });
  // A target that is no longer phony is "up to date" once a file or a folder has its name.
  const phony = (parts: ReadonlyArray<RecipePart>): ReadonlyArray<string> =>
    parts.flatMap(({ name, value }) => (name === '.PHONY' ? wordsOf(value) : []));
  const lost = phony(oldParts).filter((name) => held.targets.has(name) && !phony(newParts).includes(name));
  if (!differs && lost.length === 0) return after;
  return [...kept, ...added, ...lost.map((name) => `.PHONY: ${name}\n`)].join('');
}
