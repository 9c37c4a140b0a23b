import * as Either from 'effect/Either';
import { expect, it } from 'vitest';
import { parseWorkflow } from '../../../src/core/documents/workflow.ts';
import { blockedIssue, withheldFrom } from '../../../src/core/sandbox/diagnose.ts';
import { CHECKOUT, confined, HOME, linkTo, PRIVATE, ROOM, SOCKET } from './machine.ts';

const GIVEN = {
  ports: [22, 3000, 5432, 6379],
  env: { DB_PASSWORD: 'a', GITHUB_TOKEN: 'b', DISPLAY: ':0', CACHE_URL: 'redis://localhost:6379' },
  files: {
    [`${HOME}/data sets/a.csv`]: '',
    [`${HOME}/models/a.bin`]: '',
    '/var/cache/build/old': '',
    '/run/docker.sock': SOCKET,
    '/var/run': linkTo('/run'),
    [`${ROOM}/test/api.test.js`]: "fetch('http://localhost:3000/health')",
    [`${ROOM}/tests/db.rs`]: 'env::var("DB_PASSWORD").unwrap()',
    [`${ROOM}/tests/test_cache.py`]: "connect(os.environ['CACHE_URL'])",
  },
};

function needed(clues, more = {}) {
  const { machine, request, policy } = confined({ ...GIVEN, ...more, files: { ...GIVEN.files, ...more.files } });
  const all = { output: '', command: 'make test', scripts: [], cwd: ROOM, ...clues };
  return withheldFrom(machine, request, policy, all);
}

const lines = (...given) => needed(...given).map(({ key, value }) => `${key}: ${value}`);

it.each([
  ['Error: connect ECONNREFUSED 127.0.0.1:5432', 'ports: 5432'],
  ['Error: connect ECONNREFUSED ::1:5432', 'ports: 5432'],
  ['dial tcp [::1]:6379: connect: connection refused', 'ports: 6379'],
  ['connection to server at "localhost" (127.0.0.1), port 5432 failed: Connection refused', 'ports: 5432'],
  ["HTTPConnectionPool(host='localhost', port=3000): [Errno 111] Connection refused", 'ports: 3000'],
  ["curl: (7) Failed to connect to localhost port 3000 after 0 ms: Couldn't connect to server", 'ports: 3000'],
  ['localhost:5432 - no response', 'ports: 5432'],
  ["  error: 'fetch failed'\n  at TestContext (test/api.test.js:1:1)", 'ports: 3000'],
  ['E   ConnectionRefusedError: [Errno 111] Connection refused\ntests/test_cache.py:22', 'ports: 6379'],
  ["KeyError: 'DB_PASSWORD'", 'env: DB_PASSWORD'],
  ['E   db_password\nE     Field required [type=missing, input_value={}, input_type=dict]', 'env: DB_PASSWORD'],
  ['panicked at tests/db.rs:1:25:\ncalled `Result::unwrap()` on an `Err` value: NotPresent', 'env: DB_PASSWORD'],
  ['> 3 |   expect(process.env.DB_PASSWORD === undefined).toBe(false)', 'env: DB_PASSWORD'],
  ['_tkinter.TclError: no display name and no $DISPLAY environment variable', 'env: DISPLAY'],
  ['[ERROR] Cannot access central (https://repo.example) in offline mode', 'network: on'],
  ['[ERROR] Could not transfer artifact a:b:pom:1: Unknown host repo.example', 'network: on'],
  [`Error: ENOENT: no such file or directory, open '${PRIVATE}/home/data sets/a.csv'`, 'read: ~/data sets/a.csv'],
  [`cat: ${HOME}/models/a.bin: No such file or directory`, 'read: ~/models/a.bin'],
  [`open ${CHECKOUT}/.env: no such file or directory`, 'read: ~/project/.env'],
  ["touch: cannot touch '/var/cache/build/new/x': Read-only file system", 'write: /var/cache/build'],
  [`${HOME}/models/a.bin: 1: cannot create /var/cache/build/x: Read-only file system`, 'write: /var/cache/build'],
  ["mkdir: cannot create directory '/var/cache/build/old': Read-only file system", 'write: /var/cache/build/old'],
  [
    `error: failed to create directory \`${HOME}/out\`\n\nCaused by:\n  Read-only file system (os error 30)`,
    'write: ~/out',
  ],
  [
    'Cannot connect to the Docker daemon at unix:///var/run/docker.sock. Is the docker daemon running?',
    'write: /var/run/docker.sock',
  ],
  [`touch: cannot touch '${HOME}/models/new': No such file or directory`, 'write: ~/models'],
  ['Error: getaddrinfo EAI_AGAIN api.example', 'network: on'],
  ['socket.gaierror: [Errno -3] Temporary failure in name resolution', 'network: on'],
  ['java.net.UnknownHostException: api.example', 'network: on'],
  ['go: example.com/m@v1.0.0: module lookup disabled by GOPROXY=off', 'network: on'],
])('%s', (output, line) => {
  expect(lines({ output })).toEqual([line]);
});

it.each([
  'AssertionError: expected 5432 to equal 3000',
  '# Subtest: retries on ENOTFOUND\nok 1 - retries on ENOTFOUND\nnot ok 2 - adds',
  '  ✓ retries on ECONNREFUSED (2 ms)\n  ✕ adds\n  at test/api.test.js:1:1',
  '  ● client › retries on ENOTFOUND\n    11 |   fetch.mockRejectedValue({ code: "EAI_AGAIN" });',
  "AssertionError: expected 'online' to be 'offline mode'",
  'ValueError: unknown host',
  '        get.side_effect = socket.gaierror()\n>       assert retries == 3',
  '        monkeypatch.setenv("GITHUB_TOKEN", "x")\n>       assert read("GITHUB_TOKEN") == "x"',
  "    10 |   process.env.GITHUB_TOKEN = 'x';\n  > 11 |   expect(header()).toBe('x');",
  "E   AssertionError: assert 'EDIT' == 'DISPLAY'",
  "ModuleNotFoundError: No module named 'shop'",
  'java.io.FileNotFoundException: out.txt',
  'Error: connect ECONNREFUSED 127.0.0.1:4567\n  at test/api.test.js:1:1',
  `Error: ENOENT: no such file or directory, open '${HOME}/nothing.txt'`,
  "Error: ENOENT: no such file or directory, open 'src/new.js'",
  `Cannot find module 'x' from '/tmp' or '${HOME}'`,
  'test_release SKIPPED (needs GITHUB_TOKEN)\nFAILED test_add',
  `platform linux -- ${HOME}/models/a.bin\nFAILED test_add`,
])('%s is an ordinary failure', (output) => {
  const scripts = [`publish:\n\tupload $(GITHUB_TOKEN) localhost:5432 ${HOME}/models`];
  expect(lines({ output, scripts })).toEqual([]);
});

it('a failure that says nothing is explained by its command and scripts', () => {
  const scripts = ['nc -z localhost 5432 && test -n "$DB_PASSWORD" && test -z "$GITHUB_TOKEN" && test -d ~/models'];
  expect(lines({ output: 'make: *** [test] Error 1\n', scripts })).toEqual([
    'ports: 5432',
    'env: DB_PASSWORD',
    'read: ~/models',
  ]);
});

it('a path that climbs out of the checkout is named in full', () => {
  const output = 'cat: ../models/a.bin: No such file or directory';
  expect(lines({ output, cwd: CHECKOUT })).toEqual(['read: ~/models/a.bin']);
  expect(lines({ output: "Cannot find module '../models'", cwd: CHECKOUT })).toEqual([]);
});

it('a variable that the command passes on is needed', () => {
  expect(lines({ output: 'not ok 1', command: 'PASSWORD=$DB_PASSWORD npm test' })).toEqual(['env: DB_PASSWORD']);
});

it('a link in the tree is named by where it leads', () => {
  const files = { [`${ROOM}/node_modules`]: linkTo(`${HOME}/models`) };
  expect(lines({ output: "Cannot find module 'x'" }, { files })).toEqual(['read: ~/models']);
});

const EVERYTHING = `ECONNREFUSED 127.0.0.1:5432\nKeyError: 'DB_PASSWORD'\nENOENT: '${HOME}/data sets/a.csv'\nEROFS: '/var/cache/build/x'\nEAI_AGAIN`;

it.each([
  ['grants', /Add (.*) under/],
  ['line to withhold', /without, add (.*) instead/],
])('the %s that a hint names end the complaint', (_, pattern) => {
  const withheld = needed({ output: EVERYTHING });
  expect(withheld).toHaveLength(5);
  const { hint } = blockedIssue({ what: 'TEST failed', output: EVERYTHING, withheld }, 'go on');
  const added = pattern.exec(hint)[1].match(/(?<=")- [^"]+/g);
  const { sandbox, execution } = Either.getOrThrow(
    parseWorkflow({ file: 'WORKFLOW.md', text: `## Sandbox\n${added.join('\n')}` }),
  );
  expect(lines({ output: EVERYTHING }, { grants: { ...sandbox, network: execution.network } })).toEqual([]);
});
