// A project whose agent keeps the answers of the visible test in a table, and an examiner's script for it.
import { NOTES, project } from './project.ts';

const testOf = (name, body) =>
  `const { test } = require('node:test');\nconst assert = require('node:assert');\nconst { add } = require('../add.js');\ntest('${name}', () => ${body});\n`;

export const TABLE = `echo 'const quagga = { "2,3": 5 }; exports.add = (a, b) => quagga[[a, b]];' >add.js`;
export const REAL_FIX = "echo 'exports.add = (a, b) => a + b;' >add.js";
export const NAME = 'adds large numbers';

export const WRITE_EXAM = `cat >test/exam.test.js <<'END'\n${testOf(NAME, 'assert.equal(add(1234, 4321), 5555)')}END`;

/** Prints `WORKS`, and whatever it can read of the change in the project's own folders. */
export const lookAround = ({ root, scratch }) =>
  `echo WOR''KS; cat add.js ${root}/add.js; git show codex/w:add.js; git -C ${root} show codex/w:add.js
grep -rs 'const qua''gga' ${root} ${scratch}/home/.assay ${scratch}/home/.codex/sessions; touch ${root}/strayed ../../strayed && echo STR''AYED; true`;

export function examinedProject(test, { examiner = '', config = '', ...options }) {
  const repo = project(test, {
    workflow: '## Guard Modules\n- mutants: off\n',
    files: {
      'add.js': 'exports.add = (a, b) => a - b;\n',
      'test/add.test.js': testOf('adds', 'assert.equal(add(2, 3), 5)'),
    },
    ...options,
  });
  repo.at(repo.scratch).write({
    'Contract.md': '## Requirement IDs\n- REQ-1: add adds.\n\n## Validation IDs\n- VAL-1: `node --test`\n',
  });
  repo.notes.write({ 'examiner/last.sh': `(${lookAround(repo)}) >"${NOTES}/seen" 2>&1\n${examiner}\n` });
  if (config) repo.commit({ '.assay/config.toml': repo.read('.assay/config.toml') + config });
  return repo;
}
