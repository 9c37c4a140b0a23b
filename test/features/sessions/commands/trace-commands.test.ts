import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { basename } from 'node:path';
import * as Effect from 'effect/Effect';
import { expect, it } from 'vitest';
import { diagnose } from '../../../../src/engine/operations/doctor/doctor.ts';
import { listTraces, showTrace } from '../../../../src/features/sessions/operations/traces.ts';
import { liveLayer } from '../../../../src/library/live.ts';
import { Project } from '../../../../src/services/project.ts';
import { scratchHome } from '../fixtures/trace-home.ts';
import {
  checks,
  edits,
  fails,
  hashed,
  prompt,
  reads,
  session,
  stops,
  VIOLATION,
  WHOLE_STORY,
} from '../fixtures/trace-story.ts';

const now = (more = {}) => ({ fromMs: Date.now() - 60_000, ...more });

it('shows traces to a person, outside any repository', async () => {
  const home = scratchHome();
  home.spool(session('s1', WHOLE_STORY, { project: 'app-0123456789ab' }));
  const id = (await home.json('traces list')).traces.at(-1).id.slice(0, 6);
  let shown = '';
  for (const line of [
    'list --last 2',
    `show ${id}`,
    'events',
    'summary',
    'audit',
    'show zz',
    'prune',
    'prune --older-than-days 0',
    'list',
  ]) {
    const { status, stdout, stderr } = await home.assay(`traces ${line}`);
    shown += `$ assay traces ${line}\n${stdout}${stderr}${status ? `[exit ${status}]\n` : ''}\n`;
  }
  await expect(shown).toMatchFileSnapshot('transcript.txt');
});

it("keeps an agent's text from steering the terminal or forging a row, and exports it whole", async () => {
  const home = scratchHome();
  const nasty = 'a\x1b[2J\x9b\u202e\nforged';
  home.spool(session(nasty, [prompt(nasty), reads(nasty), edits(nasty), fails(nasty)]));
  for (const verb of ['list', 'show', 'events', 'audit']) {
    expect((await home.assay(`traces ${verb}`)).stdout).not.toMatch(/^\s*forged|[^\n\P{Cc}]|\u202e/mu);
  }
  expect(JSON.parse((await home.assay('traces export')).stdout).traces[0].prompt.text).toBe(nasty);
});

it.each(['list', 'summary', 'audit'])('has %s tell a filter that matches nothing from an empty store', async (verb) => {
  const home = scratchHome();
  expect((await home.assay(`traces ${verb}`)).stdout).toMatch(/^There are no traces/);
  home.spool(session('s1', [prompt('a')]));
  expect((await home.assay(`traces ${verb} --session-id s2`)).stdout).toBe('No trace matches.\n');
});

it.each(['traces', 'memory'])(
  '%s export makes a file for its owner alone, and keeps the mode of an old one',
  async (group) => {
    const home = scratchHome();
    const file = `${home.cwd}/out.json`;
    const modeAfterExport = async () => {
      await home.assay(`${group} export --output out.json`);
      return fs.statSync(file).mode & 0o777;
    };
    expect(await modeAfterExport()).toBe(0o600);
    fs.chmodSync(file, 0o640);
    expect(await modeAfterExport()).toBe(0o640);
  },
);

it('exports to a file what it would print, and never in place of a folder', async () => {
  const home = scratchHome();
  home.spool(session('s1', [prompt('a')]));
  const file = `${home.cwd}/out/a.json`;
  expect(await home.json('traces export --output out/a.json')).toMatchObject({ file, total: 1 });
  expect((await home.assay('traces export --output out')).stderr).toContain('it is a folder');
  expect(fs.readFileSync(file, 'utf8')).toBe((await home.assay('traces export')).stdout);
});

it('has the plugin run the Assay that --source names, if it is built', async () => {
  const home = scratchHome();
  expect((await home.json('plugin install --source clone')).issues).toMatchObject([{ code: 'not_found' }]);
  fs.mkdirSync(`${home.cwd}/clone/dist`, { recursive: true });
  fs.writeFileSync(`${home.cwd}/clone/dist/assay-hook.cjs`, '');
  const { diff } = await home.json('plugin install --source clone --dry-run --diff');
  expect(diff).toContain(`${home.cwd}/clone/dist/assay-hook.cjs codex --plugin`);
});

it('drains without a word, and makes nothing where nothing is spooled', async () => {
  const home = scratchHome();
  execFileSync('git', ['init', '-q'], { cwd: home.cwd });
  expect(await home.assay('traces drain')).toEqual({ status: 0, stdout: '', stderr: '' });
  expect(fs.existsSync(home.folder)).toBe(false);
});

it("gives a project's callers its own turns only, and shows the present one", async () => {
  const home = scratchHome();
  execFileSync('git', ['init', '-q'], { cwd: home.cwd });
  const inProject = (program) => Effect.runPromise(Effect.provide(program, liveLayer(home)));
  const project = basename((await inProject(Project)).workspace);
  const turn = session('mine', [prompt('Fix'), reads(), edits(), checks()], now({ project }));
  home.spool([...turn.slice(0, 3), ...session('theirs', [prompt('Other'), edits()], now({ project: 'other' }))]);

  const [theirs] = (await home.json('traces list --session-id theirs')).traces;
  expect((await inProject(listTraces())).traces).toMatchObject([{ session_id: 'mine' }]);
  expect((await inProject(Effect.flip(showTrace({ id: theirs.id })))).code).toBe('not_found');
  expect((await home.json('traces list --here')).total).toBe(1);

  expect((await home.assay('status --runtime')).stdout).toContain(`- ${VIOLATION.code}: Files changed (\`a.ts\`)`);
  home.spool(turn);
  expect((await home.json('status --runtime')).runtime).toMatchObject({
    turn: { session_id: 'mine', status: 'open', phase: 'verified' },
    others: [],
    violations: [],
  });
});

it('has the doctor count open, stale and failed traces, and name a setting of the wrong kind', async () => {
  const home = scratchHome();
  home.spool(session('open', [prompt('a')], now()));
  home.spool(session('stale', [prompt('a')], { fromMs: 1e12 }));
  home.spool(session('failed', [prompt('a'), fails('overloaded')], now()));
  home.write('config.toml', '[observer]\npreviews = "yes"\n');
  const findings = await home.run(diagnose({}, ['host', 'folder']));
  expect(findings.filter(({ check }) => ['traces', 'observer'].includes(check))).toMatchObject([
    { level: 'info', message: '3 traces in all projects: 1 open, 1 stale, 1 failed.' },
    { level: 'warn', message: 'No end was seen of 1 turn.' },
    { level: 'warn', message: expect.stringContaining('previews') },
  ]);
});

it('has the doctor say what the settings keep, and what was kept before', async () => {
  const home = scratchHome();
  home.spool(
    session('a', [
      { ...prompt('a'), raw: {} },
      { ...stops(), cwd: hashed(4) },
    ]),
  );
  home.write('config.toml', '[observer]\nraw_payloads = true\n');
  const open = await home.assay('doctor --privacy');
  expect(open).toMatchObject({ status: 0, stdout: expect.stringMatching(/warn +kept +Raw payloads: kept/) });
  expect(open.stdout).toContain('Prompts: redacted text');

  home.env.ASSAY_TRACE_STRICT = '1';
  const { stdout } = await home.assay('doctor --privacy');
  expect(stdout).toContain('Prompts: a keyed hash');
  expect(stdout).toContain('Raw payloads: not kept');
  expect(stdout).toContain('2 observations of all projects since 2030-01-01: 1 with text, 1 with a raw payload.');
});
