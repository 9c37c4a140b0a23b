// Real git and the built command. Each of the user's files holds a word of its own, by which it is looked for afterwards.
import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { AGENTS_OFF, FIX, project } from '../e2e/project.ts';

const SEED = Number(process.env.USER_FILES_SEED ?? 1);
const RUNS = Number(process.env.USER_FILES_RUNS ?? 24);

const DOSSIER = 'docs/exec-plans/active/w';
const IGNORED = ['local', 'local/data', 'local/deep/data', 'app.log', 'src/cache', 'src/cache/index'];
const PLAIN = ['notes', 'src/app', 'draft', 'draft/page', 'caf$(printf "\\351")'];
const FILES = { '.gitignore': 'local\n*.log\ncache\n', notes: 'Notes\n', 'src/app': 'App\n' };

/** Shell functions of a path and a word. None destroys what is there, so whatever is lost, Assay lost. */
const TOOLS = `
free() { [ ! -e "$1" ] && [ ! -L "$1" ] && room "$(dirname "$1")"; }
room() { [ "$1" = . ] || { room "$(dirname "$1")" && [ ! -L "$1" ] && mkdir -p "$1" 2>/dev/null; }; }
file() { { free "$1" || { [ -f "$1" ] && [ ! -L "$1" ] && room "$(dirname "$1")"; }; } && echo "$2" >>"$1"; }
link() { free "$1" && ln -s "$2" "$1"; }
nested() { free "$1" && git init -q "$1" && echo "$2" >"$1/inner"; }
staged() {
  git diff --cached --quiet && ! git ls-files | grep -qe "^$1/" && { [ "$1" = notes ] || [ "$1" = src/app ] || free "$1"; } &&
    git update-index --add --cacheinfo "100644,$(echo "$2" | git hash-object -w --stdin),$1"
}
replace() { git ls-files --error-unmatch "$1" && git diff --quiet HEAD -- "$1" && rm "$1"; "$2" "$1" by-the-agent; }
folder() { file "$1/made" "$2"; }
`;

const userFile = fc.record({
  kind: fc.constantFrom('file', 'file', 'link', 'nested', 'staged'),
  path: fc.constantFrom(...IGNORED, ...PLAIN, `${DOSSIER}/mine`, `${DOSSIER}/Journal.md`),
  before: fc.constantFrom('run', 'merge', 'merge', 'archive', 'prune'),
  inWorktree: fc.boolean(),
});

const agentFile = fc.record({
  kind: fc.constantFrom('file', 'link', 'folder'),
  path: fc.constantFrom(...IGNORED, ...PLAIN),
});

const scenario = fc.record({
  user: fc.array(userFile, { minLength: 4, maxLength: 9, size: 'max' }),
  agent: fc.array(agentFile, { minLength: 1, maxLength: 4 }),
  stopsIgnoring: fc.boolean(),
  commits: fc.boolean(),
  worktree: fc.constantFrom(true, true, false),
});

async function play(test, { user, agent, stopsIgnoring, commits, worktree }, reached) {
  const script = [
    TOOLS,
    FIX,
    ...agent.map(({ kind, path }) => `replace "${path}" ${kind} >/dev/null 2>&1`),
    stopsIgnoring ? ': >.gitignore' : '',
    commits ? 'git add -Af . && git commit -qm Agent' : '',
    'true',
  ];
  // The guard and the sandbox would stop most of these changes before they could do harm.
  const workflow = `- max_iterations: 1\n\n${AGENTS_OFF}## Guard Modules\n- secrets: off\n`;
  const repo = project(test, { executor: [script.join('\n')], files: FILES, workflow });
  const sh = (cwd, line) => spawnSync('bash', ['-c', `${TOOLS}\n${line}`], { cwd, env: repo.env, encoding: 'latin1' });
  const wordsIn = (line) => sh(repo.root, line).stdout.match(/word-\d+/g) ?? [];
  const wordsUnder = (folder) =>
    wordsIn(
      `grep -rah word- '${folder}' --exclude-dir=.git; find '${folder}' -name .git -prune -o -type l -printf '%l\\n'`,
    );
  await repo.create();

  const planted = [];
  const ignoredBefore = [];
  let checkout = null;
  let said = '';
  const steps = {
    run: ['work', 'run', 'w', ...(worktree ? ['--worktree'] : [])],
    merge: ['branch', 'merge', 'w'],
    archive: ['work', 'archive', 'w'],
    prune: ['work', 'prune'],
  };
  for (const [step, command] of Object.entries(steps)) {
    for (const [at, { kind, path, before, inWorktree }] of user.entries()) {
      const cwd = (inWorktree && checkout) || repo.root;
      if (before !== step || sh(cwd, `${kind} "${path}" word-${at}`).status !== 0) continue;
      planted.push(`word-${at}`);
      if (step === 'run' && kind !== 'staged' && IGNORED.includes(path)) ignoredBefore.push(`word-${at}`);
    }
    let { exit, stdout, stderr } = await repo.text(...command);
    said += stdout + stderr;
    reached.add(`${step} ${exit ? 'refused' : 'done'}`);
    if (step === 'archive' && exit) {
      ({ stdout, stderr } = await repo.text('work', 'abandon', 'w'));
      said += stdout + stderr;
    }
    expect(said).not.toContain('internal_error');
    checkout ??= (await repo.assay('work', 'inspect', 'w')).work.checkout;

    // A copy counts only if Assay has said where it is.
    const folders = said.match(/\S+\/backups\/[\w-]+/g) ?? [];
    const refs = said.match(/refs\/assay\/w\/[\w/-]+/g) ?? [];
    if (folders.length || refs.some((ref) => ref.includes('set-aside'))) reached.add('set aside');
    const places = [repo.root, checkout ?? repo.root];
    const found = [
      ...[...places, ...folders].flatMap(wordsUnder),
      ...places.flatMap((place) => wordsIn(`git -C '${place}' diff --cached`)),
      ...wordsIn(`git log -p --branches ${refs.join(' ')}`),
    ];
    expect(
      planted.filter((word) => !found.includes(word)),
      `lost by ${step}:\n${said}`,
    ).toEqual([]);
  }
  expect(wordsIn('git log -p main').filter((word) => ignoredBefore.includes(word))).toEqual([]);
}

it('loses none of the user’s files through run, merge, archive and prune', { timeout: RUNS * 30_000 }, async (test) => {
  const reached = new Set();
  await fc.assert(
    fc.asyncProperty(scenario, (each) => play(test, each, reached)),
    { seed: SEED, numRuns: RUNS, endOnFailure: true },
  );
  expect([...reached]).toEqual(expect.arrayContaining(['merge done', 'merge refused', 'archive done', 'set aside']));
});
