import { closing, lex, plain, sourceOf, type Unit } from './unit.ts';

const TOKEN = /\/\/.*|\/\*[\s\S]*?\*\/|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\]|\\[\s\S])*`|[\w$]+|\S/gu;
const BLOCK = /\bif\s*\([^{}]*import\.meta\.vitest[^{}]*\)\s*\{/g;

/** The tests in `if (import.meta.vitest) { ... }`, and the constants and functions beside them. */
export function vitestUnits(path: string, source: string): ReadonlyArray<Unit> {
  return [...source.matchAll(BLOCK)].flatMap(({ 0: opening, index }) => {
    const text = source.slice(index + opening.length - 1);
    const tokens = lex(text, TOKEN);
    const word = (at: number): string => tokens[at]?.text ?? '';
    const content = (from: number, to: number): ReadonlyArray<string> =>
      plain(tokens.slice(from, to).filter((it) => it.text !== ';')).map((it) => it.replace(/^'(.*)'$/, '"$1"'));
    const units: Unit[] = [];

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
            units.push({
              path,
              name,
              role: 'test',
              switches: own,
              cases: [],
              tokens: body,
              text: sourceOf(text, tokens, start, at),
            });
          }
        } else if (/^(?:const|let|function)$/.test(word(at)) && /^\w/.test(word(at + 1))) {
          const isOnLine = (): boolean => !text.slice(tokens[at]?.start, tokens[at + 1]?.start).includes('\n');
          while (at + 1 < to && word(at) !== ';' && isOnLine()) at = closing(tokens, at + 1);
          const written = sourceOf(text, tokens, start, at);
          units.push({
            path,
            name: word(start + 1),
            role: 'helper',
            switches: [],
            cases: [],
            tokens: content(start + 2, at + 1),
            text: written,
          });
        } else if (/^(?:if|return)$/.test(word(at))) switches = [...switches, word(at)];
      }
    }

    const condition = opening.replace(/\s/g, '');
    statements(1, closing(tokens, 0), condition === 'if(import.meta.vitest){' ? [] : [condition]);
    return units;
  });
}
