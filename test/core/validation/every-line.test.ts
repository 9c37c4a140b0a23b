import { spawnSync } from 'node:child_process';
import { expect, it } from 'vitest';
import { asTyped, stoppingAtFailure } from '../../../src/core/validation/every-line.ts';

/** `no` fails with 3, and prints nothing. */
function played(script) {
  const { status, stdout } = spawnSync('bash', ['-o', 'pipefail', '-c', stoppingAtFailure(script)], {
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'ignore'],
    env: { PATH: process.env.PATH, 'BASH_FUNC_no%%': '() { return 3; }' },
  });
  expect(asTyped(stoppingAtFailure(script))).toBe(script);
  return [status, stdout.trim()];
}

it.each([
  'no\necho after',
  'no; echo after',
  'no;echo after;',
  'no # why\n\n# more\necho after',
  'no && echo after\necho after',
  'true &&\n  no\necho after',
  'no \\\n  --flag\necho after',
  'no | cat\necho after',
  'no <<END\ntext\nEND\necho after',
  'X=$(no)\necho after',
  'X=é😀\nno\necho after',
  '(no; echo after)\necho after',
  '{ no; echo after; } > /dev/null',
  '{ no; echo after; } || exit 1',
  'true && { no; echo after; }',
  'for f in no true; do $f; done',
  'printf "no\\ntrue\\n" | while read f; do $f; done',
  'if true; then no; echo after; fi',
  'if no; then :; elif true; then no; fi\necho after',
  'case a in a) no; echo after;; esac',
  'check() { no; echo after; }\ncheck\necho after',
  'no; echo "status $?"',
  'no\ntrue || status=$?',
  "no\ntrap 'echo $?' EXIT",
  'set +e\nset -e\nno && true\necho after',
])('an early failure counts in %j', (script) => expect(played(script)).toEqual([3, '']));

it.each([
  '! true\necho after',
  'test -e /nowhere && echo built\necho after',
  'true && exit 1\necho after',
  'cd /nowhere\necho after',
  '(( 1 == 2 ))\necho after',
  'while read f; do :; done < /nowhere\necho after',
])('a false statement counts in %j', (script) => expect(played(script)).toEqual([1, '']));

it.each([
  'no || true\necho done',
  'if no; then exit 1; fi\necho done',
  'if no; true; then echo done; fi',
  '! no\necho done',
  'until true; do no; done; echo done',
  'echo \\\n  done',
  'cat <<END\ndone\nEND\ntrue',
  "cat <<'END' | tail -1\nno; no\ndone\nEND\ntrue",
  'for f in a; do cat <<END\ndone\nEND\ndone',
  'echo "$(cat <<END\ndone\nEND\n)"\ntrue',
  'cd /\nexport X=done\ntest $PWD = /\nprintenv X',
  'no; test $? = 3 && echo done',
  'no\nif [ $? = 3 ]; then echo done; fi',
  'no; code=$?; echo done; test $code = 3',
  '{ no; no; }; case $? in 3) echo done;; esac',
  'set +e\nno\necho done',
  'no && exit 1\necho done',
  'no && { echo found; exit 1; }\necho done',
  '[ -f /nowhere ] && . /nowhere\necho done',
  '[[ -n $NOTHING ]] && X=1\necho done',
  'for f in a b; do no && exit 1; done\necho done',
  'echo a | while read f; do no && continue; done\necho done',
  '{ no; no; } || echo done',
  '(no; echo after) || echo done',
  'check() { no; }\nif check; then exit 1; fi\necho done',
  'no &\necho done',
  'n=0\n((n++))\necho done',
  'X=$(no; echo done)\necho $X',
  '. <(echo "no; X=done")\necho $X',
  'trap "echo done" EXIT\ntrue',
  'echo done\nexit 0\nno',
])('%j works as in any shell', (script) => expect(played(script)).toEqual([0, 'done']));
