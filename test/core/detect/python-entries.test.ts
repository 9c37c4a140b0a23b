import { expect, it } from 'vitest';
import { entryFilesAmong } from '../../../src/core/detect/python.ts';

it('names the files by which an editable install finds a project, and few others', () => {
  const entries = ['src/app/__init__.py', 'tool.py', 'src/a.py', 'src/b.py', 'space/part/a.py', 'tests/test_a.py'];
  const others = ['src/app/core.py', 'src/app/inner/__init__.py', 'src/app/data/x.py', 'tests/test_b.py', 'README.md'];
  expect(entryFilesAmong([...entries, ...others]).toSorted()).toEqual(entries.toSorted());
});

it('puts packages first where there are too many', () => {
  const scripts = Array.from({ length: 500 }, (_, at) => `script_${at}.py`);
  const entries = entryFilesAmong([...scripts, 'libs/a/src/a/__init__.py']);
  expect([entries.length, entries[0]]).toEqual([64, 'libs/a/src/a/__init__.py']);
});
