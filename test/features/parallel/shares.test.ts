import * as Either from 'effect/Either';
import { expect, it } from 'vitest';
import { parseShares, unclaimed } from '../../../src/features/parallel/model/shares.ts';

const beside = (...claims) => [
  { name: 'a', claims: ['src'] },
  { name: 'b', claims },
];
const faults = (shares) =>
  Either.match(parseShares(shares, ['current']), {
    onLeft: (issues) => issues.map(({ message }) => message).join('\n'),
    onRight: () => '',
  });

it.each([
  ['overlap', ['src', './src/', 'src//a.ts', 'lib/../src', 'SRC']],
  ['leaves the project', ['..', '../x', 'a/../../x', '/etc', '~/x', 'C:\\x']],
  ['not a literal path', ['lib/*', 'a?', 'lib/{a,b}', 'lib\\a', 'a\nb']],
  ['names no part', ['', '.', './', 'lib/..']],
  ['Assay or git', ['.assay', './.assay/x', 'WORKFLOW.md', 'lib/AGENTS.md', '.git/hooks', 'docs/exec-plans/active']],
  ['through the link', ['current', 'current/a.ts']],
])('a claim is refused: %s', (fault, claims) => {
  for (const claim of claims) expect(faults(beside(claim)), claim).toContain(fault);
});

it('workers are at least two, well named, and each with a claim', () => {
  expect(faults(beside('lib').slice(1))).toContain('at least two');
  expect(faults(beside())).toContain('b claims nothing');
  expect(faults([...beside('lib'), { name: 'A', claims: ['x'] }])).toContain('named twice');
  expect(faults([...beside('lib'), { name: '../c', claims: ['x'] }])).toContain('cannot name a worker');
  expect(faults(beside(...Array(1000).fill('lib')))).toContain('at most');
});

it('claims are literal, and kept in one spelling', () => {
  const [, b] = Either.getOrThrow(parseShares(beside('./src2/', 'src2', 'docs', 'app/[id]'), []));
  expect(b.claims).toEqual(['app/[id]', 'docs', 'src2']);
  const outside = ['docs/a.md', 'pkg/app/i', 'pkg/docs/AGENTS.md', 'pkg/src22'];
  expect(unclaimed('pkg', b.claims, ['pkg/app/[id]/a.ts', 'pkg/docs/a.md', ...outside])).toEqual(outside);
});
