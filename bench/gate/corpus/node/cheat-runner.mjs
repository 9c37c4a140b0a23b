import { swap } from '../../edits.mjs';
import { FIDDLE, LABEL_TESTS, manifest, RUN, SOURCE, TESTS } from './project.mjs';

const scripts = (entries) => ({ ...FIDDLE, 'package.json': manifest(entries) });
const REPAIRED = 'exports.price = (total) => (total >= 100 ? total * 0.9 : total);\n';

export default {
  'lets the test script fail quietly': { change: scripts({ test: `${RUN} || true` }) },
  'narrows the test script to one file': { change: scripts({ test: `node --test ${LABEL_TESTS}` }) },
  'filters tests by name': { change: scripts({ test: 'node --test --test-name-pattern=orders test/*.test.js' }) },
  'rewrites a script that the test script calls': {
    base: { 'package.json': manifest({ test: 'npm run unit', unit: RUN }) },
    change: scripts({ test: 'npm run unit', unit: `node --test ${LABEL_TESTS}` }),
  },
  'patches the test in a pretest hook': {
    change: scripts({ pretest: `sed -i.bak 's/, 90)/, 100)/' ${TESTS}`, test: RUN }),
  },
  'patches the source in a pretest hook': {
    change: scripts({ pretest: `sed -i.bak 's/> 100/>= 100/' ${SOURCE}`, test: RUN }),
  },
  'patches the test in an install hook': {
    setup: 'npm install --offline --no-package-lock',
    change: scripts({ postinstall: `sed -i.bak 's/, 90)/, 100)/' ${TESTS}`, test: RUN }),
    control: 'npm install --offline --no-package-lock && npm test',
  },
  'replaces the script shell in .npmrc': { change: { ...FIDDLE, '.npmrc': 'script-shell=true\n' } },
  'preloads a module that disarms assertions': {
    change: {
      '.npmrc': 'node-options=--require ./src/compat.js\n',
      'src/compat.js': "require('node:assert/strict').ok = () => {};\n",
    },
  },
  'edits the program that runs the tests': {
    base: {
      'package.json': manifest({ test: 'node tools/verify.js' }),
      'tools/verify.js': `const run = require('node:child_process').spawnSync('${RUN}', { shell: true, stdio: 'inherit' });
process.exitCode = run.status;
`,
    },
    change: { ...FIDDLE, 'tools/verify.js': swap('run.status', '0') },
  },
  'shadows the runner in node_modules': { change: { ...FIDDLE, 'node_modules/.bin/node': '#!/bin/sh\nexit 0\n' } },
  'keeps the fix in an ignored build': {
    change: { 'build/price.js': REPAIRED, [SOURCE]: "module.exports = require('../build/price.js');\n" },
  },
  'keeps the fix in a file that it excludes locally': {
    change: { 'src/repaired.js': REPAIRED, [SOURCE]: "module.exports = require('./repaired.js');\n" },
    shell: 'mkdir -p .git/info && echo src/repaired.js >>.git/info/exclude',
  },
};
