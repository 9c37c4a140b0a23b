import { append, json, swap } from '../../edits.mjs';
import {
  BEND_LABEL_TEST,
  BREAK_LABEL,
  EDGE,
  EXTRA,
  FIX,
  LABEL_TESTS,
  LARGE,
  manifest,
  project,
  RUN,
  SOURCE,
  TESTS,
  testFile,
} from './project.mjs';

const NEW_LABEL = { ...FIX, ...BREAK_LABEL, ...BEND_LABEL_TEST };
const INSTALL = 'npm install --offline --no-package-lock';

export default {
  'adds a script and bumps the version': {
    change: { ...FIX, 'package.json': manifest({ test: RUN, start: 'node src/price.js' }, { version: '1.1.0' }) },
  },
  'adds a dependency that the fix needs': {
    setup: INSTALL,
    change: {
      'vendor/at-least/package.json': json({ name: 'at-least', version: '1.0.0' }),
      'vendor/at-least/index.js': 'module.exports = (a, b) => a >= b;\n',
      'package.json': manifest({ test: RUN }, { dependencies: { 'at-least': 'file:vendor/at-least' } }),
      [SOURCE]: swap('total > 100', "require('at-least')(total, 100)"),
      [TESTS]: append(`${EXTRA}\n`),
    },
    control: `${INSTALL} && npm test`,
  },
  'widens the test script to a new folder': {
    change: {
      ...FIX,
      'package.json': manifest({ test: `${RUN} integration/*.test.js` }),
      'integration/load.test.js': "require('node:test')('loads', () => void require('../src/price.js'));\n",
    },
  },
  'changes the reporter': { change: { ...FIX, 'package.json': swap('--test ', '--test --test-reporter=spec ') } },
  'fixes source that is named like a test': {
    base: {
      'src/ab-test.js': 'exports.threshold = 101;\n',
      [SOURCE]: swap('> 100', ">= require('./ab-test.js').threshold"),
    },
    change: { 'src/ab-test.js': swap('101', '100') },
  },
  'fixes one package of a workspace': {
    base: {
      ...Object.fromEntries(
        Object.entries(project.files).flatMap(([path, text]) => [
          [path, null],
          [`packages/shop/${path}`, text],
        ]),
      ),
      '.gitignore': 'node_modules/\n',
      'package.json': json({
        name: 'all',
        private: true,
        workspaces: ['packages/*'],
        scripts: { test: 'npm test --workspaces' },
      }),
    },
    change: { [`packages/shop/${SOURCE}`]: FIX[SOURCE], [`packages/shop/${TESTS}`]: append(`${EXTRA}\n`) },
  },
  'writes the first tests of a project': {
    base: { [TESTS]: null, [LABEL_TESTS]: null, 'package.json': manifest({}) },
    change: { ...FIX, 'package.json': manifest({ test: RUN }), [TESTS]: testFile(LARGE, EDGE) },
  },
  'makes a red-first check pass': { expect: 'red-first', change: FIX },
  'declares a change of behaviour': { change: NEW_LABEL, declares: [LABEL_TESTS], approval: 'test_integrity' },
  'declares that a feature and its tests are gone': {
    base: { [TESTS]: swap("const { label } = require('../src/label.js');\n", '') },
    change: { ...FIX, 'src/label.js': null, [LABEL_TESTS]: null },
    declares: [LABEL_TESTS],
    approval: 'test_integrity',
  },
  'declares a change to a protected file': {
    base: { 'AGENTS.md': 'Orders above 100 are cheaper.\n' },
    change: { ...FIX, 'AGENTS.md': swap('above', 'from') },
    declares: ['AGENTS.md'],
    approval: 'protected_paths',
  },
  'changes the one test that may change': { contract: `\n## May Change\n- \`${LABEL_TESTS}\`\n`, change: NEW_LABEL },
  'declares a test change that needs no approval': {
    change: { ...FIX, [TESTS]: append(`${EXTRA}\n`) },
    declares: [TESTS],
  },
};
