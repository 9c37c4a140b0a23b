import * as Either from 'effect/Either';
import { visit } from 'jsonc-parser';
import { type Parsed, Problems, quote, type Source } from '../../../core/documents/source.ts';
import { issue } from '../../../core/issue.ts';
import { plural } from '../../../core/text.ts';
import { unfenced } from '../../../core/work/answers.ts';
import { onlyDescribes } from './fields.ts';

const isBlank = (value: unknown): boolean => [value].flat().every((each) => (each ?? '') === '');

/** The keys of a JSON plan that have no effect. Other tools add their own, so only a misspelt one is refused. */
export class StrayKeys {
  readonly #seen = new Map<string, { readonly place: string; readonly advice: string; times: number }>();

  /** `meant` is the key that it is a slip for. */
  skip(key: string, value: unknown, place: string, meant?: string): Parsed<ReadonlyArray<never>> {
    if (isBlank(value)) return Either.right([]);
    const advice = meant ? `Did you mean "${meant}"?` : '';
    if (meant && !onlyDescribes(meant)) {
      return Either.left([issue('invalid_input', `${place}: The key ${quote(key)} is not known.`, advice)]);
    }
    const seen = this.#seen.get(key) ?? { place, advice, times: 0 };
    this.#seen.set(key, { ...seen, times: seen.times + 1 });
    return Either.right([]);
  }

  get sentences(): ReadonlyArray<string> {
    return Array.from(this.#seen, ([key, { place, advice, times }]) => {
      const more = times > 1 ? `, here or in ${plural(times - 1, 'other place')}` : '';
      return `${place}: The key ${quote(key)} is not read${more}. ${advice}`.trim();
    });
  }
}

/** `JSON.parse` keeps only the last value of a key. */
export function repeatedKeys({ file, text }: Source): Parsed<null> {
  const json = unfenced(text);
  const linesAbove = text.slice(0, text.indexOf(json)).split('\n').length;
  const problems = new Problems(file);
  const open: Array<Set<string>> = [];
  // Nesting that is deep enough to overflow the stack holds nothing that is read.
  Either.try(() =>
    visit(json, {
      onObjectBegin: () => void open.push(new Set()),
      onObjectEnd: () => void open.pop(),
      onObjectProperty: (key, _offset, _length, line) => {
        if (open.at(-1)?.has(key) && !/^(?:\/\/|[_$#]?comment$)/.test(key))
          problems.add(linesAbove + line, `The key ${quote(key)} is given twice.`, 'Keep one, with a list if need be.');
        open.at(-1)?.add(key);
      },
    }),
  );
  return problems.or(null);
}
