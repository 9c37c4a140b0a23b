import { describe, expect, test } from 'vitest';
import { parseContract, withoutHeldOut } from '../../../src/core/documents/contract.ts';
import { defaultValidation } from '../../../src/core/spec/work-spec.ts';
import { reports, valueIn } from './parsed.ts';

const parse = (text) => parseContract({ file: 'Contract.md', text });
const read = (text) => valueIn(parse(text));
const REQS = '## Requirement IDs\n';
const VALS = '## Validation IDs\n';

test('reads every section and sub-item', () => {
  const contract = read(`# Contract
${REQS}- REQ-1: One.
- REQ-2: Two:
  - this
  - that
${VALS}- VAL-1: \`npm test\`
  - covers: req-1, \`REQ-2\`
  - timeout: 10m
  - report: ../reports/*.xml
  - expect: red-first
  - cwd: ./packages/a/
  - retries: 2
  - reuse: never
  - held-out: true
  - shell: false
## Governance Artifacts
- [the design](docs/a.md#top)
## May Change
- \`test/**\`, \`a b.js\`: replaced by \`c\`
- **/*.{a,b}, __tests__/x
## Completion Checklist
- [x] Docs.
- [ ] Notes.
`);
  expect(contract).toEqual({
    requirements: [
      { id: 'REQ-1', text: 'One.' },
      { id: 'REQ-2', text: 'Two: this; that' },
    ],
    validations: [
      {
        id: 'VAL-1',
        command: 'npm test',
        covers: ['REQ-1', 'REQ-2'],
        timeout_ms: 600_000,
        report: '../reports/*.xml',
        expect: 'red-first',
        cwd: 'packages/a',
        retries: 2,
        reuse: false,
        held_out: true,
        shell: false,
      },
    ],
    governance: ['docs/a.md'],
    may_change: ['test/**', 'a b.js', '**/*.{a,b}', '__tests__/x'],
    checklist: [
      { id: 'CHECK-1', text: 'Docs.' },
      { id: 'CHECK-2', text: 'Notes.' },
    ],
  });
});

test('a contract may have no validation', () => expect(read('').validations).toEqual([]));

test.each([
  `${VALS}VAL-1: \`npm test\``,
  `${VALS}- VAL-1: npm test`,
  `${VALS}- VAL-1 \`npm test\``,
  `${VALS}- **VAL-1** \`npm test\` passes.`,
  `${VALS}- **\`VAL-1\`**: \`npm test\``,
  `${VALS}- VAL‑1: Tests pass: \`npm test\``,
  `${VALS}- [ ] VAL-1: Run \`npm\n  test\``,
  `${VALS}- VAL-1: \`npm \\\n  test\``,
  `${VALS}- VAL-1: The \`add\` tests\n  \`\`\`sh\n  npm test\n  \`\`\``,
  `${VALS}- VAL-1:\n\n\`\`\`\nnpm test\n\`\`\``,
  `${VALS}• VAL-1: \`npm test\``,
  `${VALS}-VAL-1: \`npm test\``,
  `${VALS}-\u00A0VAL-1:\u00A0\`npm test\``,
  `${VALS}\n      - VAL-1: \`npm test\``,
  `${VALS}> - VAL-1: \`npm test\``,
  `${VALS}<details>\n- VAL-1: \`npm test\`\n</details>`,
  `${VALS}- <!-- a --> VAL-1: \`npm test\` <!-- \`b\` -->\n<!--\n\n- VAL-2: \`x\`\n-->`,
  `${VALS}These run:\n### Fast\n- VAL-1: \`npm test\`\n## Notes\n- VAL-1: is quick`,
  `~~~\n${VALS}- VAL-2: \`x\`\n~~~\n## Validations\n- VAL-1: \`npm test\``,
  '**Validation IDs**\n- VAL-1: `npm test`',
  '##Validation IDs\n- VAL-1: `npm test`',
  '---\ntitle: x\n---\n## 2. Validation IDs (required):\n- VAL-1: `npm test`',
])('reads the one validation in %j', (text) => {
  expect(read(text).validations).toEqual([defaultValidation('VAL-1', 'npm test')]);
});

test.each([
  ['`` echo `date`  *a* ``', 'echo `date`  *a*'],
  ["`grep '<!-- x -->' a_b_c`", "grep '<!-- x -->' a_b_c"],
  ['\n  ```\n  a\n    b\n  ```', 'a\n  b'],
])('takes the command %j literally', (written, command) => {
  expect(read(`${VALS}- VAL-1: ${written}`).validations[0].command).toBe(command);
});

test('items without bullets stay apart, and a wrapped line stays whole', () => {
  const { requirements } = read(`${REQS}REQ-1: a\nREQ-2: b\n- ТРЕБ-3: unlike\n  REQ-1 it gives\n  404. Always`);
  expect(requirements.map(({ text }) => text)).toEqual(['a', 'b', 'unlike REQ-1 it gives 404. Always']);
});

test('a mention of a phase is no phase', () => {
  const text = `# Phase detector\n${REQS}- REQ-1: Phase 1 of the moon is a milestone.\n\`\`\`\n## Phase 1\n\`\`\``;
  expect(read(text).requirements).toHaveLength(1);
});

test.each([
  [`${REQS}- REQ-1: a\n- req-1: b`, /:3: .*already used on line 2/],
  [`${REQS}- It works.`, /:2: .*has no ID/],
  [`${REQS}It must work.`, /:2: .*no list item/],
  [`${REQS}- REQ-1:`, /:2: REQ-1 has no text/],
  [`${REQS}- CHECK-1: a`, /:2: .*kept for checklist/],
  [`${REQS}- REQ-1: a\n  - VAL-1: \`x\``, /:3: VAL-1 stands among/],
  [`${VALS}- VAL-1: \`x\`\n  - covers: REQ-9`, /:3: .*unknown requirement: "REQ-9"/],
  [`${VALS}- VAL-1: \`x\`\n  - timeuot: 1m`, /:3: .*Did you mean "timeout"/],
  [`${VALS}- VAL-1: \`x\`\n  - timeout: 10`, /:3: .*with a unit/],
  [`${VALS}- VAL-1: \`x\`\n  - retries: 1\n  - retries: 2`, /:4: .*already set/],
  [`${VALS}- VAL-1: \`x\`\n- report: \`a.xml\``, /:3: .*belongs to no validation/],
  [`${VALS}- VAL-1: \`x\` (held-out: true)`, /:2: held-out is not read/],
  [`${VALS}- VAL-1: \`x\`\n  - cwd: a/../..`, /:3: .*leaves the project/],
  [`${VALS}- VAL-1: \`x\`\n  - report: /tmp/a.xml`, /:3: .*leaves the project/],
  [`${VALS}- VAL-1: \`a | b\`\n  - shell: false`, /:2: .*a pipeline/],
  [`${VALS}- VAL-1: \`a\` and \`b\``, /:2: It is not clear/],
  [`${VALS}- VAL-1: The \`add\` function works`, /:2: It is not clear/],
  [`${VALS}- VAL-1: All tests pass`, /:2: .*a sentence/],
  [`${VALS}- VAL-1: \`npm test`, /:2: .*never closed/],
  [`${VALS}- \`npm test\``, /:2: .*has no ID/],
  [`${VALS}| ID | Command |\n|---|---|\n| LINT | x |`, /:2: A table/],
  [`${VALS}### VAL-1: \`x\``, /:2: "VAL-1" is not read/],
  ['## Checks\n- VAL-1: `x`', /:2: .*under "## Validation IDs"/],
  ['## May Chnage\n- `a`', /:1: .*Did you mean "May Change"/],
  ['## May Change\n- the old tests', /:2: .*as a path/],
  ['## May Change\n- test\\old', /:2: .*backslash/],
  [`\`\`\`\n${VALS}- VAL-1: \`x\`\n`, /:1: .*fence is never closed/],
  [`<!--\n${VALS}- VAL-1: \`x\``, /:1: .*comment is never closed/],
  [`${VALS}Run \`npm test\`.`, /:2: .*has no ID/],
  [`${VALS}- A: \`x\` prints:\n  \`\`\`\n  ok\n  \`\`\``, /:2: It is not clear/],
  ['## Checklist\n- a\n\n\x1b[32m- b', /:4: .*colour/],
  ['## Phase 1', /:1: .*milestones or phases/],
  ['text\n\n### Milestones', /:3: .*milestones or phases/],
  ['**Milestone 2: parser**', /:1: .*milestones or phases/],
])('refuses %j', (text, report) => {
  expect(reports(parse(text))).toEqual([expect.stringMatching(report)]);
});

test('reports all problems, in the order of their lines', () => {
  const places = reports(parse(`## Phase 1\n${VALS}- x\n${REQS}- y`)).map((report) => report.split(' ')[0]);
  expect(places).toEqual(['Contract.md:1:', 'Contract.md:3:', 'Contract.md:5:']);
});

describe('withoutHeldOut', () => {
  test.each([
    '\uFEFF## Validation IDs\r\n- A: `x`  \r\n- B: Hidden: `@` <!-- c -->\r\n\t- cwd: `@`\r\n\t- held-out: true\r\n',
    `${VALS}1. A: @\n  - report: @\n  - shell: false\n  - held-out: true\n2. B: \`x\`\n  - cwd: a`,
    `${VALS}- A:\n  \`\`\`sh\n\n  @\n  \`\`\`\n  - held-out: yes\n`,
  ])('changes nothing else in %j', (template) => {
    const shown = withoutHeldOut({ file: 'Contract.md', text: template.replaceAll('@', 'secret') });
    expect(shown).toBe(template.replaceAll('@', '(held out)'));
    expect(read(shown).validations.find(({ held_out }) => held_out).command).toBe('(held out)');
  });

  test('shows nothing of a contract that does not parse', () => {
    const text = `${VALS}- A: \`secret\`\n  - held-uot: true`;
    expect(withoutHeldOut({ file: 'Contract.md', text })).toBe('(held out)');
  });
});
