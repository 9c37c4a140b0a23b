import { expect, it } from 'vitest';
import { writesOf } from '../../../src/core/shell/writes.ts';

const told = (call) =>
  writesOf(call, { cwd: '/repo', home: '/home/ada' })
    .map(({ kind, path }) => `${kind} ${path?.replace('/repo/', '') ?? '?'}`)
    .join(', ');

const DIFF = '--- a/x.js\n+++ b/x.js\n@@\n--- /dev/null\n+++ b/y.js\n@@\n';

it.each([
  ['echo > a 2>> b', 'overwrite a, edit b'],
  ['cd src; { ls; ls; } &> a', 'overwrite src/a'],
  ['env -C src tee a > b', 'overwrite b, overwrite src/a'],
  ['bash -c ls > a', 'overwrite a'],
  ['ls > "$log"', 'overwrite ?'],
  ['ls | tee -a a /dev/null', 'edit a'],
  ['sed -i s/a/b/ a b', 'edit a, edit b'],
  ["sed -i '' -e s/a/b/ a", 'edit a'],
  ['sed -Ei.bak s/a/b/ a', 'edit a'],
  ['sed --in-place --expression=p a', 'edit a'],
  ['perl -0pi -e s/a/b/ a', 'edit a'],
  ['gawk -i inplace 1 a', 'edit a'],
  ['cp a b', 'overwrite b'],
  ['cp x/a x/b c', 'overwrite c/a, overwrite c/b'],
  ['cp -t c a', 'overwrite c/a'],
  ['mv a b/', 'remove a, overwrite b/a'],
  ['rm -f a ~/b', 'remove a, remove /home/ada/b'],
  ['touch -d now a', 'create a'],
  ['truncate -s 0 a', 'overwrite a'],
  ['dd if=a of=b', 'overwrite b'],
  ['install -m 755 a b', 'overwrite b'],
  ['ln -sf a b', 'overwrite b'],
  ['curl -sSLo a https://example.com', 'overwrite a'],
  ['tar xzf a.tgz -C b', 'overwrite b'],
  ['patch -p1 < fix.diff', 'edit ?'],
  [`patch -p1 <<E\n${DIFF}E`, 'edit x.js, create y.js'],
  [`git apply <<E\n${DIFF}E`, 'edit x.js, create y.js'],
  ['git -C src mv a b', 'remove src/a, overwrite src/b'],
  ['git rm a', 'remove a'],
  ['git stash pop', 'edit ?'],
  ['npx prettier --config c --write a', 'edit a'],
  ['biome check --write a', 'edit a'],
  ['eslint a --fix', 'edit a'],
  ['python3 -m black a', 'edit a'],
  ['cargo fmt', 'edit ?'],
  ['npm run lint -- --fix', 'edit ?'],
  ["find src -name '*.js' -exec sed -i s/a/b/ {} +", 'edit src/**/*.js'],
  ['grep -rl a . | xargs sed -i s/a/b/', 'edit ?'],
  [`node -e "fs.writeFileSync('a', '')"`, 'overwrite a'],
  ["python3 - <<E\nopen(p, 'w').write(s)\nE", 'edit ?'],
  ["cd src && apply_patch <<'E'\n*** Begin Patch\n*** Add File: a\n+x\n*** End Patch\nE", 'create src/a'],
])('%s', (command, writes) => {
  expect(told({ kind: 'shell', command })).toBe(writes);
});

it.each([
  ...[
    'ls > /dev/null 2>&1 >&2',
    'echo "a > b"',
    '[[ a > b ]]',
    'sed -n p a',
    'sed -e s/-i// a',
    'perl -Mstrict -e 1 a',
  ],
  ...[
    'git apply --check a',
    'git rm --cached a',
    'git restore --staged a',
    'git commit -m a',
    'tar tf a',
    'curl -o - a',
  ],
  ...['prettier --check .', 'eslint --fix-dry-run .', 'black --check .', 'cargo fmt -- --check', 'ruff check .'],
  `python3 -c "print(open('a').read())"`,
])('%s writes nothing', (command) => {
  expect(told({ kind: 'shell', command })).toBe('');
});

it('reads a patch, also with Windows line ends', () => {
  const lines = [
    '*** Add File: a b',
    '+x',
    '*** Update File: c',
    '*** Move to: d',
    '*** Update File: /e',
    '*** Delete File: f',
  ];
  expect(told({ kind: 'patch', patch: lines.join('\r\n') })).toBe('create a b, remove c, create d, edit /e, remove f');
});

it("reads a tool's path", () => {
  expect(told({ kind: 'write', path: 'src/../a', creates: true })).toBe('create a');
  expect(told({ kind: 'read', path: 'a' })).toBe('');
});
