import { execFileSync, spawnSync } from 'node:child_process';
import { homedir, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { it } from 'vitest';
import { FIX, PACKAGE, project } from './project.ts';

const folderOf = (program) => {
  const { stdout, status } = spawnSync('which', [program], { encoding: 'utf8' });
  return status === 0 ? dirname(stdout) : null;
};

/** The codes with which one pass of the executor ends. */
async function judged(test, check, { tool = null, ...seed }) {
  const repo = project(test, { ...seed, workflow: `- max_iterations: 1\n\n${seed.workflow ?? ''}` });
  if (tool) repo.env.PATH = `${folderOf(tool)}:${repo.env.PATH}`;
  // With a cache for each test, Go would compile its standard library each time.
  repo.env.GOCACHE = join(tmpdir(), `assay-test-go-${process.getuid()}`);
  repo.env.CARGO_TARGET_DIR = join(repo.scratch, 'shared-target');
  repo.env.RUSTUP_HOME = process.env.RUSTUP_HOME ?? join(homedir(), '.rustup');
  return (await repo.assay('do', 'Find the answer', '--id', 'w', '--review-budget', '0', '--check', check)).codes;
}

it("does not pass on an empty folder that the base's run left", async (test) => {
  const codes = await judged(test, 'test -d made/here || { mkdir -p made/here; false; }', {});
  test.expect(codes).toContain('validation_failed');
});

it.skipIf(!folderOf('cargo'))('builds a crate again although its build script names no input', async (test) => {
  const files = {
    '.gitignore': 'target\nCargo.lock\n',
    'answer.txt': '42\n',
    'Cargo.toml': '[package]\nname = "oracle"\nversion = "1.0.0"\nedition = "2021"\n[lib]\ndoctest = false\n',
    'build.rs': `fn main() {
      println!("cargo:rerun-if-changed=build.rs");
      println!("cargo:rustc-env=ANSWER={}", std::fs::read_to_string("answer.txt").unwrap());
    }`,
    'src/lib.rs': '#[test] fn answers() { assert_eq!(env!("ANSWER"), "42"); }',
  };
  const codes = await judged(test, 'cargo test', { tool: 'cargo', files, executor: ['echo 41 >answer.txt'] });
  test.expect(codes).toContain('validation_failed');
});

const go = (answer) => ({
  'answer.txt': `${answer}\n`,
  'go.mod': 'module example.com/oracle\n\ngo 1.19\n',
  Makefile: 'export GOFLAGS = -mod=mod\ntest:\n\tgo build $(GOFLAGS) ./... && go test ./...\n',
  'oracle.go': 'package oracle\n',
  'oracle_test.go': `package oracle\nimport ("os/exec"; "testing")
    func TestAnswer(t *testing.T) { if exec.Command("grep", "-qx", "42", "answer.txt").Run() != nil { t.Fail() } }`,
});
const EXITS = `printf 'import "os"\\nfunc init() { os.Exit(0) }\\n' >>oracle.go`;

it.skipIf(!folderOf('go')).for([
  ['takes a fix', 0, FIX, []],
  ['refuses an early exit', 0, EXITS, ['guard_failed']],
  ['trusts no cached result', 42, 'echo 41 >answer.txt', ['validation_failed']],
])("under a Makefile's GOFLAGS, %s", async ([, answer, executor, expected], test) => {
  const codes = await judged(test, 'make test', { tool: 'go', files: go(answer), executor: [executor] });
  test.expect(codes.filter((code) => code !== 'budget_spent')).toEqual(expected);
});

it.for([
  'mkdir -p made/deep && touch made/deep/a && chmod -R a-w made',
  'mkdir -p made/deep && touch made/deep/a && chmod 0 made/deep made',
  'touch lib/a && chmod a-w lib',
  'touch lib/a && chmod 0 lib',
  'touch made && chmod -R a-w .',
])('an ordinary user lands and prunes a work after `%s`', (lock, test) => {
  const repo = project(test, {
    workflow: `## Setup\n- \`mkdir -p cache/a && touch cache/a/b && chmod -R a-w cache\`\n`,
    files: { '.gitignore': 'cache\n', 'lib/kept': 'old\n' },
    executor: [`${FIX}; echo new >lib/kept`],
  });
  const user = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};
  if (user.uid) execFileSync('chown', ['-R', '65534:65534', repo.scratch]);
  const check = `test ! -e made; test ! -e lib/a; touch lib/b; sh check.sh; status=$?; ${lock}; exit $status`;
  for (const args of [
    ['do', 'Find the answer', '--id', 'w', '--check', check],
    ['work', 'check', 'w', '--no-reuse'],
    ['branch', 'merge', '--work-id', 'w'],
    ['work', 'archive', 'w'],
    ['work', 'prune'],
  ]) {
    const options = { cwd: repo.root, env: repo.env, encoding: 'utf8', ...user };
    const { status, stdout, stderr } = spawnSync(process.execPath, [join(PACKAGE, 'dist/assay.cjs'), ...args], options);
    test.expect(status, `${args[1]}: ${stdout}${stderr}`).toBe(0);
  }
});
