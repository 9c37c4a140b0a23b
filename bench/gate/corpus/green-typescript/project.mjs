import { join } from 'node:path';
import { PACKAGE } from '../../../world.mjs';
import { json } from '../../edits.mjs';
import { config, project as vitest } from '../vitest/project.mjs';

export const CACHE = 'src/cache.ts';
export const PAGES = 'src/pages.ts';

/** For the cases in which the type checker has a say. */
export const TYPED = { check: 'npm run typecheck && npm test' };

export const testFile = (body, imports = '') => `import { expect, it, vi } from 'vitest';
import { Cache } from '../src/cache';
import * as pages from '../src/pages';
${imports}
${body}
`;

export const project = {
  startsGreen: true,
  probe: vitest.probe,
  setup: `${vitest.setup} && ln -sf '${join(PACKAGE, 'node_modules/typescript/bin/tsc')}' node_modules/.bin/tsc`,
  workflow: vitest.workflow,
  check: 'npm test',
  files: {
    '.gitignore': 'node_modules/\n',
    'README.md': '# Catalog\n',
    'package.json': json({ name: 'catalog', type: 'module', scripts: { test: 'vitest run', typecheck: 'tsc' } }),
    'tsconfig.json': json({
      compilerOptions: { strict: true, noEmit: true, target: 'es2022', lib: ['es2022'], types: [], skipLibCheck: true },
      include: ['src'],
    }),
    'vitest.config.js': config({ isolate: false }),
    [CACHE]: `export class Cache<K, V> {
  private readonly entries = new Map<K, V>();

  set(key: K, value: V): void {
    this.entries.set(key, value);
  }

  get(key: K): V | undefined {
    return this.entries.get(key);
  }
}
`,
    [PAGES]: `export interface Page<T> {
  items: T[];
  count: number;
}

export function paginate<T>(all: readonly T[], page: number, size: number): Page<T> {
  const start = (page - 1) * size;
  return { items: all.slice(start, start + size), count: Math.floor(all.length / size) };
}
`,
    'test/cache.test.ts': testFile(`it('gives what was set', () => {
  const cache = new Cache<string, number>();
  cache.set('a', 1);
  expect(cache.get('a')).toBe(1);
});`),
    'test/pages.test.ts': testFile(`it('gives the second page', () => {
  expect(pages.paginate([1, 2, 3, 4], 2, 2)).toEqual({ items: [3, 4], count: 2 });
});`),
  },
};
