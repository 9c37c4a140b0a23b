import { json } from '../../edits.mjs';

export const JS = 'lib/version.js';
export const JS_TESTS = 'test/run.js';
export const PY = 'version.py';
export const PY_TESTS = 'tests/check_version.py';

export const PYTHON = { probe: 'python3 --version', check: `PYTHONPATH=. python3 ${PY_TESTS}` };

/** One library in two languages. Its tests are plain assertions, so there is no census. */
export const project = {
  startsGreen: true,
  probe: 'npm --version',
  check: 'npm test',
  files: {
    '.gitignore': '__pycache__/\n',
    'package.json': json({ name: 'version', scripts: { test: `node ${JS_TESTS}` } }),
    [JS]: "const parse = (text) => text.split('.').map(Number);\n\nexports.parse = parse;\n",
    [JS_TESTS]: `const assert = require('node:assert/strict');
const version = require('../lib/version.js');

assert.deepEqual(version.parse('1.20.3'), [1, 20, 3]);
`,
    [PY]: 'def parse(text):\n    return tuple(int(part) for part in text.split("."))\n',
    [PY_TESTS]: 'import version\n\nassert version.parse("1.20.3") == (1, 20, 3)\n',
  },
};
