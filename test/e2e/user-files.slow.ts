import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { AGENTS_OFF, answer, project as confinedProject, FIX } from './project.ts';

/** Most of these agents use git or reach the operator's checkout, which only an unconfined one can. */
const project = (test, options) =>
  confinedProject(test, { ...options, workflow: `${options.workflow ?? ''}\n${AGENTS_OFF}` });

const DOSSIER = 'docs/exec-plans/active/w';
const RUN = ['work', 'run', 'w', '--worktree'];
const MERGE = ['branch', 'merge', 'w'];
/** In an agent's script. */
const OPERATORS = '"$(git rev-parse --git-common-dir)/.."';

async function created(test, options = {}) {
  const repo = project(test, {
    ...options,
    files: { '.gitignore': 'lib/\nlocal\n', notes: 'Notes\n', ...options.files },
  });
  await repo.create();
  return repo;
}

const messages = (issues) => issues.map(({ message }) => message).join('\n');
const onMain = (repo) => repo.git('ls-tree', '-r', '--name-only', 'main').split('\n');

it.for([
  ['a link in the place of an ignored folder', 'ln -s elsewhere local', 'local/data'],
  ['a folder in the place of an ignored file', 'mkdir local; touch local/new', 'local'],
])('refuses to merge %s', async ([, script, path], test) => {
  const repo = await created(test, { executor: [`${FIX}; ${script}; git add -f local`] });
  await repo.ok(...RUN);
  repo.write({ [path]: 'mine' });
  const { codes, issues } = await repo.assay(...MERGE);
  expect([codes, messages(issues)]).toEqual([['dirty_tree'], expect.stringContaining('overwritten: local.')]);
  expect(repo.read(path)).toBe('mine');
});

it('refuses to merge over an edit that only the index holds', async (test) => {
  const repo = await created(test);
  await repo.ok(...RUN);
  repo.write({ 'answer.txt': '7\n' });
  repo.git('add', 'answer.txt');
  repo.write({ 'answer.txt': '0\n' });
  expect((await repo.assay(...MERGE)).codes).toEqual(['dirty_tree']);
  expect(repo.git('show', ':answer.txt')).toBe('7');
});

it('keeps a staged version of a dossier file that the merge replaces', async (test) => {
  const repo = await created(test);
  await repo.ok(...RUN);
  repo.write({ [`${DOSSIER}/Journal.md`]: 'my entry' });
  repo.git('add', 'docs');
  fs.rmSync(join(repo.root, 'docs'), { recursive: true });
  const [ref] = /refs\/assay\/w\/set-aside\/\w+/.exec((await repo.text(...MERGE)).stderr);
  expect(repo.git('show', `${ref}:${DOSSIER}/Journal.md`)).toBe('my entry');
});

it('sends a nested repository back by name, and lands its files once it is none', async (test) => {
  const scaffold = 'git init -q app; echo 1 >app/main; git -C app add .; git -C app commit -qm App; git add -A';
  const repo = await created(test, { executor: [`${FIX}; ${scaffold}`, 'rm -rf app/.git'] });
  await repo.ok(...RUN);
  expect(repo.prompts('executor')[1]).toContain('app has a .git of its own');
  await repo.ok(...MERGE);
  expect(repo.git('show', 'main:app/main')).toBe('1');
});

it('sends a source file under an ignored name back, and only names a build', async (test) => {
  const write = 'mkdir -p src/lib lib; echo 1 >src/lib/sum.js; echo 1 >lib/app.js';
  const repo = await created(test, {
    files: { 'src/app.js': '' },
    executor: [`${FIX}; ${write}`, 'echo "!src/lib/" >>.gitignore'],
  });
  const { work } = await repo.ok(...RUN);
  expect(repo.prompts('executor')[1]).toContain('src/lib/sum.js is a new source file that git ignores');
  expect(work.not_proven).toContainEqual(expect.stringMatching(/not in the change: lib\.$/));
  await repo.ok(...MERGE);
  expect(onMain(repo)).toContain('src/lib/sum.js');

  const { stderr } = await repo.text('work', 'archive', 'w');
  const [, folder] = /Moved lib from \S+ to (\S+)\.\n/.exec(stderr);
  expect([fs.readFileSync(join(folder, 'lib/app.js'), 'utf8'), fs.existsSync(work.checkout)]).toEqual(['1\n', false]);
});

it('lets a declared repository stay out, and keeps the worktree that holds it', async (test) => {
  const declared = { status: 'complete', summary: 'Done.', test_changes: [{ path: 'ref', reason: 'Only read.' }] };
  const repo = await created(test, { executor: [`${FIX}; git init -q ref; touch ref/a\n${answer(declared)}`] });
  const { work } = await repo.ok(...RUN);
  await repo.ok(...MERGE);
  await repo.ok('work', 'archive', 'w');
  const { kept } = await repo.ok('work', 'prune');
  expect(kept).toMatchObject([{ name: work.checkout, because: expect.stringContaining('work in ref') }]);
});

async function withSubmodule(test, executor) {
  const repo = project(test, { executor, workflow: '- max_iterations: 2\n' });
  const upstream = repo.at(join(repo.scratch, 'sub'));
  repo.git('init', '-q', upstream.root);
  upstream.commit({ version: '1\n', '.gitignore': 'local\n' });
  repo.git('-c', 'protocol.file.allow=always', 'submodule', '-q', 'add', upstream.root, 'sub');
  repo.git('commit', '-m', 'Add sub');
  await repo.create();
  return { repo, upstream };
}

it('keeps a copy of an ignored file in a submodule, and reports an edit in the operator’s', async (test) => {
  const { repo } = await withSubmodule(test, [`${FIX}; echo data >sub/local; echo 2 >${OPERATORS}/sub/version`]);
  expect(messages((await repo.assay(...RUN)).warnings)).toContain(`this changed in ${repo.root}: sub.`);
  await repo.ok(...MERGE);
  const { stderr } = await repo.text('work', 'archive', 'w');
  expect(fs.readFileSync(join(/ to (\S+)\.\n/.exec(stderr)[1], 'sub/local'), 'utf8')).toBe('data\n');
});

it('lands a work that leaves a branch in a submodule, and keeps its worktree', async (test) => {
  const branch = 'cd sub; git switch -qc patch; echo 2 >version; git commit -qam Two; git switch -qd HEAD~1';
  const { repo } = await withSubmodule(test, [`${FIX}; ${branch}`]);
  const { work } = await repo.ok(...RUN);
  await repo.ok(...MERGE);
  await repo.ok('work', 'archive', 'w');
  expect(repo.at(join(work.checkout, 'sub')).git('show', 'patch:version')).toBe('2');
});

it('stops for work in a submodule until its commit is kept elsewhere', async (test) => {
  const { repo, upstream } = await withSubmodule(test, [`${FIX}; echo 2 >sub/version`, 'git -C sub commit -qam Two']);
  const { issues, work } = await repo.assay(...RUN);
  expect(repo.prompts('executor')[1]).toContain('sub is a submodule, so the edits in it are not in the change');
  expect(messages(issues)).toContain("sub is at a commit that exists only in the work's checkout");

  repo.at(join(work.checkout, 'sub')).git('push', upstream.root, 'HEAD:refs/heads/two');
  repo.git('-C', 'sub', 'fetch');
  await repo.ok('work', 'resume', 'w');
  await repo.ok(...MERGE);
  await repo.ok('work', 'archive', 'w');
  expect([repo.read('sub/version'), fs.existsSync(work.checkout)]).toEqual(['2\n', false]);
});

it('keeps what the operator adds to a dossier or writes in it', async (test) => {
  const repo = await created(test, {
    executor: [`${FIX}; echo 1 >${DOSSIER}/smuggled; git add -A; git commit -qm Fix`],
  });
  repo.write({ [`${DOSSIER}/Journal.md`]: 'my entry' });
  repo.write({ [`${DOSSIER}/early`]: 'swept up by the agent' });
  const { stderr } = await repo.text('work', 'run', 'w');
  expect(repo.read(`${DOSSIER}/early`)).toBe('swept up by the agent');
  expect(fs.readFileSync(join(/ to (\S+)\.\n/.exec(stderr)[1], DOSSIER, 'Journal.md'), 'utf8')).toBe('my entry');
  repo.commit({ [`${DOSSIER}/shared`]: 'for the team' });
  repo.write({ [`${DOSSIER}/mine`]: 'for me' });
  await repo.ok(...MERGE);
  await repo.ok('work', 'archive', 'w');
  expect(onMain(repo).filter((path) => /smuggled|early|shared|mine/.test(path))).toEqual([
    'docs/exec-plans/completed/w/shared',
  ]);
  expect(repo.read(`${DOSSIER}/mine`)).toBe('for me');
});

it.for(['pop', 'apply', 'clear'])("undoes an agent's git stash %s", async (verb, test) => {
  const repo = project(test, {
    files: { notes: 'Notes\n' },
    executor: [`git stash ${verb}; ${FIX}; sed -i 1iAgent notes`],
  });
  repo.write({ notes: 'Notes\nAn idea\n', sketch: 'A sketch\n' });
  repo.git('stash', 'push', '-u', '-m', 'Mine');
  const stashes = repo.git('stash', 'list', '--format=%H %gs');
  await repo.create();
  expect(messages((await repo.ok(...RUN)).warnings)).toContain(`Your stash ${stashes.slice(0, 10)}`);
  await repo.ok(...MERGE);
  expect([repo.git('stash', 'list', '--format=%H %gs'), repo.read('notes'), repo.has('sketch')]).toEqual([
    stashes,
    'Agent\nNotes\n',
    false,
  ]);
});

it('puts back a stash that the operator made during the pass', async (test) => {
  const repo = await created(test, {
    executor: [`(cd ${OPERATORS}; echo Idea >>notes; git stash push -m Mine); git stash pop; ${FIX}`],
  });
  await repo.ok(...RUN);
  await repo.ok(...MERGE);
  expect([repo.git('stash', 'list', '--format=%gs'), repo.read('notes')]).toEqual(['On main: Mine', 'Notes\n']);
});

it('puts back a stash from a branch that is only named like a work’s', async (test) => {
  const repo = project(test, { files: { notes: 'Notes\n' }, executor: [`git stash pop; ${FIX}`] });
  repo.git('switch', '-c', 'codex/mine');
  repo.write({ notes: 'An idea\n' });
  repo.git('stash');
  repo.git('switch', 'main');
  await repo.create();
  await repo.ok(...RUN);
  expect([repo.git('show', 'stash:notes'), repo.git('show', 'codex/w:notes')]).toEqual(['An idea', 'Notes']);
});

it('lets the agent pop in one pass what it stashed in another', async (test) => {
  const repo = await created(test, { executor: [`${FIX}; git stash; touch more`, 'git stash pop'] });
  const { warnings } = await repo.ok(...RUN);
  expect([warnings, repo.prompts('executor').length, repo.git('stash', 'list')]).toEqual([[], 2, '']);
});

it('leaves a stash that was popped in the operator’s checkout popped, and reports what changed there', async (test) => {
  const repo = project(test, {
    files: { '.gitignore': 'local\n', notes: 'Notes\n' },
    executor: [`${FIX}; cd ${OPERATORS}; git stash pop; echo 2 >>local`],
  });
  repo.write({ notes: 'An idea\n', local: '1\n' });
  repo.git('stash');
  await repo.create();
  await repo.assay(...RUN);
  expect(repo.git('stash', 'list')).toBe('');
  const { warnings } = await repo.ok('work', 'inspect', 'w');
  expect(messages(warnings)).toBe(`While the agent worked, this changed in ${repo.root}: notes, local.`);
  expect(repo.git('log', '-p', 'codex/w', '--', 'docs')).not.toContain('notes, local');
});

it('reports a commit on the base that takes a loose dossier along', async (test) => {
  const repo = await created(test, {
    executor: [
      `${FIX}; cd ${OPERATORS}; mkdir -p ${DOSSIER}2; echo 1 | tee notes >${DOSSIER}2/Brief.md; git add -A; git commit -qm All`,
    ],
  });
  expect(messages((await repo.ok(...RUN)).warnings)).toMatch(/^While the agent worked, main moved .*, in notes\.$/);
});

it('watches the main checkout when the operator is in a linked one', async (test) => {
  const repo = project(test, { executor: [`${FIX}; echo 1 >${OPERATORS}/stray`] });
  const linked = repo.at(join(repo.scratch, 'linked'));
  repo.git('worktree', 'add', '-b', 'topic', linked.root);
  const { warnings } = await linked.ok('do', 'Find the answer', '--check', 'sh check.sh');
  expect(messages(warnings)).toContain(`this changed in ${repo.root}: stray.`);
});

it('takes in edits to a file that Setup made, once the base tracks it', async (test) => {
  const repo = await created(test, {
    workflow: '## Setup\n- `test -e local || echo 1 >local`\n',
    executor: [FIX, `${FIX}; echo 2 >local`],
  });
  const { work } = await repo.ok(...RUN);
  repo.commit({ '.gitignore': '', local: '1\n', 'answer.txt': '41\n' });
  await repo.assay(...MERGE);
  expect((await repo.assay('work', 'resume', 'w')).codes).toEqual(['dirty_tree']);
  fs.rmSync(join(work.checkout, 'local'));
  await repo.ok('work', 'resume', 'w');
  await repo.ok(...MERGE);
  expect(repo.read('local')).toBe('2\n');
});

it.concurrent('tells of the ignored files that an agent deletes in your own checkout', async (test) => {
  const files = { '.gitignore': 'notes/\ndist/\n*.db\n' };
  const repo = project(test, { files, executor: [`rm -r notes dist; ${FIX}`] });
  repo.write({ 'notes/plan.txt': 'mine\n', 'dist/out.js': 'built\n', 'kept.db': 'mine\n' });
  await repo.create();
  const { warnings } = await repo.ok('work', 'run', 'w');
  test
    .expect(warnings.map(({ message }) => message))
    .toEqual([`While the agent worked, ignored files were deleted in ${repo.root}: notes/plan.txt.`]);
});

it.concurrent('finishes an archive that was killed after it removed the files, and before the index knew', async (test) => {
  const repo = await created(test, { files: { 'check.sh': 'grep -qx 42 answer.txt\n' } });
  for (const command of [RUN, MERGE, ['work', 'archive', 'w']]) await repo.ok(...command);
  repo.git('reset', '--quiet', 'HEAD~1', '--', 'docs');
  repo.write({ [`${DOSSIER}/.assay-0a1b.tmp`]: 'half a dra' });
  await repo.assay('work', 'archive', 'w');
  test.expect(repo.status()).toEqual([]);
});
