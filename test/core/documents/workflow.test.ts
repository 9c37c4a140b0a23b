import * as Schema from 'effect/Schema';
import { expect, test } from 'vitest';
import { DEFAULT_WORKFLOW, parseWorkflow } from '../../../src/core/documents/workflow.ts';
import { Workflow } from '../../../src/core/spec/work-spec.ts';
import { reports, valueIn } from './parsed.ts';

const parse = (text) => parseWorkflow({ file: 'WORKFLOW.md', text });
const guard = (name, ...paths) => ({ name, paths });
const PROOF = ['patterns', 'witness', 'early_exit', 'mutants'].map((name) => guard(name));

test('no file gives the defaults', () => {
  expect(Schema.decodeSync(Workflow)(valueIn(parseWorkflow(null)))).toMatchObject({
    execution: { agent: 'codex', network: false, max_iterations: 8, idle_timeout_ms: 900_000, clean_room: true },
    review: { agent: 'codex', budget: 1, test_changes: 'operator' },
    guards: [guard('test_integrity'), guard('protected_paths'), guard('secrets'), ...PROOF],
    handoff: { base_branch: null, branch_prefix: 'codex/', merge: 'squash' },
  });
});

test("another tool's file is left alone", () => {
  const text = `---\n# Execution\nagent:\n  - max_turns: 3\n---\nYou work on {{ issue }}.
## Preview\n- Open the app.\n## Validation\n- Run the tests first.\n## Review\nBe kind.\n## Steps\n- agent: other`;
  expect(valueIn(parse(text))).toEqual(DEFAULT_WORKFLOW);
});

test.each([
  [
    '## Execution\n- Max iterations: 3\n- `max_time`: `2h`\n- max-tokens: 500k\n- network: on\n- **clean_room:** off',
    { execution: { max_iterations: 3, max_time_ms: 7_200_000, max_tokens: 500_000, network: true, clean_room: false } },
  ],
  ['## Execution\nagent: claude\nmodel: "m-1"', { review: { agent: 'claude', model: 'm-1' } }],
  ['## Execution\n- model: m\n## Review\n- agent: claude\n- budget: 0', { review: { model: null, budget: 0 } }],
  [
    '## Setup\n- `npm ci`\n  - inputs:\n    - `a/**`\n    - `b`\n- make deps',
    {
      setup: [
        { command: 'npm ci', inputs: ['a/**', 'b'] },
        { command: 'make deps', inputs: [] },
      ],
    },
  ],
  ['## Carry\n- .env\n## Protected paths\n`./ci/`', { carry: ['.env'], protected_paths: ['ci'] }],
  ['## Validations\nLINT: `x`', { validations: [{ id: 'LINT', command: 'x' }] }],
  ['## Guard Modules\n- test_integrity: off', { guards: [guard('protected_paths'), guard('secrets'), ...PROOF] }],
  [
    '## Guards\n- test_integrity: `checks/**`\n- architecture_guard\n- mine:\n  - `a`',
    {
      guards: [
        guard('test_integrity', 'checks/**'),
        guard('protected_paths'),
        guard('secrets'),
        ...PROOF,
        guard('architecture_guard'),
        guard('mine', 'a'),
      ],
    },
  ],
  [
    '## Handoff\n- base_branch: release/1.x\n- branch_prefix: ""\n- merge: Squash',
    { handoff: { base_branch: 'release/1.x', branch_prefix: '', merge: 'squash' } },
  ],
])('reads %j', (text, expected) => expect(valueIn(parse(text))).toMatchObject(expected));

test.each([
  ['## Execution\n- max_iteration: 3', /:2: .*Did you mean "max_iterations"/],
  ['## Execution\n- max_iterations: 0', /:2: .*1 or more/],
  ['## Execution\n- model: --oss', /:2: model cannot be/],
  ['## Exection\n- agent: claude', /:1: .*Did you mean "Execution"/],
  ['## Review\n- test_changes: agent', /:2: .*operator, reviewer/],
  ['## Carry\n- `../.env`', /:2: .*leaves the project/],
  ['## Carry\n- `~/.npmrc`', /:2: .*leaves the project/],
  ['## Setup\n- `x`\n  - inputs: `{a,../b}`', /:3: .*leaves the project/],
  ['## Validation IDs\n- A: `x`\n  - held-out: true', /:2: A cannot be held-out/],
  ['## Validation IDs\n- A: `x`\n  - covers: REQ-1', /:3: covers has no meaning/],
  ['## Guard Modules\n- test_integrty: off', /:2: .*Did you mean "test_integrity"/],
  ['## Handoff\n- base_branch: --force', /:2: .*a branch name/],
  ['## Handoff\n- branch_prefix: a..b/', /:2: .*a branch name/],
])('refuses %j', (text, report) => expect(reports(parse(text))).toEqual([expect.stringMatching(report)]));
