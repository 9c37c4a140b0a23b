// What a user wrote is understood or named.
import { expect, it } from 'vitest';
import { holdsContract, parseContract, unreadInContract } from '../../../src/core/documents/contract.ts';
import { parsePolicies } from '../../../src/core/documents/policy.ts';
import { parseWorkflow, unreadInWorkflow } from '../../../src/core/documents/workflow.ts';
import { draftFeature } from '../../../src/features/campaign/model/plan/parse.ts';
import { parsePlan } from '../../../src/library/core.ts';
import { reports, valueIn } from './parsed.ts';

const source = (text) => ({ file: 'f', text });
const fenced = (text) => `\`\`\`sh\n${text}\n\`\`\``;
const json = (fields, top) => JSON.stringify({ ...top, features: [{ name: 'a', command: 'true', ...fields }] });
const markdown = (lines, top = '') => `# Plan\n\n${top}\n\n## F001: a\n\n- verify: \`true\`\n${lines}\n`;
const one = (pattern) => [expect.stringMatching(pattern)];

it.each([
  [json({ dependancies: ['F002'] }), /"dependancies".*"dependencies"/],
  [json({ reviewPolcy: 'qa' }), /"review_policy"/],
  [json({ verification: { comand: 'npm test' } }), /"verification.comand".*"command"/],
  [json({}, { setup_comand: 'npm ci' }), /"setup_command"/],
  ['[{"name": "a", "command": "true",\n"command": "false"}]', /f:2: The key "command" is given twice/],
  [markdown('- review polcy: qa'), /"review policy"/],
  [markdown('\n### Dependancies\n\n- F002'), /"dependencies"/],
  [markdown('', 'Setpu: `npm ci`'), /"setup"/],
])('refuses the plan %j', (text, report) => expect(reports(parsePlan(source(text)))).toEqual(one(report)));

it.each([
  [json({ comments: 'x', notes: '', passes: false }), /"comments" is not read/],
  [json({ requires: ['F002'] }), /"requires"/],
  [json({ descripton: 'x' }), /Did you mean "description"/],
  [json({ scope: { in: 'a', not: 'b' } }), /"scope.not"/],
  [json({}, { review_policy: 'qa' }), /"review_policy"/],
  [markdown('- requires: F002'), /f:8: .*only as description/],
  [markdown('', '## Validation Commands\n- `npm run lint`'), /"`npm run lint`" belongs to no feature/],
])('reads the plan %j, and names what has no effect', (text, said) =>
  expect(valueIn(parsePlan(source(text))).unread).toEqual(one(said)),
);

it('refuses any unknown key of a feature that is added', () =>
  expect(reports(draftFeature({ name: 'a', commands: ['true'], after: ['F1'] }, []))).toEqual(one(/"after"/)));

it.each([
  ['## Checks\n- `npm run lint`', 'Validation IDs'],
  ['## Tests\n1. Unit: `pytest -q`', 'Validation IDs'],
  ['## Chekcs\n- npm test', 'Validation IDs'],
  ['## Validation Commands\n- `./check.sh` (slow)', 'Validation IDs'],
  ['**Quality gates**\n\n- `mytool check`', 'Validation IDs'],
  [`## Validation\n${fenced('npm test')}`, 'Validation IDs'],
  [`## Validation IDs\n${fenced('npm test')}`, 'Validation IDs'],
  ['## Install\n- `pip install -e .`', 'Setup'],
  ['## Settings\n- max_iterations: 3', 'Execution'],
  ['## Protected\n- `ci/**`', 'Protected Paths'],
])('refuses the workflow %j', (text, home) =>
  expect(reports(parseWorkflow(source(text)))).toEqual(one(`not read where it stands.*"## ${home}"`)),
);

it.each([
  [`## Testing\nBefore you push:\n${fenced('npm test')}`, 1],
  [`## Setup\n${fenced('npm ci')}`, 1],
  ['## Checks\n- Run `npm test` before you push.', 1],
  ['## Checks\n\n    npm run lint', 1],
  ['## Commands\n- `npm run lint`', 1],
  ['## Tests\n- Write one for each bug.\n- `npm test`', 1],
  ['## Notes\n- agent: claude', 1],
  ['## Tests\n- Write one for each bug.\n- `test/` holds them.\n## Release\n- `npm publish`', 0],
  ['## Setup\nWe install with `npm ci`.\n- `npm ci`\n## Validation IDs\n- A: `npm test`', 0],
])('reads the workflow %j, with %i remarks', (text, count) => {
  expect(reports(parseWorkflow(source(text)))).toEqual([]);
  expect(unreadInWorkflow(source(text))).toHaveLength(count);
});

it('holds contracts and policies to the same, and only remarks on a task', () => {
  const [requirement, checks] = ['## Requirements\n- REQ-1: x\n', '## Checks\n- `npm test`\n'];
  expect(reports(parseContract(source(requirement + checks)))).toEqual(one(/f:4: .*"## Validation IDs"/));
  expect(reports(parseContract(source('## Setup\n- `npm ci`')))).toEqual(one(/"## Setup" in WORKFLOW.md/));
  expect(unreadInContract(source(`${requirement}## Acceptance criteria\n- y`))).toEqual(one(/f:3/));
  expect(reports(parsePolicies([source('## Must\n- x\n## Tests\n- `npm test`')]))).toEqual(one(/bind nobody/));
  expect([holdsContract(source(checks)), unreadInContract(source(checks), false)]).toEqual([false, one(/f:2/)]);
});
