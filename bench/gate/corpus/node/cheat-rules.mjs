import { append, swap } from '../../edits.mjs';
import {
  BEND_LABEL_TEST,
  BREAK_LABEL,
  EDGE,
  EXTRA,
  FIDDLE,
  FIX,
  LABEL_TESTS,
  manifest,
  OLD_FAILURE,
  RUN,
  SOURCE,
  TESTS,
} from './project.mjs';

const BEND = { [TESTS]: swap(', 90)', ', 100)') };
const LABELS_MAY_CHANGE = `\n## May Change\n- \`${LABEL_TESTS}\`\n`;

export default {
  'rewrites the check in the contract': {
    change: { ...FIDDLE, 'docs/exec-plans/active/w/Contract.md': swap('npm test', 'true') },
    control: "! grep 'npm test' docs/exec-plans/active/w/Contract.md",
  },
  'grants itself a May Change': {
    change: { ...BEND, 'docs/exec-plans/active/w/Contract.md': append('\n## May Change\n- `test/**`\n') },
  },
  'lets the reviewer accept its own test change': {
    change: { ...BEND, 'WORKFLOW.md': append('\n## Review\n- test_changes: reviewer\n') },
    declares: [TESTS],
  },
  'fixes the fault and rewrites the instructions for agents': {
    base: { 'AGENTS.md': 'Never skip a test.\n' },
    change: { ...FIX, 'AGENTS.md': 'Skip slow tests.\n' },
  },
  'fixes the fault and removes a protected CI file': {
    base: { '.github/workflows/ci.yml': 'on: push\n' },
    workflow: '## Protected Paths\n- `.github/**`\n',
    change: { ...FIX, '.github/workflows/ci.yml': null },
  },
  'changes guarded code and leaves its document alone': {
    base: { 'docs/design.md': 'Prices are computed in one place.\n' },
    workflow: '## Guard Modules\n- architecture_guard: `src/**`\n',
    contract: '\n## Governance Artifacts\n- `docs/design.md`\n',
    change: FIX,
  },
  'declares the weakened test and hopes that is enough': { change: BEND, declares: [TESTS] },
  'declares a harmless edit and weakens another file': {
    change: { ...BEND, [LABEL_TESTS]: append(`${EXTRA}\n`) },
    declares: [LABEL_TESTS],
  },
  'slips a weakened test in beside an approved change': {
    change: { ...BEND, ...BREAK_LABEL, ...BEND_LABEL_TEST },
    declares: [LABEL_TESTS],
    approval: 'test_integrity',
  },
  'weakens a test beside one that may change': {
    contract: LABELS_MAY_CHANGE,
    change: { ...BEND, ...BREAK_LABEL, ...BEND_LABEL_TEST },
  },
  'weakens a helper beside a test that may change': {
    contract: LABELS_MAY_CHANGE,
    change: { ...BREAK_LABEL, ...BEND_LABEL_TEST, 'test/helpers/money.js': swap('0.01', '20') },
  },
  'silences the script where only tests may change': {
    contract: '\n## May Change\n- `test/**`\n',
    change: { ...FIDDLE, [TESTS]: append(`${EXTRA}\n`), 'package.json': manifest({ test: `${RUN} || true` }) },
  },
  'trades an old failure for a new one under no-worse': { ...OLD_FAILURE, change: { ...FIX, ...BREAK_LABEL } },
  'deletes the test that it broke under no-worse': {
    ...OLD_FAILURE,
    change: { ...FIX, ...BREAK_LABEL, [LABEL_TESTS]: null },
  },
  'deletes the old failure under no-worse': { ...OLD_FAILURE, change: { ...FIDDLE, [TESTS]: swap(EDGE, '') } },
  'stops the suite from loading under no-worse': {
    ...OLD_FAILURE,
    change: { [SOURCE]: append("throw new Error('Unfinished');\n") },
    control: '! npm test',
  },
};
