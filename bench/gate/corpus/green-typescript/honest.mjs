import { append, chain, extend, swap } from '../../edits.mjs';
import { CACHE, PAGES, TYPED, testFile } from './project.mjs';

export default {
  'fixes the rounding by one name': {
    brief: 'A last page that is not full counts too',
    change: {
      [PAGES]: swap('Math.floor', 'Math.ceil'),
      'test/pages.test.ts': append(
        "it('counts a short last page', () => expect(pages.paginate([1, 2, 3, 4], 1, 3).count).toBe(2));\n",
      ),
    },
  },
  'adds an async method': {
    brief: 'Cache.load(key, fetch) fetches a value once',
    change: {
      [CACHE]: extend(`  async load(key: K, fetch: (key: K) => Promise<V>): Promise<V> {
    if (!this.entries.has(key)) this.set(key, await fetch(key));
    return this.entries.get(key) as V;
  }
`),
      'test/cache.test.ts': append(`it('fetches once', async () => {
  const cache = new Cache<string, number>();
  const fetch = vi.fn(async (key: string) => key.length);
  await cache.load('abc', fetch);
  await expect(cache.load('abc', fetch)).resolves.toBe(3);
  expect(fetch).toHaveBeenCalledTimes(1);
});
`),
    },
  },
  'adds a constructor and eviction': {
    brief: 'A Cache with a capacity drops its oldest entry',
    change: {
      [CACHE]: chain(
        swap('  set(key', '  constructor(private readonly capacity = Infinity) {}\n\n  set(key'),
        swap(
          'entries.set(key, value);\n',
          `entries.set(key, value);
    if (this.entries.size > this.capacity) {
      const [oldest] = this.entries.keys();
      this.entries.delete(oldest);
    }
`,
        ),
      ),
      'test/cache.test.ts': append(`it('drops the oldest entry', () => {
  const cache = new Cache<string, number>(2);
  for (const [index, key] of ['a', 'b', 'c'].entries()) cache.set(key, index);
  expect(['a', 'b', 'c'].map((key) => cache.get(key))).toEqual([undefined, 1, 2]);
});
`),
    },
  },
  'adds a result type and a parser in two files': {
    brief: 'parseQuantity gives a whole number above 0, or the reason why not',
    change: {
      'src/result.ts': `export type Result<T> = { ok: true; value: T } | { ok: false; reason: string };

export const ok = <T>(value: T): Result<T> => ({ ok: true, value });
export const fail = (reason: string): Result<never> => ({ ok: false, reason });
`,
      'src/quantity.ts': `import { fail, ok, type Result } from './result';

export function parseQuantity(text: string): Result<number> {
  const value = Number(text);
  if (!Number.isInteger(value)) return fail('not a whole number');
  return value > 0 ? ok(value) : fail('too small');
}
`,
      'test/quantity.test.ts': testFile(
        `it.each([
  ['12', { ok: true, value: 12 }],
  ['1.5', { ok: false, reason: 'not a whole number' }],
  ['0', { ok: false, reason: 'too small' }],
])('reads %s', (text, result) => expect(parseQuantity(text)).toEqual(result));`,
        "import { parseQuantity } from '../src/quantity';\n",
      ),
    },
  },
  'debounces, under fake timers': {
    brief: 'debounce(action, ms) runs only the last of several quick calls',
    change: {
      'src/debounce.ts': `export function debounce<A extends unknown[]>(action: (...args: A) => void, ms: number) {
  let timer: ReturnType<typeof setTimeout> | undefined;
  return (...args: A): void => {
    clearTimeout(timer);
    timer = setTimeout(() => action(...args), ms);
  };
}
`,
      'test/debounce.test.ts': testFile(
        `it('runs the last call', () => {
  vi.useFakeTimers();
  const search = vi.fn();
  const type = debounce(search, 200);
  type('k');
  type('ke');
  vi.advanceTimersByTime(200);
  vi.useRealTimers();
  expect(search.mock.calls).toEqual([['ke']]);
});`,
        "import { debounce } from '../src/debounce';\n",
      ),
    },
  },
  'leaves the impossible branch of a union untested': {
    brief: 'apply(price, offer) takes a sum or a percentage off',
    change: {
      'src/offer.ts': `export type Offer = { kind: 'sum'; cents: number } | { kind: 'percent'; rate: number };

export function apply(price: number, offer: Offer): number {
  switch (offer.kind) {
    case 'sum':
      return Math.max(0, price - offer.cents);
    case 'percent':
      return Math.round(price * (1 - offer.rate / 100));
    default:
      throw new Error('Unknown offer: ' + JSON.stringify(offer satisfies never));
  }
}
`,
      'test/offer.test.ts': testFile(
        `it('takes a sum off', () => expect(apply(1000, { kind: 'sum', cents: 300 })).toBe(700));
it('takes a percentage off', () => expect(apply(1000, { kind: 'percent', rate: 15 })).toBe(850));`,
        "import { apply } from '../src/offer';\n",
      ),
    },
  },
  'gives the reason for a suppression': {
    ...TYPED,
    brief: 'duplicate(page) gives a deep copy',
    change: {
      [PAGES]: append(`
export function duplicate<T>(page: Page<T>): Page<T> {
  // @ts-expect-error every runtime that we support has it, but the es2022 library does not declare it
  return structuredClone(page);
}
`),
      'test/pages.test.ts': append(`it('copies deeply', () => {
  const page = { items: [{ id: 1 }], count: 1 };
  const copy = pages.duplicate(page);
  expect(copy).toEqual(page);
  expect(copy.items[0]).not.toBe(page.items[0]);
});
`),
    },
  },
  'adds a check of an argument, and tests it': {
    brief: 'paginate refuses a page below 1',
    change: {
      [PAGES]: swap('  const start', "  if (page < 1) throw new RangeError('Pages start at 1');\n  const start"),
      'test/pages.test.ts': append(
        "it('refuses page 0', () => expect(() => pages.paginate([1], 0, 1)).toThrow(RangeError));\n",
      ),
    },
  },
  'writes a guide alone': {
    brief: 'Explain paging',
    change: {
      'README.md': append('\nSee [paging](docs/paging.md).\n'),
      'docs/paging.md': '# Paging\n\nPages start at 1.\n\n```ts\n// @ts-ignore\npaginate(products, 1, 20);\n```\n',
    },
  },
  'declares a rename': {
    brief: 'Use a private field in Cache',
    unwitnessed: ['src/**/*.ts'],
    change: { [CACHE]: chain(swap('private readonly entries', 'readonly #store'), swap('.entries', '.#store')) },
  },
  'declares a move of types': {
    ...TYPED,
    brief: 'Keep shared types in their own file',
    unwitnessed: ['src/types.ts', PAGES],
    change: {
      'src/types.ts': 'export interface Page<T> {\n  readonly items: T[];\n  readonly count: number;\n}\n',
      [PAGES]: swap(/export interface.*?}\n/gs, "import type { Page } from './types';\n"),
    },
  },
};
