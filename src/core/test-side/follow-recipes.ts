import { MAKEFILES } from '../detect/repository.ts';
import { UNKNOWN } from '../shell/paths.ts';
import { foldersDownTo, joinPath, parentOf } from '../tree.ts';
import { type FileView, resolve } from './file-view.ts';
import { type CheckCall, operands, optionValues, type Walk } from './reach.ts';
import { expand, firstGoal, type HeldRecipes, partsOf, type RecipePart, wordsOf } from './recipe-file.ts';
import { PRODUCT_FOLDER } from './table.ts';

type Dialect = HeldRecipes['dialect'];

/** In the order in which each tool looks for them. */
const FILE_NAMES = { make: MAKEFILES, just: ['justfile', 'Justfile', '.justfile'] };
const FOLDER_OPTION = /^(?:-C|--directory|--working-directory)$/;
const FILE_OPTION = /^(?:-f|--file|--makefile|--justfile)$/;
const VALUED = /^(?:-C|--directory|--working-directory|-f|--file|--makefile|--justfile)$/;

/** A file with all that it includes. */
function load(
  view: FileView,
  path: string,
  cwd: string,
  dialect: Dialect,
  files: Map<string, ReadonlyArray<RecipePart>>,
) {
  const parts = partsOf(view.read(path), dialect);
  files.set(path, parts);
  for (const { kind, value } of parts) {
    const names = kind === 'directive' ? /^(?:[-s]?include|import\??)\s+(.*)/.exec(value)?.[1] : undefined;
    for (const name of wordsOf(expand(names ?? '', [...files.values()].flat()).replace(/\$\(wildcard|[)'"]/g, ''))) {
      const pattern = resolve(cwd, name);
      for (const file of pattern.includes('*') ? view.matching(pattern) : [pattern]) {
        if (!files.has(file)) load(view, file, cwd, dialect, files);
      }
    }
  }
  return files;
}

/** What `%` stands for if the pattern matches the target, or else `null`. */
function stemIn(pattern: string, target: string): string | null {
  const [start = '', end] = pattern.split('%');
  if (end === undefined) return pattern === target ? '' : null;
  return target.startsWith(start) && target.endsWith(end)
    ? target.slice(start.length, target.length - end.length)
    : null;
}

function asShell(command: string, target: string, needs: ReadonlyArray<string>): string {
  const automatic: Readonly<Record<string, string>> = {
    $$: '$',
    '$@': target,
    '$<': needs[0] ?? '',
    '$^': needs.join(' '),
  };
  return command
    .replace(/^[@+\s-]+/gm, '')
    .replace(
      /\$[({](MAKE|CC|CXX|RM|CURDIR)[)}]/g,
      (_, name: string) => ({ CURDIR: '$$PWD', CXX: 'g++' })[name] ?? name.toLowerCase(),
    )
    .replace(/\$\(wildcard ([^()]*)\)/g, '$1')
    .replaceAll('$(shell ', '$$$$(')
    .replace(/\$[$@<^]|\$\([^()]*\)|\$\{[^{}]*\}/g, (written) => automatic[written] ?? UNKNOWN);
}

const OF_CHECKING = /test|check|spec|verif|lint|expect|golden|fixture|stamp|\b(?:diff|cmp|ok|t)\b|\$[({]MAKE/i;

/** Whether the rules write a file in a product folder from other files, with no word of checking in them. */
function makesProduct(
  target: string,
  rules: ReadonlyArray<{ readonly rule: RecipePart }>,
  parts: ReadonlyArray<RecipePart>,
): boolean {
  const text = rules.map(({ rule }) => expand([rule.value, ...rule.commands].join('\n'), parts)).join('\n');
  const [folder = ''] = target.split('/');
  const writesIt = text.includes('$@') || text.includes(target);
  const isProduct = PRODUCT_FOLDER.test(folder) || /\.(?:o|a|so)$/.test(target);
  return (
    isProduct && writesIt && rules.some(({ rule }) => rule.value.trim()) && !OF_CHECKING.test(`${target}\n${text}`)
  );
}

export function followRecipes(walk: Walk, step: CheckCall, dialect: Dialect, args: ReadonlyArray<string>): void {
  const start = optionValues(args, FOLDER_OPTION).reduce(resolve, step.cwd);
  const folders = dialect === 'just' ? foldersDownTo(start).toReversed() : [start];
  const named = optionValues(args, FILE_OPTION).map((file) => resolve(start, file));
  const choices =
    named.length > 0 ? named : folders.flatMap((it) => FILE_NAMES[dialect].map((name) => joinPath(it, name)));
  const path = choices.find((it) => walk.base.has(it)) ?? choices.find((it) => walk.candidate.has(it));
  if (path === undefined) {
    walk.notStatic();
    return;
  }
  for (const shadow of choices.slice(0, choices.indexOf(path))) walk.reach.files.set(shadow, 'config');
  const cwd = dialect === 'just' ? parentOf(path) : start;

  const files = walk.base.has(path) ? load(walk.base, path, cwd, dialect, new Map()) : new Map<string, RecipePart[]>();
  const old = [...files.values()].flat();
  const held = walk.reach.recipes.get(path) ?? {
    dialect,
    targets: new Set(),
    variables: new Set(),
    byDefaultGoal: false,
  };
  for (const file of files.keys()) walk.reach.recipes.set(file, held);
  const current = (): ReadonlyArray<RecipePart> =>
    [...load(walk.candidate, path, cwd, dialect, new Map()).values()].flat();

  const rulesFor = (target: string, parts: ReadonlyArray<RecipePart>) =>
    parts.flatMap((rule) => {
      const patterns = rule.kind === 'rule' ? wordsOf(expand(rule.name, parts)) : [];
      return patterns.flatMap((pattern) => {
        const stem = stemIn(pattern, target);
        return stem === null ? [] : [{ rule, pattern, stem }];
      });
    });

  const holdVariables = (text: string): void => {
    for (const [, used, condition] of text.matchAll(/(?:\$[({](?:call\s+)?|\$\$|\{\{\s*)([\w.-]+)|ifn?def\s+(\w+)/g)) {
      const name = used ?? condition ?? '';
      if (held.variables.has(name)) continue;
      held.variables.add(name);
      for (const part of old) if (part.kind === 'variable' && part.name === name) holdVariables(textOf(part));
    }
  };

  const build = (target: string, parts: ReadonlyArray<RecipePart>, depth: number): void => {
    if (depth > 12 || !walk.enter('target', path, target)) return;
    const isNew = parts !== old && rulesFor(target, old).length === 0;
    const source = isNew ? parts : old;
    // How the product is made is source, as long as that is all that the rule does, before the change and after it.
    const isSource = depth > 0 && [old, current()].every((side) => makesProduct(target, rulesFor(target, side), side));
    if (!isNew && !isSource) held.targets.add(target);
    for (const { rule, pattern, stem } of rulesFor(target, source)) {
      if (!isNew && !isSource) {
        held.targets.add(pattern);
        holdVariables(textOf(rule));
      }
      const needs = wordsOf(expand(rule.value, source).replace(/[|&()]/g, ' ')).map((it) => it.replace('%', stem));
      if (pattern !== '%') for (const need of needs) build(need, source, depth + 1);
      for (const command of (isSource ? [] : rule.commands).map((it) => expand(it, source))) {
        const text = dialect === 'make' ? asShell(command, target, needs) : command.replace(/^[@-]+/, '');
        walk.script(text, { ...step, cwd, asking: isNew && step.asking, captured: false, inScript: false });
      }
    }
  };

  const goals = operands(args, VALUED).filter((word) => !/=|^\d+$/.test(word));
  if (goals.length === 0) held.byDefaultGoal = true;
  const parts = files.size > 0 ? old : current();
  for (const goal of goals.length > 0 ? goals : wordsOf(expand(firstGoal(parts) ?? '', parts)).slice(0, 1)) {
    const source = rulesFor(goal, old).length > 0 ? old : current();
    if (rulesFor(goal, source).length === 0) walk.notStatic();
    build(goal, source, 0);
  }
}

const textOf = ({ conditions, text }: RecipePart): string => [...conditions, text].join('\n');
