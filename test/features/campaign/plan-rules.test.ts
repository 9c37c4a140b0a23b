import { expect, it } from 'vitest';
import { issue } from '../../../src/core/issue.ts';
import { pathsAmong } from '../../../src/features/campaign/model/plan/fields.ts';
import { MOST_FEATURES, planIssues } from '../../../src/features/campaign/model/plan/graph.ts';
import { parsePlan, proposeMode, proposePolicy } from '../../../src/features/campaign/model/plan/parse.ts';
import { PLAN_SCHEMA, planningPrompt } from '../../../src/features/campaign/operations/init.ts';
import { valueIn } from '../../core/documents/parsed.ts';

const feature = (id, ...dependencies) => ({ id, name: 'n', dependencies, commands: ['true'], status: 'pending' });
const chain = (length, last = []) =>
  Array.from({ length }, (_, at) => feature(`F${at}`, ...(at + 1 < length ? [`F${at + 1}`] : last)));
const messages = (features) => planIssues(features).map(({ message }) => message);

it('names all that is wrong with a plan at once', () => {
  const features = [
    feature('lead', 'A'),
    feature('A', 'B'),
    feature('B', 'A', 'C'),
    feature('C', 'C', 'Z'),
    feature('a'),
    feature('x'.repeat(25)),
    { ...feature('D'), commands: [] },
    { ...feature('E'), commands: [], status: 'backlog' },
  ];
  expect(messages(features)).toEqual([
    expect.stringMatching(/^"x{25}" cannot be a feature's ID/),
    'The ID a is used by both "n" and "n".',
    'C depends on Z, which is not in the plan.',
    'The dependencies form a cycle: A → B → A.',
    'C depends on itself.',
    'D ("n") has no verification command.',
  ]);
  expect(new Set(planIssues(features).map(({ code }) => code))).toEqual(new Set(['invalid_input']));
});

it('takes a diamond and a long chain, and keeps the report of a long cycle short', () => {
  expect(messages([feature('A', 'B', 'C'), feature('B', 'D'), feature('C', 'D'), feature('D')])).toEqual([]);
  expect(messages(chain(MOST_FEATURES))).toEqual([]);
  expect(messages(chain(5000, ['F0']))).toEqual([expect.stringMatching(/F0 → F1 .* F19 → \(4980 more\) → F0\.$/)]);
  expect(planIssues(chain(MOST_FEATURES + 1))).toMatchObject([{ code: 'limit_exceeded' }]);
});

it('proposes a mode by size', () => {
  expect([9, 10, 30, 31].map((size) => proposeMode(chain(size)))).toEqual(['lite', 'standard', 'standard', 'heavy']);
});

it.each([
  'Sign-in page',
  'src/auth/x.ts',
  'Settings UI',
  'Refunds',
  'Migrate users',
  'Thread-safe cache',
  'Slack integration',
])('proposes qa for %j', (text) => expect(proposePolicy(text)).toBe('qa'));

it.each(['Show the author', 'Build the guide', 'Add integration tests', 'Blog in Markdown'])(
  'proposes selftest for %j',
  (text) => expect(proposePolicy(text)).toBe('selftest'),
);

it('tells paths from prose', () => {
  const paths = ['./src/a/', '`my docs`', '*.md, lib/{a,b}.js', 'Leave `old/` and `parse()` alone', 'README.md (new)'];
  const prose = ['The parser', 'CI/CD', 'Node.js', 'docs', '/api/users', '../x', 'https://example.com/a', 'v1.2'];
  expect(pathsAmong([...paths, ...prose])).toEqual(['src/a', 'my docs', '*.md', 'lib/{a,b}.js', 'old', 'README.md']);
});

it('asks for a plan in a strict form, which is read as it is shown', () => {
  const prompt = planningPrompt('Export {{x}} & <b>', []);
  const example = prompt.slice(prompt.lastIndexOf('```json'));
  const { features } = JSON.parse(example.replace(/```\w*/g, ''));
  const { items } = PLAN_SCHEMA.properties.features;
  for (const object of [PLAN_SCHEMA, items, items.properties.verification]) {
    expect(object).toMatchObject({ required: Object.keys(object.properties), additionalProperties: false });
  }
  expect(Object.keys(features[0])).toEqual(items.required);
  const { verification, ...rest } = features[0];
  expect(valueIn(parsePlan({ file: 'answer', text: example })).features).toMatchObject([{ ...rest, ...verification }]);
  expect(prompt).toContain('Export {{x}} & <b>');
  expect(prompt).not.toContain('could not be used');
  expect(planningPrompt('g', [issue('invalid_input', 'A cycle.', 'Cut it.')])).toContain('- A cycle. Cut it.');
});
