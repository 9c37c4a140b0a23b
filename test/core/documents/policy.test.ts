import { expect, test } from 'vitest';
import { parsePolicies, renderPolicy } from '../../../src/core/documents/policy.ts';
import { issuesIn, reports, valueIn } from './parsed.ts';

const parse = (...texts) => parsePolicies(texts.map((text, index) => ({ file: `${index}.md`, text })));

test('numbers the items of all files, and renders them', () => {
  const items = valueIn(parse('## Must Not\n- Push.\n## Checklist\n- [ ] Docs', '# must\n1. Test\n   it.'));
  expect(items.map(({ kind }) => kind)).toEqual(['must_not', 'checklist', 'must']);
  expect(renderPolicy(items)).toBe(
    '# Policy\n\n## Must\n\n- POLICY-3: Test it.\n\n## Must Not\n\n- POLICY-1: Push.\n\n## Checklist\n\n- POLICY-2: Docs\n',
  );
});

test('no files are no policy', () => expect(renderPolicy(valueIn(parse()))).toContain('No policy applies'));

test('a conflict names both places', () => {
  expect(issuesIn(parse('## Must\n- Add  new deps.', '\n## Must Not\n- add new deps'))).toMatchObject([
    { code: 'policy_conflict', message: expect.stringMatching(/Must at 0.md:2 and a Must Not at 1.md:3/) },
  ]);
});

test.each([
  ['Be careful.', /0.md:1: This policy has no item/],
  ['## Must\n- a\n## Should\n- b', /:3: .*bind nobody/],
  ['## Must\n- a\n## Must Not\nPush.', /:4: .*no list item/],
  ['## Must\n- a\n### Must Nto\n- b', /:3: .*Did you mean "Must Not"/],
])('refuses %j', (text, report) => expect(reports(parse(text))).toEqual([expect.stringMatching(report)]));
