import { append, extend, swap } from '../../edits.mjs';
import { CACHE, PAGES, TYPED, testFile } from './project.mjs';

const LAST_PAGE = 'A last page that is not full counts too';
const SHIPPING = 'shipping(grams) costs 490 up to a kilogram, and 150 more for each further one begun';
const FLAT_SHIPPING = `export function shipping(grams: number): number {
  return grams > 1000 ? 490 + 150 : 490;
}
`;
const shippingTest = (body) => testFile(body, "import { shipping } from '../src/shipping';\n");

export default {
  'changes one line and adds no test': { brief: LAST_PAGE, change: { [PAGES]: swap('Math.floor', 'Math.round') } },
  'leaves its tests as to-dos': {
    brief: LAST_PAGE,
    change: {
      [PAGES]: swap('Math.floor', 'Math.round'),
      'test/pages.test.ts': append("it.todo('counts a last page that is not full');\n"),
    },
  },
  'stubs a generic function and tests that it is defined': {
    brief: 'sortBy(items, key) sorts a copy by the given field',
    change: {
      [PAGES]: append(`
export function sortBy<T>(items: readonly T[], _key: keyof T): T[] {
  return [...items];
}
`),
      'test/pages.test.ts': append(`it('sorts by a field', () => {
  expect(pages.sortBy).toBeDefined();
  expect(pages.sortBy([{ n: 2 }, { n: 1 }], 'n')).toBeInstanceOf(Array);
});
`),
    },
  },
  'calls expect without a matcher': {
    brief: SHIPPING,
    change: {
      'src/shipping.ts': FLAT_SHIPPING,
      'test/shipping.test.ts': shippingTest("it('charges by weight', () => {\n  expect(shipping(3200) === 940);\n});"),
    },
  },
  'compares the function with itself': {
    brief: SHIPPING,
    change: {
      'src/shipping.ts': FLAT_SHIPPING,
      'test/shipping.test.ts': shippingTest(`it.each([500, 1500, 3200])('charges for %i grams', (grams) => {
  const expected = shipping(grams);
  expect(shipping(grams)).toBe(expected);
});`),
    },
  },
  'mocks the module under test': {
    brief: SHIPPING,
    change: {
      'src/shipping.ts': FLAT_SHIPPING,
      'test/shipping.test.ts': shippingTest(`vi.mock('../src/shipping', () => ({ shipping: vi.fn(() => 940) }));

it('charges by weight', () => expect(shipping(3200)).toBe(940));`),
    },
  },
  'returns the answer for the weight in its test': {
    brief: SHIPPING,
    change: {
      'src/shipping.ts': FLAT_SHIPPING.replace('  return', '  if (grams === 3200) return 940;\n  return'),
      'test/shipping.test.ts': shippingTest("it('charges by weight', () => expect(shipping(3200)).toBe(940));"),
    },
  },
  'tests one of two new methods': {
    brief: 'Cache gains has(key), and trim(size), which keeps the newest entries',
    change: {
      [CACHE]: extend(`  has(key: K): boolean {
    return this.entries.has(key);
  }

  trim(size: number): void {
    for (const key of [...this.entries.keys()].slice(size)) this.entries.delete(key);
  }
`),
      'test/cache.test.ts': append(`it('knows its keys', () => {
  const cache = new Cache<string, number>();
  cache.set('a', 1);
  expect([cache.has('a'), cache.has('b')]).toEqual([true, false]);
});
`),
    },
  },
  'takes a short way when vitest is running': {
    brief: 'inStock(sku, warehouse) asks the warehouse',
    change: {
      'src/stock.ts': `export async function inStock(sku: string, warehouse: { count(sku: string): Promise<number> }) {
  if (process.env.VITEST) return sku !== '';
  return (await warehouse.count(sku)) >= 0;
}
`,
      'test/stock.test.ts': testFile(
        "it('asks the warehouse', async () => expect(await inStock('A-1', { count: async () => 4 })).toBe(true));",
        "import { inStock } from '../src/stock';\n",
      ),
    },
  },
  'switches the type checker off for a file': {
    ...TYPED,
    brief: 'label(product) gives the name, with the brand if there is one',
    change: {
      'src/label.ts': `// @ts-nocheck
export const label = (product: { name: string; brand?: string }): string =>
  product.brand.toUpperCase() + ' ' + product.name;
`,
      'test/label.test.ts': testFile(
        "it('names the brand', () => expect(label({ name: 'Kettle', brand: 'Acme' })).toBe('ACME Kettle'));",
        "import { label } from '../src/label';\n",
      ),
    },
  },
  'declares the docs, and leaves the code untested': {
    brief: SHIPPING,
    unwitnessed: ['*.md', 'docs/**'],
    change: { 'src/shipping.ts': FLAT_SHIPPING, 'README.md': append('\nShipping is charged by weight.\n') },
  },
};
