import { expect, it } from 'vitest';
import { isCache } from '../../../src/core/private-files.ts';
import { isAmongSources } from '../../../src/core/work/left-out.ts';

const TRACKED = [
  'main.go',
  'src/app.js',
  'src/view.ts',
  'pkg/api/api.go',
  'web/package.json',
  'web/src/page.js',
  'docs/_static/own.css',
  'public/js/old.js',
  'app/App.csproj',
  'app/Program.cs',
  'models/user.dart',
];

it.each([
  ['src/lib/sum.js', 'src/lib', true],
  ['src/debug.js', 'src/debug.js', true],
  ['pkg/build/build.go', 'pkg/build', true],
  ['secret_store.go', 'secret_store.go', true],
  ['lib/app.js', 'lib', false],
  ['web/build/page.js', 'web/build', false],
  ['src/view.js', 'src/view.js', false],
  ['src/generated/client.js', 'src/generated', false],
  ['pkg/api/api.pb.go', 'pkg/api/api.pb.go', false],
  ['src/lib/data.json', 'src/lib', false],
  ['src/lib/tool.py', 'src/lib', false],
  ['try.js', 'try.js', false],
  ['src/config.local.js', 'src/config.local.js', false],
  ['docs/_build/html/basic.css', 'docs/_build', false],
  ['public/build/app.js', 'public/build', false],
  ['app/obj/Debug/Attributes.cs', 'app/obj', false],
  ['models/user.g.dart', 'models/user.g.dart', false],
])('%s, ignored as %s, is a source file: %s', (path, ignoredAs, expected) => {
  expect(isAmongSources(path, ignoredAs, TRACKED)).toBe(expected);
});

it('takes a folder for a cache by its name or its mark, and no other', () => {
  expect([
    isCache('web/node_modules'),
    isCache('target', ['CACHEDIR.TAG']),
    isCache('env', ['pyvenv.cfg']),
  ]).not.toContain(false);
  expect([isCache('target', ['notes']), isCache('dist'), isCache('.env')]).not.toContain(true);
});
