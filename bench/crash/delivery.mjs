// One issue, from its label to a merged pull request, on the fake of GitHub. The audit looks from the forge's side.
import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import * as fs from 'node:fs';
import { createServer } from 'node:net';
import { join, resolve } from 'node:path';
import { environmentIn, gitIn } from '../../test/features/delivery/fixtures/forge-kit.ts';
import { startGitHub } from '../../test/features/delivery/fixtures/github-fake.ts';
import { write } from '../world.mjs';
import { auditMachine, linesOf } from './audit.mjs';
import { killEverything, MANNERS as LOCAL_MANNERS } from './kill.mjs';
import { CHECK, DRAFTS, makeProject } from './project.mjs';

const [ISSUE, PULL, BRANCH] = [1, 2, 'codex/issue-1'];
const INTAKE = ['intake', '--label', 'assay', '--check', CHECK, '--once'];
const WATCH = ['pr', 'watch', '--once'];

export const STAGES = {
  question: { args: INTAKE, tries: 3, reach: 0.9 },
  opening: { args: INTAKE, tries: 8, reach: 0.4 },
  round: { args: WATCH, tries: 12, reach: 0.4 },
  end: { args: WATCH, tries: 2, reach: 0.9 },
};

/** Tells when a write has been `sent` to the forge, and when it is `taken` but not yet answered. */
const wire = new EventEmitter();

const atNext = (event, kill) => (pid, world, signal) =>
  once(wire, event, { signal }).then(
    () => kill(pid, world),
    () => {},
  );

/** The git of an Assay that dies alone goes on pushing. */
export const MANNERS = {
  'Assay alone': LOCAL_MANNERS['Assay alone'],
  'every process': killEverything,
  'Assay alone as it writes to the forge': atNext('sent', LOCAL_MANNERS['Assay alone']),
  'every process before the forge answers a write': atNext('taken', killEverything),
};

export const variantOf = (seed) => ({
  dossier: seed % 2 ? 'ref' : 'committed',
  merge: seed % 4 < 2 ? 'squash' : 'merge',
});

export const describe = ({ dossier, merge }) => `${dossier} dossier, ${merge}`;

export const controlOf = () => 'any';

/** Serves git on loopback, so that a kill on the operator's machine ends no process of the forge's. */
async function serveGit(folder) {
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    const args = ['daemon', '--inetd', '--export-all', '--enable=receive-pack', `--base-path=${folder}`];
    const daemon = spawn('git', args, { env: environmentIn(folder), stdio: ['pipe', 'pipe', 'ignore'] });
    socket.on('data', (bytes) => bytes.includes('git-receive-pack') && wire.emit('sent'));
    daemon.stdout.on('data', (bytes) => bytes.includes('unpack ok') && wire.emit('taken'));
    socket.pipe(daemon.stdin).on('error', () => {});
    daemon.stdout.pipe(socket).on('error', () => daemon.stdin.end());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}

/** It asks until it has its answer, and notes each remark that it is shown. */
const FIRST = `if [ "$ASSAY_ROLE" = executor ]; then
  cat >>~/.scripted/prompts
  if ! grep -q remark0 ~/.scripted/prompts; then
    echo '{"status": "blocked", "summary": "Which answer?"}' >"$ASSAY_OUTPUT"
    exit
  fi
  grep -o 'remark[0-9]' ~/.scripted/prompts | sort -u >remarks.txt
fi
`;

async function audit(world, forge, { dossier }, theirs) {
  const { faults, expect } = await auditMachine(
    world,
    // A committed dossier is archived by the operator, and its worktree stays until then.
    dossier === 'ref' ? 1 : 2,
  );
  const git = gitIn(forge.remote);
  const said = (comments) =>
    comments.flatMap(({ user, body }) => (user.login === 'operator' ? body.split(/[.:]/, 1)[0] : []));
  const { comments, lineComments } = forge.topics[PULL - 1];
  const tips = linesOf(await git('reflog', '--format=%H', BRANCH)).reverse();
  const answer = `Answered in ${tips.at(-1)}`;
  const statuses = forge.requests.flatMap((request) => /^POST .*\/statuses\/(\w+)/.exec(request)?.[1] ?? []);

  expect('Pull requests', forge.topics.length - 1, 1);
  expect('On the issue', said(forge.topics[ISSUE - 1].comments), 'The agent cannot go on without an answer');
  expect('On the pull request', said(comments), answer);
  for (const { id } of lineComments.filter(({ in_reply_to_id }) => !in_reply_to_id)) {
    expect('In a thread', said(lineComments.filter(({ in_reply_to_id }) => in_reply_to_id === id)), answer);
  }
  expect('Moves of the branch', tips, [tips[0], theirs, tips.at(-1)]);
  expect('Commits', linesOf(await git('rev-list', '--reverse', `${tips[0]}~..${BRANCH}`)), tips);
  expect('Statuses', statuses, [tips[0], tips.at(-1)]);
  expect('Commits of evidence', await git('rev-list', '--count', 'refs/assay/issue-1/evidence'), 2);
  for (const tip of tips) expect('The answer pushed', await git('show', `${tip}:src/answer.txt`), 42);
  expect(
    'Remarks heard',
    linesOf(await git('show', 'main:remarks.txt')),
    [0, 1, 2, 3, 4].map((n) => `remark${n}`),
  );
  const files = linesOf(await git('ls-tree', '-r', 'main'));
  const drafts = linesOf(fs.readFileSync(join(world.notes, 'drafts-written'), 'utf8'));
  expect(
    'Drafts lost',
    drafts.filter((path) => !files.some((file) => file.endsWith(`\t${path}`))),
    '',
  );
  const { work } = await world.assay('work', 'inspect', 'issue-1');
  expect('Status', work.status, dossier === 'ref' ? 'archived' : 'merged');
  const varies = ['.assay', 'WORKFLOW.md', 'docs/', DRAFTS];
  return { faults, tree: files.filter((file) => !varies.some((path) => file.includes(`\t${path}`))).join('\n') };
}

export async function story(world, variant, getThrough) {
  const forge = await startGitHub();
  const daemon = await serveGit(resolve(forge.remote, '../..'));
  forge.settings.onRequest = (method, path) => {
    if (method !== 'GET' && !path.endsWith('/graphql')) for (const event of ['sent', 'taken']) wire.emit(event);
  };
  try {
    await makeProject(world, `dossier: ${variant.dossier}`, FIRST);
    write(world.root, { '.assay/config.local.toml': forge.config, '.git/info/exclude': 'config.local.toml\n' });
    Object.assign(world.env, forge.env);
    await gitIn(forge.remote)('config', 'core.logAllRefUpdates', 'true');
    await world.git('remote', 'add', 'origin', `git://127.0.0.1:${daemon.address().port}/${forge.repository}.git`);
    await world.git('push', 'origin', 'main');
    await forge.fileIssue({ title: 'Change the answer', body: 'It is wrong.', labels: ['assay'] });
    await getThrough('question');

    await forge.comment(ISSUE, 'Make it 42 (remark0).');
    await forge.comment(ISSUE, 'Make it 7 (remark9).', 'stranger');
    await getThrough('opening');

    const theirs = await forge.push(BRANCH, { 'src/theirs.txt': 'From a teammate.\n' });
    const comments = [1, 2].map((n) => ({ path: 'src/answer.txt', line: 1, body: `See remark${n}.` }));
    await forge.review(PULL, { verdict: 'changes_requested', body: 'See remark3.', comments });
    await forge.comment(PULL, 'See remark8.', 'stranger');
    await forge.setStatus(theirs, { name: 'spelling', status: 'failed' }, 'error: see remark4\n');
    await getThrough('round');

    await forge.merge(PULL, variant.merge);
    await getThrough('end');
    return await audit(world, forge, variant, theirs);
  } finally {
    daemon.close();
    await forge.stop();
  }
}
