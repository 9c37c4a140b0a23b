import { expect, it } from 'vitest';
import { withoutRepeats } from '../../../src/core/dossier/review.ts';
import { blame } from '../../../src/core/guards/breakage.ts';
import { exemptionsOf, reasonForAll } from '../../../src/core/guards/verdict.ts';

const suspect = (path, source, kind = 'test') => ({ path, source, kind, before: {}, after: {} });
const [ADD, GREET, DATA] = ['test/add.test.js', 'test/greet.test.js', 'test/data.json'];
const SUSPECTS = [
  suspect(ADD, "describe('sum'); it('adds zero'); it('works'); func TestAddAll("),
  suspect(GREET, "describe('greet'); it('adds'); it('works'); func TestAdd("),
  suspect(DATA, '', 'support'),
];

it.each([
  [{ test: 'works', file: 'greet.test.js' }, [GREET]],
  [{ test: 'adds' }, [GREET]],
  [{ test: 'adds zero' }, [ADD]],
  [{ test: 'sum > works' }, [ADD]],
  [{ test: 'sum adds zero' }, [ADD]],
  [{ test: 'TestAdd/negative', file: 'example.com/sample' }, [GREET]],
  [{ test: 'works', failure: 'at add.test.js:3' }, [ADD]],
  [{ test: 'works' }, [ADD, GREET]],
  [{ test: 'adds', file: 'test/untouched.test.js' }, [DATA]],
  [{ failure: 'add.test.js failed' }, [ADD, GREET, DATA]],
  [{ tests: ['adds zero', 'adds'].map((name) => ({ name, file: null })) }, [ADD, GREET]],
])('lays %j to %j', (found, paths) =>
  expect(blame({ test: null, file: null, failure: '', ...found }, SUSPECTS)).toEqual(paths),
);

it("gives a file's own reason before its folder's, and names the files where reasons differ", () => {
  const exemptions = exemptionsOf(
    [],
    [
      { path: ADD, reason: 'Own.' },
      { path: 'test/**', reason: 'All.' },
    ],
  );
  expect([[ADD], [GREET, DATA], [ADD, GREET]].map((paths) => reasonForAll(exemptions, paths))).toEqual([
    'Own.',
    'All.',
    `${ADD}: Own.\n${GREET}: All.`,
  ]);
});

it.each([
  ['aa', ['a', null]],
  ['aba', ['a', 'b', 'a']],
])('repeats the reasons %s only among others', (reasons, shown) =>
  expect(withoutRepeats([...reasons].map((reason) => ({ reason }))).map(({ reason }) => reason)).toEqual(shown),
);
