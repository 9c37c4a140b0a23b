import { closing, lex, plain, sourceOf, type Token, type Unit } from './unit.ts';

const TOKEN = /\/\/.*|\/\*[\s\S]*?\*\/|[bc]?r(#*)"[\s\S]*?"\1|"(?:[^"\\]|\\[\s\S])*"|'(?:[^'\\]|\\.[^']*)'|\w+|\S/gu;
const TEST_ATTRIBUTE = /^(?:\w+::)*(?:test|rstest|test_case|case|quickcheck|proptest|\w+_test)\b/;
const SWITCH = /^(?:ignore|should_panic|cfg|cfg_attr|path)\b/;
const ASSERTION = /^(?:(?:debug_)?assert(?:_eq|_ne|_matches)?|panic|matches|unreachable)$/;
const ITEM = /^(?:fn|mod|impl|trait|struct|enum|use|static|type|macro_rules)$/;

interface Place {
  readonly switches: ReadonlyArray<string>;
  readonly inTests: boolean;
  readonly owner: string;
}

export function rustUnits(path: string, text: string): ReadonlyArray<Unit> {
  const tokens = lex(text, TOKEN);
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
        const switches = role === 'helper' ? [] : own.switches;
        units.push({
          path,
          name: called,
          role,
          switches,
          cases,
          tokens: content,
          text: sourceOf(text, tokens, start, at),
        });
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
        const tokens: ReadonlyArray<Token> = lex(statements, TOKEN);
        const called = comment.trimStart().startsWith('//!') ? 'module' : (name ?? 'item');
        return [
          { path, name: called, role: 'doctest' as const, switches, cases: [], tokens: plain(tokens), text: block },
        ];
      },
    );
  });
}
