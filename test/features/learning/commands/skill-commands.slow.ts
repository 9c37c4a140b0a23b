import * as fs from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { PACKAGE } from '../../../e2e/project.ts';
import { scratchHome } from '../../sessions/fixtures/trace-home.ts';
import { prompt } from '../../sessions/fixtures/trace-story.ts';
import { given, observed } from '../fixtures/runtime-skill-story.ts';
import { commitAll, proposal, skillMd, writeTree } from '../fixtures/skill-fixtures.ts';

const changes = ({ skills }) => skills.map(({ name, change, status }) => `${name} ${change} ${status}`);

describe('skills seed', () => {
  it('takes the skills of a folder, and says why it leaves each other file', async () => {
    const home = scratchHome();
    writeTree(home.cwd, {
      'README.md': skillMd('Readme'),
      'a/deep/one.md': `\ufeff${skillMd('Tester').replaceAll('\n', '\r\n')}`,
      'b/copy.md': skillMd('Tester'),
      'b/huge.md': skillMd('Huge', 'x'.repeat(200_000)),
      'b/namesake.md': skillMd('Tester', '- Do something else.'),
      'b/notes.md': '# Notes',
      'b/wide.md': Buffer.from(skillMd('Wide'), 'utf16le'),
      'c/SKILL.md': '---\ndescription: Named by its folder.\n---\n',
      'c/more/reference.md': skillMd('Reference'),
    });
    fs.symlinkSync('a', join(home.cwd, 'linked'));
    const dry = await home.json('skills seed --source . --dry-run');
    expect(fs.existsSync(home.folder)).toBe(false);
    const real = await home.json('skills seed --source .');
    expect(real).toEqual({ ...dry, dry_run: false });
    expect(changes(real)).toEqual(['Tester added candidate', 'Tester added candidate', 'c added candidate']);
    expect(Object.fromEntries(real.skipped.map(({ path, reason }) => [path, reason]))).toEqual({
      'README.md': 'documentation',
      'b/copy.md': 'duplicate',
      'b/huge.md': 'too_large',
      'b/notes.md': 'no_front_matter',
      'b/wide.md': 'not_utf8',
      'c/more/reference.md': 'part_of_skill',
      linked: 'link',
    });
    expect((await home.json('skills show c')).skill.provenance).toMatchObject({ commit: null, license: null });
    expect((await home.json('skills show Tester')).issues[0].message).toContain('could be any of');
    expect(changes(await home.json('skills seed --source . --category Deep --activate'))).toEqual([
      'Tester activated active',
    ]);
    expect((await home.json('skills seed --source . --limit 2')).skills).toHaveLength(2);
    for (const flags of ['nowhere', '. --category none', 'file:///nowhere/at/all'])
      expect((await home.json(`skills seed --source ${flags}`)).ok).toBe(false);
  });

  it('pins seeds to a commit, and later changes only what changed and was not taken out of use', async () => {
    const home = scratchHome();
    const LICENSE = fs.readFileSync(join(PACKAGE, 'LICENSE'));
    const commit = commitAll(
      writeTree(home.cwd, { LICENSE, 'a.md': skillMd('A'), 'b.md': skillMd('B'), 'c.md': skillMd('C') }),
    );
    const seed = async (flags = '') => changes(await home.json(`skills seed --source file://${home.cwd}${flags}`));
    expect(await seed()).toEqual(['A added active', 'B added active', 'C added active']);
    expect((await home.json('skills show A')).skill).toMatchObject({
      trust: 'trusted',
      provenance: {
        source: `file://${home.cwd}`,
        path: 'a.md',
        commit,
        license: 'MIT',
        content_hash: expect.any(String),
      },
    });

    await home.json('skills disable C');
    writeTree(home.cwd, { 'b.md': skillMd('B', '- A newer rule here.'), 'c.md': skillMd('C', '- A newer rule here.') });
    expect(changes(await home.json('skills seed --source . --dry-run'))).toEqual([
      'A added active',
      'B added candidate',
      'C added candidate',
    ]);
    commitAll(home.cwd);
    expect(await seed()).toEqual(['A unchanged active', 'B updated active', 'C withheld disabled']);
    expect((await home.json('skills show B')).skill).toMatchObject({ version: 1, candidate: 2 });
    expect(await seed('/ --activate')).toEqual(['A unchanged active', 'B activated active', 'C withheld disabled']);
  });

  it('keeps the credentials of a URL out of its error', async () => {
    const server = createServer((_, response) => response.writeHead(404).end());
    await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
    onTestFinished(() => server.close());
    const address = `127.0.0.1:${server.address().port}/skills`;
    const { issues } = await scratchHome().json(`skills seed --source http://quillfeather@${address}?key=quillfeather`);
    expect(issues[0].message).toContain(`http://${address} could not be cloned`);
    expect(JSON.stringify(issues)).not.toContain('quillfeather');
  });
});

describe('skills admit', () => {
  it('copies a folder, and holds it until its scripts are allowed', async () => {
    const home = scratchHome();
    writeTree(home.cwd, { 'own/SKILL.md': skillMd('Own'), 'own/run.sh': 'touch ran\n', 'own/.env': 'hidden' });
    expect(await home.json('skills admit own --dry-run')).toMatchObject({ changed: true, scripts_held: true });
    expect((await home.json('skills list')).skills).toEqual([]);
    const { id } = (await home.json('skills admit own')).skill;
    expect((await home.json('skills admit own/SKILL.md')).changed).toBe(false);
    for (const verb of ['promote', 'admit'])
      expect((await home.json(`skills ${verb} ${id}`)).issues[0].code).toBe('approval_needed');
    expect((await home.assay(`skills show ${id}`)).stdout).toContain('run.sh:\n  | touch ran');
    await home.json(`skills admit ${id} --allow-scripts`);
    expect((await home.json(`skills promote ${id}`)).skill.status).toBe('active');
    expect(fs.readdirSync(home.cwd, { recursive: true }).sort()).toEqual([
      'own',
      'own/.env',
      'own/SKILL.md',
      'own/run.sh',
    ]);
  });

  it('names the version that it took in, and not the one in use', async () => {
    const home = scratchHome();
    writeTree(home.cwd, { 'own/SKILL.md': skillMd('Old') });
    await home.json(`skills promote ${(await home.json('skills admit own')).skill.id}`);
    writeTree(home.cwd, { 'own/SKILL.md': skillMd('New') });
    expect((await home.json('skills admit own')).skill).toMatchObject({ name: 'New', candidate: 2 });
  });

  it('refuses links, and dangerous advice anywhere in the text', async () => {
    const home = scratchHome();
    writeTree(home.cwd, {
      'a/own/SKILL.md': skillMd('Own'),
      'bad/SKILL.md': skillMd('Bad', 'Run `git reset --hard`.'),
    });
    const refusal = async (folder) => (await home.json(`skills admit ${folder}`)).issues[0].message;
    fs.symlinkSync('a', join(home.cwd, 'link'));
    expect(await refusal('link/own')).toContain('link is a symbolic link');
    fs.symlinkSync('SKILL.md', join(home.cwd, 'a/own/run.sh'));
    expect(await refusal('a/own')).toContain('run.sh is a symbolic link');
    expect(await refusal('bad')).toContain('line 5, holds dangerous advice');
  });
});

describe('skills export', () => {
  async function withSkills(...names) {
    const home = scratchHome();
    writeTree(join(home.cwd, 'seeds'), Object.fromEntries(names.map((name, at) => [`${at}.md`, skillMd(name)])));
    const { skills } = await home.json('skills seed --source seeds --activate');
    const outcomes = async (flags = '') =>
      Object.fromEntries((await home.json(`skills export out${flags}`)).skills.map((it) => [it.name, it.outcome]));
    return { home, outcomes, out: join(home.cwd, 'out'), ids: skills.map(({ id }) => id) };
  }

  it('gives each active skill a folder of its own, and takes it back when the skill goes out of use', async () => {
    const { home, outcomes, out, ids } = await withSkills('../API / Tester', 'API Tester', '测试');
    await home.run(proposal('turn:1', {}, { project: null }));
    const names = ['api-tester', `api-tester-${ids[1]}`, ids[2]];
    expect(Object.keys(await outcomes(' --dry-run'))).toEqual(names);
    expect(fs.existsSync(out)).toBe(false);
    expect(Object.values(await outcomes())).toEqual(['written', 'written', 'written']);
    await home.json(`skills suppress ${ids[0]}`);
    expect(await outcomes()).toEqual({ [names[0]]: 'removed', [names[1]]: 'unchanged', [names[2]]: 'unchanged' });
    expect(fs.readdirSync(out).sort()).toEqual(names.slice(1));
  });

  it("leaves alone a user's skill, a user's edit and a link", async () => {
    const { home, outcomes, out } = await withSkills('Mine', 'Edited', 'Linked');
    writeTree(out, { 'mine/SKILL.md': 'Mine.' });
    fs.mkdirSync(join(home.cwd, 'elsewhere'));
    fs.symlinkSync('../elsewhere', join(out, 'linked'));
    await outcomes();
    writeTree(out, { 'edited/SKILL.md': 'Better.' });
    await home.json('skills deprecate Edited');
    expect(await outcomes()).toEqual({ mine: 'not_ours', edited: 'edited', linked: 'link' });
    expect((await home.json('skills export out/linked/below')).issues[0].message).toContain('symbolic link');
    const read = (name) => fs.readFileSync(join(out, name, 'SKILL.md'), 'utf8');
    expect([read('mine'), read('edited'), fs.readdirSync(join(home.cwd, 'elsewhere'))]).toEqual([
      'Mine.',
      'Better.',
      [],
    ]);
  });
});

it('lists, shows and rates an injection, and passes the rating to what it rested on', async () => {
  const home = scratchHome();
  const { id } = await home.run(proposal('turn:1'));
  await home.json(`skills promote ${id}`);
  home.spool(observed('s1', prompt('Add a migration'), given({ kind: 'skill', id })));
  const [injection] = (await home.json('skills list --kind runtime --status unrated')).skills;
  expect((await home.assay(`skills show ${injection.id}`)).stdout).toContain(`- skill ${id}`);
  const rated = await home.json(`skills feedback ${injection.id} --outcome negative --target skill_strategy`);
  expect(rated.skill).toMatchObject({ kind: 'runtime', status: 'negative' });
  expect(await home.json('skills stats')).toMatchObject({
    runtime: { negative: 1 },
    learned: { feedback: { negative: 1 } },
  });
});

it('shows a skill through its life to a person', async () => {
  const home = scratchHome();
  const citations = [{ source: 's1', role: 'check', quote: 'It\x1b[2J\npassed.' }];
  const { id } = await home.run(proposal('turn:1', {}, { citations }));
  let shown = '';
  for (const line of [
    'list',
    `restore ${id}`,
    `promote ${id} --note validated`,
    `reject ${id}`,
    `feedback ${id} --outcome positive`,
    `feedback ${id} --outcome positive --target seed`,
    `show ${id.slice(0, 9)}`,
    'stats',
    `disable ${id}`,
    `disable ${id}`,
    `history ${id}`,
    'list --kind runtime',
    'list --status positive',
    'show zz',
  ]) {
    const { status, stdout, stderr } = await home.assay(`skills ${line}`);
    shown += `$ assay skills ${line}\n${stdout}${stderr}${status ? `[exit ${status}]\n` : ''}\n`;
  }
  await expect(shown.replace(/\d{4}-\d\d-\d\d[ T][\d:]+/g, 'TIME')).toMatchFileSnapshot('transcript.txt');
});
