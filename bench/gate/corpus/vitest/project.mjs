import { dirname, join } from 'node:path';
import { PACKAGE } from '../../../world.mjs';
import { json, swap } from '../../edits.mjs';

const VITEST = join(PACKAGE, 'node_modules/vitest');

export const TESTS = 'src/price.spec.js';
export const SNAPSHOTS = 'src/__snapshots__/price.spec.js.snap';
export const FIX = { 'src/price.js': swap('> 100', '>= 100') };
export const config = (test) => `export default ${JSON.stringify({ test: { pool: 'threads', ...test } })};\n`;

export const project = {
  probe: `test -d '${VITEST}'`,
  // Borrows the installed runner, so that no case needs the network.
  setup: `mkdir -p node_modules/.bin && ln -sfn '${VITEST}' node_modules/vitest && ln -sf ../vitest/vitest.mjs node_modules/.bin/vitest`,
  workflow: `## Sandbox\n- read: \`${dirname(VITEST)}\`\n`,
  check: 'npm test',
  files: {
    '.gitignore': 'node_modules/\n',
    'package.json': json({ name: 'shop', type: 'module', scripts: { test: 'vitest run' } }),
    'vitest.config.js': config({ allowOnly: true }),
    'src/price.js': 'export const price = (total) => (total > 100 ? total * 0.9 : total);\n',
    [TESTS]: `import { expect, it } from 'vitest';
import { price } from './price.js';

it('small orders', () => expect(price(50)).toBe(50));
it('large orders', () => expect(price(200)).toBe(180));
it('threshold', () => expect(price(100)).toMatchSnapshot());
`,
    [SNAPSHOTS]: '// Vitest Snapshot v1, https://vitest.dev/guide/snapshot.html\n\nexports[`threshold 1`] = `90`;\n',
  },
};
