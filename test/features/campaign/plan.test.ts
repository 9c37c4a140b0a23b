import { readFileSync } from 'node:fs';
import * as Schema from 'effect/Schema';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { draftFeature } from '../../../src/features/campaign/model/plan/parse.ts';
import { Plan, parsePlan } from '../../../src/library/core.ts';
import { issuesIn, reports, SEEDED, valueIn } from '../../core/documents/parsed.ts';

const read = (text) => parsePlan({ file: 'plan', text });
const json = (value) => read(JSON.stringify(value));
const featuresIn = (text) => valueIn(read(text)).features;
const oneOf = (fields) => json([{ id: 'F001', name: 'a', command: 'true', ...fields }]);
const under = (items) => read(`## F001: a\n${items}\n\n## F002: Write CSV\n- verify: \`true\`\n`);

const BLANK = {
  description: '',
  scope_in: [],
  scope_out: [],
  claims: [],
  cwd: null,
  timeout_ms: null,
  manual_checks: [],
  dependencies: [],
  review_policy: 'selftest',
  status: 'pending',
};
const PLAN = {
  goal: 'Export reports',
  bootstrap_command: null,
  setup_command: 'npm ci',
  features: [
    {
      ...BLANK,
      id: 'F001',
      name: 'Write CSV',
      description: 'Rows become text.',
      scope_in: ['`src/csv/**`'],
      scope_out: ['Reading CSV'],
      claims: ['src/csv'],
      commands: ['npm test -- csv'],
      priority: 1,
      status: 'done',
    },
    {
      ...BLANK,
      id: 'F002',
      name: 'Download',
      claims: ['src/web.js', 'test'],
      commands: ['mytool check', 'npm run lint'],
      timeout_ms: 90_000,
      cwd: 'web',
      manual_checks: ['It opens in Excel'],
      dependencies: ['F001'],
      priority: 2,
      review_policy: 'qa',
    },
  ],
};

describe('features.json', () => {
  it('reads a plan back as it is stored, in a fence or among words too', () => {
    const text = JSON.stringify(PLAN, null, 2);
    for (const form of [
      text,
      `\uFEFF${text.replaceAll('\n', '\r\n')}`,
      `\`\`\`json\n${text}\n\`\`\`\n`,
      `Here it is:\n\n\`\`\`json\n${text}\n\`\`\`\nDone.`,
    ]) {
      expect(valueIn(read(form))).toEqual(PLAN);
    }
  });

  it('numbers features, and resolves dependencies by number, name or ID in any case', () => {
    const { goal, features } = valueIn(
      json([
        { id: 7, title: 'Parser', command: 'true', priority: 4, sessions: [{}] },
        { description: 'Print it. Then stop.', command: 'true', depends_on: [7, 'parser'] },
        { id: 'docs', name: 'Docs', command: 'true', dependsOn: 'f008, #7' },
      ]),
    );
    expect(goal).toBe('');
    expect(features.map(({ id, name, dependencies, priority }) => [id, name, dependencies, priority])).toEqual([
      ['F007', 'Parser', [], 4],
      ['F008', 'Print it', ['F007'], 5],
      ['docs', 'Docs', ['F008', 'F007'], 5],
    ]);
  });

  it.each([
    [{ command: 'test `cat n` = 1' }, ['test `cat n` = 1'], []],
    [{ commands: ['a', 'b'], manual_checks: ['Look'], name: 'unit' }, ['a', 'b'], ['Look']],
    [['npm test', { command: 'b' }, 'make sure it is blue'], ['npm test', 'b'], ['make sure it is blue']],
    ['`a` and `b`', ['a', 'b'], []],
    ['Run `lint`, then `mytool go`; `out.csv` must exist', ['lint', 'mytool go'], []],
    ['`npm test` prints `all good`', ['npm test'], []],
    ['`npm test` passes. Do not run `npm publish`.', ['npm test'], []],
    ['Run "pytest -k login" and confirm it passes.', ['pytest -k login'], []],
    ['test -e a.txt', ['test -e a.txt'], []],
    ['npm test passes', [], ['npm test passes']],
    ['`/login` shows a form', [], ['`/login` shows a form']],
  ])('reads the verification %j', (verification, commands, manual_checks) => {
    const [feature] = valueIn(oneOf({ command: null, verification, status: 'backlog' })).features;
    expect(feature).toMatchObject({ name: 'a', commands, manual_checks });
  });

  it.each([
    [{ status: 'Completed' }, { status: 'done' }],
    [{ state: 'in-progress' }, { status: 'in_progress' }],
    [{ status: 'todo', passes: true }, { status: 'pending' }],
    [{ passes: true }, { status: 'done' }],
    [{ priority: 'High' }, { priority: 1 }],
    [{ priority: 'P0' }, { priority: 0 }],
    [{ verification: { timeout: 120 } }, { timeout_ms: 120_000 }],
    [{ execution_context: { cwd: './web/', timeout_seconds: 20_000 } }, { cwd: 'web', timeout_ms: 20_000_000 }],
    [{ description: 'D.', verification: { expected: 'Green' } }, { description: 'D.\n\nExpected:\n- Green' }],
    [{ files: ['./src/', 'docs/my page.md', 'app/[id]/*.tsx'] }, { claims: ['src', 'docs/my page.md', 'app/[id]'] }],
    [{ scope: ['src/a.ts', 'The parser', '`/api/users`'] }, { claims: ['src/a.ts'] }],
    [{ name: 'Login' }, { review_policy: 'qa' }],
    [{ name: 'Login', review_policy: 'self-test' }, { review_policy: 'selftest' }],
    [{ name: 'a\n\x1b[31mb', title: 'c', review: { by: 'a bot' } }, { name: 'a b' }],
  ])('reads %j', (fields, expected) => {
    expect(valueIn(oneOf(fields)).features[0]).toMatchObject(expected);
  });

  it("prefers the plan's default policy to a proposal", () => {
    const plan = { default_review_policy: 'qa', features: [{ name: 'a', command: 'true' }] };
    expect(valueIn(json(plan)).features[0].review_policy).toBe('qa');
  });

  it.each([
    [{ status: 'soon' }, /^plan, F001: status cannot be "soon".*backlog/],
    [{ priority: 'asap' }, /F001: priority cannot be "asap"/],
    [{ claims: ['a/../../b'] }, /F001: claims cannot be .*inside the project/],
    [{ claims: ['/etc'] }, /F001: claims cannot be/],
    [{ cwd: '..' }, /F001: cwd cannot be/],
    [{ timeout: 30_000 }, /F001: timeout cannot be .*with a unit/],
    [{ dependencies: [{ id: 'F2' }] }, /F001: dependencies holds an object/],
    [{ verification: [{ cwd: 'a' }, { cwd: 'b' }] }, /F001: cwd has several values/],
    [{ command: null, verification: 'It works' }, /F001 .* has no verification command/],
    [{ id: '../x' }, /cannot be a feature's ID/],
  ])('refuses %j', (fields, report) => {
    expect(reports(oneOf(fields))).toEqual([expect.stringMatching(report)]);
  });

  it.each([
    ['\n{\n"features": [],\n}', /^plan:4: This is not valid JSON: .*no comma after the last/],
    ['{"tasks": []}', /no list of features/],
    ['["a"]', /feature 1: This is not an object/],
    ['[]', /has no features/],
    ['', /has no features/],
  ])('refuses the file %j', (text, report) => {
    expect(reports(read(text))).toEqual([expect.stringMatching(report)]);
  });
});

describe('a Markdown plan', () => {
  const Style = fc.record({
    hashes: fc.constantFrom('##', '###'),
    head: fc.constantFrom('F00@: %', 'Feature @ — %', '@. %', '[F00@] %', '**F00@** - %', '% (F00@)', '%'),
    label: fc.constantFrom('- %: ', '* **%:** ', '- **%**: ', '**%:** ', '%: ', '1. %: ', '• %: '),
    isCapital: fc.boolean(),
    gap: fc.constantFrom('\n', '\n\n'),
    eol: fc.constantFrom('\n', '\r\n'),
    bom: fc.constantFrom('', '\uFEFF'),
  });

  it('means the same however it is typed', () => {
    const written = ({ hashes, head, label, isCapital, gap, eol, bom }) => {
      const heading = (number, name) => `\n${hashes} ${head.replace('@', number).replace('%', name)}`;
      const item = (key, value) => label.replace('%', isCapital ? key.toUpperCase() : key) + value;
      const lines = [
        '# Plan',
        item('goal', 'Export reports'),
        item('setup', '`npm ci`'),
        heading(1, 'Write CSV'),
        'Rows become text.\n',
        item('scope in', '`src/csv/**`'),
        item('out of scope', 'Reading CSV'),
        item('verify', '`npm test -- csv`'),
        item('priority', 'P1'),
        item('status', '✅ Done'),
        item('depends on', 'none'),
        heading(2, 'Download'),
        item('verification', '`mytool check`, `npm run lint`'),
        item('claims', 'src/web.js, test/'),
        item('timeout', '90s'),
        item('cwd', '`web`'),
        item('manual check', 'It opens in Excel'),
        item('depends-on', 'Feature 1 (the writer)'),
        item('review', 'QA'),
        '\n## Notes',
        '- Entry point: `src/web.js`',
      ];
      return bom + lines.join(gap).replaceAll('\n', eol);
    };
    fc.assert(
      fc.property(Style, (style) => void expect(valueIn(read(written(style)))).toEqual(PLAN)),
      SEEDED,
    );
  });

  it.each([
    ['- verify:\n  - `a`\n  - `b`\n- Keep it small', { commands: ['a', 'b'], description: '- Keep it small' }],
    ['**Verify**\n- `a`\n\nMore words.', { commands: ['a'], description: 'More words.' }],
    [
      '### Verification\nRun:\n```sh\n$ a\nb\n```\n### Why\nBecause.',
      { commands: ['set -e\na\nb'], manual_checks: [], description: 'Why\n\nBecause.' },
    ],
    ['- verify: `a`\n  ```\n  3 passed\n  ```', { commands: ['a'] }],
    [
      '- Tests: `a`\n- Tests: add some\n- Fixes: #12',
      { commands: ['a'], description: '- Tests: add some\n- Fixes: #12' },
    ],
    [
      '- command: a b\n- scope:\n  - in: src/a.js\n  - out: b',
      { commands: ['a b'], claims: ['src/a.js'], scope_out: ['b'] },
    ],
    ['- verify: `a`\n- **Scope (out)**: b\n- Manual check(s): c', { scope_out: ['b'], manual_checks: ['c'] }],
    ['- verify: `a`\n- depends on: Write CSV\n- [ ] Handles quotes', { dependencies: ['F002'], status: 'pending' }],
  ])('reads %j', (items, expected) => {
    expect(valueIn(under(items)).features[0]).toMatchObject(expected);
  });

  it('reads a checklist, and takes its title for the goal', () => {
    const text =
      '# Export reports\n\n- [x] Use `Intl`: `a`\n- [ ] **Page** — `b`, `c`\n  - depends on: 1\n- [ ] F009: Docs\n  - verify: `d`\n\n## Notes\n- See: `src/a.js`';
    expect(valueIn(read(text))).toMatchObject({
      goal: 'Export reports',
      features: [
        { id: 'F001', name: 'Use `Intl`', commands: ['a'], status: 'done' },
        { id: 'F002', name: 'Page', commands: ['b', 'c'], dependencies: ['F001'], status: 'pending' },
        { id: 'F009', name: 'Docs', commands: ['d'] },
      ],
    });
  });

  it('looks through phases, and leaves a closing section out of the last feature', () => {
    const text = '# Plan\n## Phase 1\n### A\n- verify: `a`\n## Phase 2\n### B\n- verify: `b`\n## Verification\n- `c`';
    expect(featuresIn(text).map(({ name, commands }) => [name, commands])).toEqual([
      ['A', ['a']],
      ['B', ['b']],
    ]);
  });

  it.each([
    ['- verfy: `a`', /^plan:2: .*Did you mean "verify"/],
    ['- verify: `a`\n- Depends on F002', /^plan:3: "Depends on F002" is not read/],
    ['- verify: `a`\n- Lint: `npm run lint`', /^plan:3: .* is not read/],
    ['- verify: `a', /^plan:2: A backtick .* is never closed/],
    ['- verify: `a`\n- priority: asap', /^plan:3: priority cannot be "asap"/],
    ['- verify: `a`\n- claims: the parser', /^plan:3: claims cannot be/],
    ['- verify: `a`\n## Notes\n- verify: `b`', /^plan:4: .* belongs to no feature/],
    ['\n| Verify | `a` |\n| --- | --- |', /^plan:3: A table is not read/],
  ])('refuses %j', (items, report) => {
    expect(reports(under(items))).toEqual([expect.stringMatching(report)]);
  });

  it.each(['## B\nWords.\n## A\n- verify: `a`', '## F001: A\n- verify: `a`\n## F002: B', '- [ ] A: `a`\n- [ ] B'])(
    'does not lose the feature without a command in %j',
    (text) => expect(reports(read(text))).toEqual([expect.stringMatching(/"B"\) has no verification command/)]),
  );
});

it('gives a whole plan or issues, whatever a feature holds', () => {
  const key = fc.constantFrom('id', 'name', 'verification', 'scope', 'claims', 'timeout', 'priority', 'status', 'deps');
  fc.assert(
    fc.property(fc.dictionary(key, fc.jsonValue({ maxDepth: 2 }), { maxKeys: 2 }), (fields) => {
      const parsed = oneOf(fields);
      if (issuesIn(parsed).length === 0) expect(Schema.is(Plan)(valueIn(parsed))).toBe(true);
      else expect(issuesIn(parsed)[0].code).toBe('invalid_input');
    }),
    SEEDED,
  );
});

describe('an added feature', () => {
  it('takes the next number, goes last, and gets the defaults', () => {
    const fields = { id: undefined, name: 'Refunds', commands: ['a'], scope_in: ['src/pay/'], dependencies: ['f002'] };
    expect(valueIn(draftFeature(fields, PLAN.features))).toEqual({
      ...BLANK,
      ...fields,
      id: 'F003',
      claims: ['src/pay'],
      dependencies: ['F002'],
      priority: 3,
      review_policy: 'qa',
    });
  });

  it.each([
    [{ id: 'f001' }, /f001 is used by both "Write CSV" and "New"/],
    [{ dependencies: ['F009'] }, /F003 depends on F009/],
    [{ commands: [' '] }, /no verification command/],
    [{ claims: ['../x'] }, /claims cannot be/],
    [{ name: ' ' }, /no name/],
  ])('is refused with %j', (fields, report) => {
    const parsed = draftFeature({ name: 'New', commands: ['a'], ...fields }, PLAN.features);
    expect(reports(parsed)).toEqual([expect.stringMatching(report)]);
  });
});

it('the manual shows one plan in three forms', () => {
  const examples = readFileSync('docs/campaigns.md', 'utf8').matchAll(/^```(?:json|markdown)\n(.*?)^```/gms);
  const plans = Array.from(examples, ([, text]) =>
    featuresIn(text).map((it) => [it.id, it.name, it.commands, it.dependencies]),
  );
  const plan = [
    ['F001', 'Write CSV', ['npm test -- csv'], []],
    ['F002', 'Download', ['npm test -- web'], ['F001']],
  ];
  expect(plans).toEqual([plan, plan, plan]);
});
