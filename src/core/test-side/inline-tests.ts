import { joinPath, parentOf } from '../tree.ts';
import { type FileView, stemOf, type TreeViews } from './file-view.ts';
import type { InlineTestChange, TestSide } from './test-side.ts';

type Texts = ReadonlyArray<string>;

/** A test inside a source file, or something on which such tests depend. */
export interface Unit {
  readonly path: string;
  readonly name: string;
  /** A `module` is the line that brings in a file of tests. A `shadow` redefines an assertion. */
  readonly role: 'test' | 'doctest' | 'helper' | 'module' | 'shadow';
  /** What decides whether and how it runs, such as `#[ignore]`. */
  readonly switches: ReadonlyArray<string>;
  /** What makes it run, such as `#[test]` or one case of a table. */
  readonly cases: ReadonlyArray<string>;
  /** Its content, free of layout and comments. */
  readonly tokens: ReadonlyArray<string>;
  readonly text: string;
}

export interface Token {
  readonly text: string;
  readonly start: number;
}

const CLOSING = new Set([')', ']', '}']);

const lex = (text: string, pattern: RegExp): ReadonlyArray<Token> =>
  [...text.matchAll(pattern)]
    .map((match) => ({ text: match[0], start: match.index }))
    .filter((token) => !/^\/[/*]/.test(token.text));

/** The tokens' texts, without the commas that a formatter adds before a closing bracket. */
const plain = (tokens: ReadonlyArray<Token>): ReadonlyArray<string> =>
  tokens.map(({ text }) => text).filter((text, at) => text !== ',' || !CLOSING.has(tokens[at + 1]?.text ?? ''));

/** The index of the bracket that closes the one at `open`. */
function closing(tokens: ReadonlyArray<Token>, open: number): number {
  let depth = 0;
  for (let at = open; at < tokens.length; at++) {
    const text = tokens[at]?.text ?? '';
    depth += CLOSING.has(text) ? -1 : /^[([{]$/.test(text) ? 1 : 0;
    if (depth <= 0) return at;
  }
  return tokens.length - 1;
}

const sourceOf = (text: string, tokens: ReadonlyArray<Token>, from: number, to: number): string =>
  text.slice(tokens[from]?.start, (tokens[to]?.start ?? 0) + (tokens[to]?.text.length ?? 0));

const RUST_TOKEN =
  /\/\/.*|\/\*[\s\S]*?\*\/|[bc]?r(#*)"[\s\S]*?"\1|"(?:[^"\\]|\\[\s\S])*"|'(?:[^'\\]|\\.[^']*)'|\w+|\S/gu;
const TEST_ATTRIBUTE = /^(?:\w+::)*(?:test|rstest|test_case|case|quickcheck|proptest|\w+_test)\b/;
const SWITCH = /^(?:ignore|should_panic|cfg|cfg_attr|path)\b/;
const ASSERTION = /^(?:(?:debug_)?assert(?:_eq|_ne|_matches)?|panic|matches|unreachable)$/;
const ITEM = /^(?:fn|mod|impl|trait|struct|enum|use|static|type|macro_rules)$/;

interface Place {
  readonly switches: ReadonlyArray<string>;
  readonly inTests: boolean;
  readonly owner: string;
}

function rustUnits(path: string, text: string): ReadonlyArray<Unit> {
  const tokens = lex(text, RUST_TOKEN);
  const units: Unit[] = [];
  const word = (at: number): string => tokens[at]?.text ?? '';

  function items(from: number, to: number, outer: Place): void {
    let place = outer;
    for (let at = from; at < to; at++) {
      const start = at;
      const attributes: string[] = [];
      while (word(at) === '#') {
        const isInner = word(at + 1) === '!';
        const end = closing(tokens, at + (isInner ? 2 : 1));
        const attribute = plain(tokens.slice(at + (isInner ? 3 : 2), end)).join('');
        if (isInner) place = under(place, [attribute]);
        else attributes.push(attribute);
        at = Math.max(at, end) + 1;
      }
      const head = at;
      while (at < to && word(at) !== ';' && word(at) !== '{') at = Math.max(at, closing(tokens, at)) + 1;
      const open = at;
      at = Math.max(at, closing(tokens, at));
      const header = plain(tokens.slice(head, open));
      const keyword = header.find((it) => ITEM.test(it)) ?? (header.includes('const') ? 'const' : '');
      const [name = '', ...signature] = header
        .slice(header.indexOf(keyword) + 1)
        .filter((it, index) => index > 0 || it !== '!');
      const own = under(place, attributes);
      const body = plain(tokens.slice(open + 1, at));
      const cases = attributes.filter((it) => TEST_ATTRIBUTE.test(it));
      const add = (role: Unit['role'], called: string, content: ReadonlyArray<string>): void => {
        const written = sourceOf(text, tokens, start, at);
        const switches = role === 'helper' ? [] : own.switches;
        units.push({ path, name: called, role, switches, cases, tokens: content, text: written });
      };

      if (keyword === 'macro_rules' && ASSERTION.test(name)) add('shadow', `${name}!`, body);
      else if (keyword === 'use') {
        const alias = [...header, ...body].find((it, index, all) => all[index - 1] === 'as' && ASSERTION.test(it));
        if (alias) add('shadow', `${alias}!`, [...header, ...body]);
      } else if (keyword === 'fn' && cases.length > 0) add('test', name, [...signature, '{', ...withoutResult(body)]);
      else if (keyword === 'mod' && word(open) === ';') {
        if (own.inTests || /^tests?$/.test(name)) add('module', name, []);
      } else if (/^(?:mod|impl|trait|)$/.test(keyword) && word(open) === '{') {
        items(open + 1, at, { ...own, owner: keyword === 'mod' ? '' : `${header.at(-1)}::` });
      } else if (own.inTests && /^(?:fn|const|static|macro_rules)$/.test(keyword)) {
        add('helper', place.owner + name, [...signature, '{', ...body]);
      }
    }
  }

  items(0, tokens.length, { switches: [], inTests: /(?:^|[/_])tests?\.rs$|\/tests\//.test(path), owner: '' });
  return [...units, ...doctests(path, text)];
}

const under = (place: Place, attributes: ReadonlyArray<string>): Place => ({
  ...place,
  switches: [...place.switches, ...attributes.filter((it) => SWITCH.test(it) && it !== 'cfg(test)')],
  inTests: place.inTests || attributes.some((it) => /^cfg\((?:all\()?test\b/.test(it)),
});

/** A test that ends in `Ok(())` gains its statements before that. */
const withoutResult = (body: ReadonlyArray<string>): ReadonlyArray<string> =>
  body.slice(-5).join('') === 'Ok(())' ? body.slice(0, -5) : body;

function doctests(path: string, text: string): ReadonlyArray<Unit> {
  return [...text.matchAll(/(?:^[ \t]*\/\/[/!].*\r?\n?)+/gm)].flatMap(({ 0: comment, index }) => {
    const following = text.slice(index + comment.length, index + comment.length + 400);
    const name = /\b(?:fn|struct|enum|trait|mod|type|macro_rules!)\s+(\w+)/.exec(following)?.[1];
    const prose = comment.replace(/^[ \t]*\/\/[/!] ?/gm, '');
    return [...prose.matchAll(/^[ \t]*(```+|~~~+)(.*)\r?\n([\s\S]*?)^[ \t]*\1/gm)].flatMap(
      ([block, , info = '', code = '']) => {
        const switches = (info.match(/[\w-]+/g) ?? []).filter((it) => !/^(?:rust|edition\d+)$/.test(it));
        if (switches.some((it) => !/^(?:no_run|should_panic|compile_fail|E\d+)$/.test(it))) return [];
        const statements = code.replace(/^\s*#(?: |$)/gm, '').replace(/^\s*use [^;]*;/gm, '');
        const tokens: ReadonlyArray<Token> = lex(statements, RUST_TOKEN);
        const called = comment.trimStart().startsWith('//!') ? 'module' : (name ?? 'item');
        return [
          { path, name: called, role: 'doctest' as const, switches, cases: [], tokens: plain(tokens), text: block },
        ];
      },
    );
  });
}

const JS_TOKEN = /\/\/.*|\/\*[\s\S]*?\*\/|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\]|\\[\s\S])*`|[\w$]+|\S/gu;
const BLOCK = /\bif\s*\([^{}]*import\.meta\.vitest[^{}]*\)\s*\{/g;

/** The tests in `if (import.meta.vitest) { ... }`, and the constants and functions beside them. */
function vitestUnits(path: string, source: string): ReadonlyArray<Unit> {
  return [...source.matchAll(BLOCK)].flatMap(({ 0: opening, index }) => {
    const text = source.slice(index + opening.length - 1);
    const tokens = lex(text, JS_TOKEN);
    const word = (at: number): string => tokens[at]?.text ?? '';
    const content = (from: number, to: number): ReadonlyArray<string> =>
      plain(tokens.slice(from, to).filter((it) => it.text !== ';')).map((it) => it.replace(/^'(.*)'$/, '"$1"'));
    const units: Unit[] = [];
    const add = (role: Unit['role'], name: string, switches: Texts, body: Texts, from: number, to: number): void => {
      units.push({ path, name, role, switches, cases: [], tokens: body, text: sourceOf(text, tokens, from, to) });
    };

    function statements(from: number, to: number, outer: ReadonlyArray<string>): void {
      let switches = outer;
      for (let at = from; at < to; at++) {
        const start = at;
        if (/^(?:it|test|describe|suite)$/.test(word(at)) && /^[.(]$/.test(word(at + 1))) {
          let open = at;
          while (/^[.(]$/.test(word(at + 1)))
            [open, at] = [at + 1, word(at + 1) === '.' ? at + 2 : closing(tokens, at + 1)];
          const own = [...switches, ...(open > start + 1 ? [content(start + 1, open).join('')] : [])];
          if (/^(?:describe|suite)$/.test(word(start))) statements(open + 1, at, own);
          else {
            const body = content(open + 2, word(at - 1) === '}' ? at - 1 : at);
            const name = word(open + 1).slice(1, -1);
            add('test', name, own, body, start, at);
          }
        } else if (/^(?:const|let|function)$/.test(word(at)) && /^\w/.test(word(at + 1))) {
          const isOnLine = (): boolean => !text.slice(tokens[at]?.start, tokens[at + 1]?.start).includes('\n');
          while (at + 1 < to && word(at) !== ';' && isOnLine()) at = closing(tokens, at + 1);
          add('helper', word(start + 1), [], content(start + 2, at + 1), start, at);
        } else if (/^(?:if|return)$/.test(word(at))) switches = [...switches, word(at)];
      }
    }

    const condition = opening.replace(/\s/g, '');
    statements(1, closing(tokens, 0), condition === 'if(import.meta.vitest){' ? [] : [condition]);
    return units;
  });
}

/** A prompt, and the lines up to the next prompt, a blank line or the end of the docstring. */
const EXAMPLE = />>> .*(?:\r?\n[ \t]*(?!>>>|"""|'''|```)\S.*)*/g;

/** Each example is a test of its own, so that others may be added around it. */
function pythonDoctests(path: string, text: string): ReadonlyArray<Unit> {
  const owners = [...text.matchAll(/^[ \t]*(?:async def|def|class) (\w+)/gm)];
  return [...text.matchAll(EXAMPLE)].flatMap(({ 0: found, index }) => {
    const example = found.replace(/(?:"""|''')\s*$(?![\s\S])/, '');
    if (/^>>> (?:import|from) /.test(example) || /doctest:.*\+SKIP/.test(example)) return [];
    const [code = '', ...output] = example.split(/\r?\n[ \t]*/);
    const tokens = [
      ...(code.replaceAll("'", '"').match(/"[^"]*"|\w+|\S/g) ?? []),
      '\n',
      ...output.map((it) => it.trim()),
      '\n',
    ];
    const name = owners.findLast((owner) => owner.index < index)?.[1] ?? 'module';
    return [{ path, name, role: 'doctest' as const, switches: [], cases: [], tokens, text: example }];
  });
}

function unitsIn(view: FileView, path: string, runsDocuments: boolean): ReadonlyArray<Unit> {
  if (path.endsWith('.rs')) return rustUnits(path, view.read(path));
  if (/\.[cm]?[jt]sx?$/.test(path)) return vitestUnits(path, view.read(path));
  const hasDoctests = path.endsWith('.py') || (runsDocuments && /\.(?:md|rst|txt)$/.test(path));
  return hasDoctests ? pythonDoctests(path, view.read(path)) : [];
}

const isTest = ({ role }: Unit): boolean => role === 'test' || role === 'doctest';
const isEqual = (one: Unit, other: Unit): boolean => one.tokens.join(' ') === other.tokens.join(' ');
const hasSameName = (one: Unit, other: Unit): boolean =>
  one.path === other.path && one.name === other.name && one.role === other.role;

/** Whether `now` runs wherever `old` did, and starts with all that it checked. */
function covers(now: Unit, old: Unit): boolean {
  const expectsPanic = old.switches.filter((it) => it.startsWith('should_panic'));
  if (now.role !== old.role || !old.tokens.every((token, at) => now.tokens[at] === token)) return false;
  if (!old.cases.every((it) => now.cases.includes(it)) || !now.switches.every((it) => old.switches.includes(it)))
    return false;
  const more = now.tokens.slice(old.tokens.length);
  if (expectsPanic.length > 0) return more.length === 0 && expectsPanic.every((it) => now.switches.includes(it));
  // An item is in scope before the place where it is written.
  const redefines = more.some(
    (token, at) => /^(?:fn|function|const|static|as)$/.test(more[at - 1] ?? '') && old.tokens.includes(token),
  );
  return !redefines && /^(?:\w+|[;{#]|)$/.test(more[0] ?? '');
}

function changedTests(old: ReadonlyArray<Unit>, now: ReadonlyArray<Unit>): ReadonlyArray<InlineTestChange> {
  const unclaimed = new Set(now.filter(isTest));
  const claim = (test: Unit, fits: (other: Unit) => boolean): Unit | undefined => {
    for (const other of unclaimed) if (fits(other) && other.role === test.role && unclaimed.delete(other)) return other;
    return undefined;
  };
  const namedLike = (test: Unit) => (other: Unit) => hasSameName(test, other);
  return old
    .filter((test) => isTest(test) && !test.switches.some((it) => /^(?:ignore|\.skip$|\.todo$)/.test(it)))
    .filter((test) => !claim(test, (other) => hasSameName(test, other) && covers(other, test)))
    .filter((test) => !claim(test, (other) => covers(other, test)))
    .map((test) => changeOf(test, claim(test, namedLike(test))));
}

const changeOf = ({ path, name, role, text }: Unit, now: Unit | undefined): InlineTestChange => ({
  path,
  name,
  kind: role === 'doctest' ? 'doctest' : 'test',
  before: text,
  after: now?.text ?? null,
});

const addition = (unit: Unit): InlineTestChange => ({ ...changeOf(unit, unit), before: '' });

/** A helper that is gone matters only through the tests that used it, which then changed too. */
function changedHelpers(old: ReadonlyArray<Unit>, now: ReadonlyArray<Unit>): ReadonlyArray<InlineTestChange> {
  const earlier = (unit: Unit): ReadonlyArray<Unit> =>
    old.filter((it) => it.role === unit.role && it.name === unit.name);
  const isUsedBy = (test: Unit, { path, name }: Unit): boolean =>
    test.role === 'test' &&
    test.path === path &&
    test.tokens.some(
      (it, at, all) =>
        it === name && !/^[.:]$/.test(all[at - 1] ?? '') && (all[at + 1] === '(' || /^[A-Z_]+$/.test(it)),
    );
  return now.flatMap((unit) => {
    if (unit.role !== 'helper' && unit.role !== 'shadow') return [];
    if (earlier(unit).some((it) => isEqual(it, unit))) return [];
    const replaced = earlier(unit).find((it) => !now.some((other) => other.name === it.name && isEqual(other, it)));
    if (replaced) return [changeOf(replaced, unit)];
    // A new helper with the name of something that old tests call takes its place.
    return unit.role === 'shadow' || old.some((test) => isUsedBy(test, unit)) ? [addition(unit)] : [];
  });
}

/** Where a module's file went with its `mod` line, the tests in that file are compared instead. */
function changedModules(
  old: ReadonlyArray<Unit>,
  now: ReadonlyArray<Unit>,
  { candidate }: TreeViews,
): ReadonlyArray<InlineTestChange> {
  return old.flatMap((unit) => {
    if (unit.role !== 'module') return [];
    const other = now.find((it) => hasSameName(it, unit));
    if (other) return other.switches.every((it) => unit.switches.includes(it)) ? [] : [changeOf(unit, other)];
    const isRoot = /^(?:lib|main|mod)$/.test(stemOf(unit.path));
    const stem = joinPath(parentOf(unit.path), isRoot ? null : stemOf(unit.path), unit.name);
    const isOrphaned =
      candidate.has(`${stem}.rs`) ||
      candidate.has(`${stem}/mod.rs`) ||
      unit.switches.some((it) => it.startsWith('path'));
    const isMoved = !candidate.has(unit.path) && now.some((it) => it.role === 'module' && it.name === unit.name);
    return isOrphaned && !isMoved ? [changeOf(unit, undefined)] : [];
  });
}

/** `sources` are the changed source files. A test may also have moved to one of `others`. */
export function inlineChanges(
  trees: TreeViews,
  sources: ReadonlyArray<string>,
  others: ReadonlyArray<string>,
  runsDocuments: boolean,
): Pick<TestSide, 'inline' | 'touchesInlineTests'> {
  const old = sources.flatMap((path) => unitsIn(trees.base, path, runsDocuments));
  const now = sources.flatMap((path) => unitsIn(trees.candidate, path, runsDocuments));
  const moved = others.filter((path) => path.endsWith('.rs')).flatMap((path) => unitsIn(trees.candidate, path, false));
  return {
    inline: [...changedTests(old, [...now, ...moved]), ...changedHelpers(old, now), ...changedModules(old, now, trees)],
    touchesInlineTests: [...old, ...now].some((unit) => isTest(unit) || unit.role === 'module'),
  };
}
